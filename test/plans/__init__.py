"""Plan snapshots: EXPLAIN with rows and costs, over stored statistics. See README.md."""
