-- about: An IN over a volatile subquery, a usual way to sample rows, drives the index.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
VACUUM ANALYZE;
-- query
SELECT count(*) > 0 FROM big WHERE id IN (SELECT (random() * 300000)::int FROM generate_series(1, 10));
