"""The tests and the testers. docs/testing.md describes them."""
