-- about: A key that is computed from the outer row, `s.x + 1`, drives the indexes of a join under NOT EXISTS.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE TABLE small (id int, x int);
INSERT INTO small SELECT i, i * 13 FROM generate_series(1, 50) i;
CREATE TABLE other (id int PRIMARY KEY, w int);
INSERT INTO other SELECT i, i % 100 FROM generate_series(1, 300000) i;
VACUUM ANALYZE;
-- query
SELECT count(*) FROM small s
WHERE NOT EXISTS (SELECT FROM big b JOIN other o ON o.id = b.k WHERE b.id = s.x + 1 AND o.w > 3);
