"""Tests of the code that decides whether other tests pass."""
