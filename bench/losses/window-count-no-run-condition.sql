-- about: A bound on count() over an ordered window ends the scan early.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
VACUUM ANALYZE;
-- query
SELECT * FROM (SELECT id, count(*) OVER (ORDER BY id) AS c FROM big) s WHERE c <= 10;
