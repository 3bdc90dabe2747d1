-- A key of grouping sets that reads no column still has two values: its own, and null.
\i sql/include/setup.sql

CREATE FUNCTION steady(n int) RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END';

-- Each value is a window partition of its own. The stock planner of PostgreSQL 17 puts both in one, so it is no oracle.
SELECT key, rows_of_partition
FROM (SELECT steady(2), count(*) OVER (PARTITION BY steady(2)) FROM ships GROUP BY ROLLUP (1)) w (key, rows_of_partition)
ORDER BY key;
