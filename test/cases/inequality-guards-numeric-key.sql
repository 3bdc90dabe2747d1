-- about: A `<>` on a numeric key stayed above a grouping or a window, whose aggregate then divided by zero.
-- setup
CREATE TABLE t (k numeric);
INSERT INTO t VALUES (0), (0.0), (2);
-- query
SELECT k, sum(1 / k) FROM t GROUP BY k HAVING k <> 0;
SELECT * FROM (SELECT k, sum(1 / k) OVER (PARTITION BY k) FROM t) s WHERE k <> 0;
