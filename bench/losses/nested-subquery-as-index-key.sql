-- about: A subquery that reads only the outermost row is an index key for the subquery around it.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE TABLE small (id int, x int);
INSERT INTO small SELECT i, i * 13 FROM generate_series(1, 50) i;
CREATE TABLE map (k int, big_id int);
INSERT INTO map SELECT i, i * 101 FROM generate_series(1, 2000) i;
CREATE INDEX ON map (k);
VACUUM ANALYZE;
-- query
SELECT s.id, (SELECT v FROM big WHERE big.id = (SELECT big_id FROM map WHERE map.k = s.id)) FROM small s;
