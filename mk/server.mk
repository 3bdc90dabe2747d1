# The server to build for, and the folder for everything that depends on it.

PG_CONFIG ?= pg_config

extension_version := $(shell sed -n "s/^default_version *= *'\(.*\)'/\1/p" optimizer.control)

server_version := $(word 2,$(shell $(PG_CONFIG) --version 2>/dev/null))

# Named after all that pg_config reports, so that two servers never share an object or a library.
server_build := $(BUILD)/pg-$(server_version)-$(firstword $(shell $(PG_CONFIG) 2>/dev/null | cksum))
