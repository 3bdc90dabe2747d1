"""Races the optimizer against the stock planner. docs/performance.md describes the method."""
