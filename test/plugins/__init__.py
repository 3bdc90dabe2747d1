"""What `make test` adds to pytest, one job to a module."""
