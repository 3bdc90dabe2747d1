-- about: A key of grouping sets that reads no column turns null in the same places as for the stock planner.
-- setup
CREATE TABLE t (a int);
INSERT INTO t VALUES (1), (2), (2);
CREATE FUNCTION steady(n int) RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END';
-- query
SELECT 1 + 1, (1 + 1) * 2, count(*) FROM t GROUP BY ROLLUP (1 + 1);
SELECT 1 + 1, 1 + 1, count(*) FROM t GROUP BY ROLLUP (1);
SELECT steady(2), steady(2) + a, grouping(steady(2)), sum(steady(2)) FROM t GROUP BY ROLLUP (a, 1);
SELECT (SELECT 3), (SELECT 3) * 2, count(*) FROM t GROUP BY CUBE (1, a);
SELECT steady(2), count(*) FROM t GROUP BY ROLLUP (1) HAVING steady(2) IS NULL;
SELECT steady(2), count(*) FROM t GROUP BY ROLLUP (1) HAVING steady(2) + count(*) > 0;
-- needs PostgreSQL 18
SELECT steady(2), count(*) OVER (PARTITION BY steady(2)) FROM t GROUP BY ROLLUP (1);
-- needs PostgreSQL 18
SELECT DISTINCT steady(2) FROM t GROUP BY ROLLUP (1, a) ORDER BY 1;
SELECT k, k * 2, count(*) FROM (SELECT 2 AS k FROM t) s GROUP BY ROLLUP (k);
SELECT a, s.* FROM t o, LATERAL (SELECT o.a + 1, (o.a + 1) * 2, count(*) FROM t GROUP BY ROLLUP (1)) s;
SELECT 1 + 1, (1 + 1) * 2, count(*) FROM t WHERE a > 5 GROUP BY ROLLUP (a, 1);
SELECT steady(2), steady(2) * 2 FROM t WHERE a > 5 GROUP BY ROLLUP (a, 1);
SELECT (SELECT 3), (SELECT 3) * 2 FROM t WHERE a > 5 GROUP BY ROLLUP (a, 1);
