"""The test runners. docs/testing.md describes them."""
