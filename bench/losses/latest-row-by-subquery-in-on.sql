-- about: A correlated subquery in a left join's ON gives the key for an index look-up.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE INDEX ON big (k);
CREATE TABLE small (id int, x int);
INSERT INTO small SELECT i, i * 13 FROM generate_series(1, 50) i;
VACUUM ANALYZE;
-- query
SELECT s.id, b.v FROM small s LEFT JOIN big b ON b.id = (SELECT max(id) FROM big x WHERE x.k = s.id);
