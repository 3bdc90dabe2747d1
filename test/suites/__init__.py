"""The suites of `make test`, one to a file."""
