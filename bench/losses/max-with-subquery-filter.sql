-- about: MAX reads the end of an index, though its filter holds a subquery.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE TABLE closed (code int);
INSERT INTO closed VALUES (1), (2);
VACUUM ANALYZE;
-- query
SELECT max(id) FROM big WHERE v NOT IN (SELECT code FROM closed);
