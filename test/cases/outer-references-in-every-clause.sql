-- about: An outer column may be a grouping-set key, a direct argument, or a volatile subquery's only reason to run again.
-- setup
CREATE TABLE shelf (n int);
INSERT INTO shelf VALUES (4), (5), (6), (NULL);
CREATE TABLE g (a int, b int);
INSERT INTO g VALUES (1, 1), (1, 2), (5, 3), (5, 9);
CREATE TABLE p AS SELECT generate_series(1, 50) AS id;
CREATE TABLE s (id int PRIMARY KEY);
INSERT INTO s SELECT generate_series(1, 50);
VACUUM ANALYZE;
-- query
SELECT o.n, (SELECT max(s.n) FROM shelf s GROUP BY GROUPING SETS (s.n, o.n) HAVING s.n = o.n) FROM shelf o;
SELECT o.n, (SELECT count(k) FROM (SELECT o.n AS k FROM shelf s GROUP BY ROLLUP (o.n, s.n)) z) FROM shelf o;
SELECT o.n, z.* FROM shelf o, LATERAL (SELECT o.n, s.n, count(*) FROM shelf s GROUP BY CUBE (o.n, s.n)) z;
SELECT a, rank(a) WITHIN GROUP (ORDER BY b), percentile_disc(a / 10.0) WITHIN GROUP (ORDER BY b) FROM g GROUP BY ROLLUP (a);
SELECT a + 1, rank(a + 1) WITHIN GROUP (ORDER BY b) FROM g GROUP BY ROLLUP (a + 1);
SELECT o.n, (SELECT rank(o.n) WITHIN GROUP (ORDER BY b) FROM g WHERE a = o.n) FROM shelf o;
SELECT o.n, (SELECT percentile_disc(o.n / 10.0) WITHIN GROUP (ORDER BY b) FROM g WHERE a < o.n) FROM shelf o;
SELECT count(DISTINCT n) > 1 FROM (SELECT (SELECT s.id FROM s ORDER BY random(), p.id LIMIT 1) AS n FROM p) z;
SELECT count(DISTINCT n) > 1
FROM (SELECT (SELECT s.id FROM s WHERE p.id > 0 OR s.id IS NOT NULL ORDER BY random() LIMIT 1) AS n FROM p) z;
SELECT count(DISTINCT n) > 1
FROM (SELECT (SELECT s.id FROM s LEFT JOIN s c ON c.id = p.id ORDER BY random() LIMIT 1) AS n FROM p) z;
SELECT count(DISTINCT n) > 1 FROM (SELECT (
  SELECT max(r) FROM (SELECT max(random()) AS r FROM s WHERE p.id > 0 OR s.id IS NOT NULL) y) AS n FROM p) z;
SELECT count(*) BETWEEN 1 AND 49 FROM p WHERE EXISTS (SELECT FROM s WHERE s.id = 1 AND (p.id > 0 OR s.id IS NOT NULL) AND random() < 0.5);
-- Folding removes this reference for the stock planner too.
SELECT count(DISTINCT n) FROM (SELECT (SELECT s.id FROM s WHERE p.id > 0 OR true ORDER BY random() LIMIT 1) AS n FROM p) z;
