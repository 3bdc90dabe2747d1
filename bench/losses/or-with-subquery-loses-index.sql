-- about: An OR searches an index for each arm, though one holds a subquery and another can fail.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE INDEX ON big (k);
CREATE TABLE closed (code int);
INSERT INTO closed VALUES (1), (2);
VACUUM ANALYZE;
-- query
SELECT count(*) FROM big WHERE (k = 5 AND v IN (SELECT code FROM closed)) OR (id = 77 AND v + 1 > 0);
