"""The differential tester: random schemas and queries, run under both planners."""
