#!/bin/sh
# Runs a Python that sees the libraries of the tests. Debian's packages serve only Debian's own, and the first python3
# on PATH may be another, from pyenv or a virtual environment. That one is used if it has them all.
has_libraries='import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ["psycopg", "pytest", "xdist"])))'

if [ -x /usr/bin/python3 ] && ! python3 -c "$has_libraries" 2>/dev/null; then
  exec /usr/bin/python3 "$@"
fi
exec python3 "$@"
