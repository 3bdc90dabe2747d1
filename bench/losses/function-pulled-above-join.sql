-- about: A costly function in a grouped subquery runs once for each group, not for each row of the join above it.
-- setup
CREATE TABLE t AS SELECT i AS id, i % 5 AS k FROM generate_series(1, 20000) i;
CREATE FUNCTION dear(x int) RETURNS bigint LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (SELECT count(*) FROM generate_series(1, 1000) g WHERE g > x); END $$;
VACUUM ANALYZE;
-- query
SELECT sum(g.d) FROM (SELECT k, dear(max(id)) AS d FROM t GROUP BY k) g JOIN t USING (k);
