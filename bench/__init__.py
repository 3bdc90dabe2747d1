"""Races the optimizer against the stock planner. docs/benchmarks.md describes the method."""
