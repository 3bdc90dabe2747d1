"""`make demo`: a few slow queries under both planners."""
