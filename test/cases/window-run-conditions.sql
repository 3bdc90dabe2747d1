-- about: A window may stop early at a bound on a result that only rises or only falls, and must not on any other.
-- setup
CREATE TABLE t AS SELECT g AS id, g % 3 AS part, nullif(g % 4, 0) AS v, g / 2 AS tied FROM generate_series(1, 40) g;
ANALYZE t;
-- query
SELECT * FROM (SELECT id, count(*) OVER (ORDER BY id) AS n FROM t) s WHERE n <= 5;
SELECT * FROM (SELECT id, count(v) OVER (PARTITION BY part ORDER BY tied) AS n FROM t) s WHERE n = 3;
SELECT * FROM (SELECT id, count(*) FILTER (WHERE v > 1) OVER (ORDER BY id) AS n FROM t) s WHERE 4 > n;
SELECT * FROM (SELECT id, count(*) OVER (ORDER BY id) AS n FROM t) s WHERE n >= 35;
SELECT * FROM (SELECT id, count(*) OVER (PARTITION BY part) AS n FROM t) s WHERE n = 14;
SELECT * FROM (SELECT id, count(*) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS n FROM t) s
WHERE n >= 35;
SELECT * FROM (SELECT id, count(*) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS n FROM t) s
WHERE n < 5;
SELECT * FROM (SELECT id, count(v) OVER (ORDER BY id ROWS 2 PRECEDING) AS n FROM t) s WHERE n <= 2;
SELECT * FROM (SELECT id, ntile(4) OVER (ORDER BY id) AS n FROM t) s WHERE n = 2;
SELECT * FROM (SELECT id, cume_dist() OVER (PARTITION BY part ORDER BY tied) AS n FROM t) s WHERE n < 0.3;
SELECT * FROM (SELECT id, percent_rank() OVER (ORDER BY id) AS n, sum(v) OVER (PARTITION BY part) FROM t) s WHERE n <= 0.1;
