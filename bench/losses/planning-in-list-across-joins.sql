-- about: A list of 20,000 values on a key that five more tables join is planned quickly.
-- setup
CREATE TABLE t (id int PRIMARY KEY, p int, a int, b int);
INSERT INTO t SELECT i, i / 2, i % 100, i % 1000 FROM generate_series(1, 30000) i;
CREATE INDEX ON t (p);
CREATE INDEX ON t (b);
VACUUM ANALYZE;
-- connection
SET jit = off;
CREATE OR REPLACE FUNCTION ids() RETURNS int[] LANGUAGE sql IMMUTABLE AS 'SELECT ARRAY(SELECT generate_series(3, 60000, 3))';
-- query
SELECT count(*) FROM t t0 JOIN t t1 ON t1.p = t0.id JOIN t t2 ON t2.p = t0.id JOIN t t3 ON t3.p = t0.id JOIN t t4 ON t4.p = t0.id JOIN t t5 ON t5.p = t0.id
WHERE t0.b = 3 AND t0.id = ANY (ids());
