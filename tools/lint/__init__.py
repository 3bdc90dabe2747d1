"""The checks of `make lint` that need more than a command line."""
