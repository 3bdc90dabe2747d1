"""Generated materialized views, and queries that they answer or narrowly fail to."""
