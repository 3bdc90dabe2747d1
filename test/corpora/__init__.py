"""Runs public suites under both planners, with the stock one as the oracle."""
