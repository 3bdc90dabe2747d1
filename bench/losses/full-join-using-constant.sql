-- about: A constant for the column of FULL JOIN USING reaches both sides.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE TABLE other (id int PRIMARY KEY, w int);
INSERT INTO other SELECT i, i FROM generate_series(1, 300000) i;
VACUUM ANALYZE;
-- query
SELECT * FROM big FULL JOIN other USING (id) WHERE id = 42;
