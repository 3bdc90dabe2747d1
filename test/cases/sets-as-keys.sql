-- about: Set-returning calls in a key run before the window or the grouping, and the others at a step of their own.
-- setup
CREATE TABLE t (id int PRIMARY KEY, k int);
INSERT INTO t VALUES (1, 0), (2, 2);
-- query
SELECT generate_series(1, 3), count(*) OVER (PARTITION BY generate_series(1, 2)) FROM t;
SELECT generate_series(1, 2), count(*) OVER (PARTITION BY generate_series(1, 2) + 1) FROM t;
SELECT generate_series(1, 2) * 10, count(*) OVER (PARTITION BY generate_series(1, 2)) FROM t;
SELECT count(*) OVER (PARTITION BY generate_series(1, 2)), count(*) OVER (ORDER BY generate_series(1, 3)) FROM t;
SELECT generate_series(1, rank() OVER (ORDER BY generate_series(1, 2))) FROM t;
SELECT 10 * generate_series(1, generate_series(1, 3)),
       count(*) OVER (PARTITION BY generate_series(1, 3) ORDER BY generate_series(1, generate_series(1, 3))) FROM t;
SELECT generate_series(1, 3) g, count(*) OVER (PARTITION BY generate_series(1, 2)) FROM t ORDER BY g;
SELECT k FROM (SELECT DISTINCT ON (k) k, generate_series(1, 2), generate_series(1, 3) FROM t GROUP BY 1, 2 ORDER BY k) s;
SELECT k FROM (SELECT DISTINCT ON (k) k, generate_series(1, 3), count(*) OVER (ORDER BY generate_series(1, 2))
               FROM t ORDER BY k) s;
SELECT DISTINCT ON (k) k, generate_series(1, 3) FROM t GROUP BY k ORDER BY k;
SELECT k, n > 0 FROM (SELECT DISTINCT ON (k) k, generate_series(1, 3), count(*) OVER (ORDER BY generate_series(1, 2)) n
                      FROM t ORDER BY k) s;
