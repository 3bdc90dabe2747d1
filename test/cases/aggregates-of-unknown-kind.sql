-- about: Nothing is assumed of a user's aggregate, or of a built-in one that picks or collects its inputs.
-- setup
CREATE TABLE t AS SELECT i AS id, i % 5 AS k, (i % 100)::numeric AS n, i % 100 AS x FROM generate_series(1, 30000) i;
CREATE TABLE u AS TABLE t;
CREATE TABLE kinds AS SELECT generate_series(0, 6) AS k;
CREATE FUNCTION larger_whole(bigint, numeric) RETURNS bigint LANGUAGE sql IMMUTABLE AS 'SELECT greatest($1, $2::bigint)';
CREATE AGGREGATE max_whole(numeric) (sfunc = larger_whole, stype = bigint, sortop = >);
CREATE AGGREGATE at_least_200(int) (sfunc = int4larger, stype = int, initcond = '200', sortop = >);
CREATE AGGREGATE sum_from_100(int) (sfunc = int4pl, stype = int, initcond = '100', combinefunc = int4pl);
CREATE FUNCTION add_one(int, int) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT $1 + 1';
CREATE AGGREGATE rows_seen(int) (sfunc = add_one, stype = int, initcond = '0', combinefunc = int4pl, parallel = safe);
CREATE TYPE pair AS (a int, b text);
CREATE TABLE pairs (id int PRIMARY KEY, r pair);
INSERT INTO pairs SELECT i, ROW(i, 'x')::pair FROM generate_series(1, 4) i;
CREATE TABLE picks (k int, ord int, v bigint);
INSERT INTO picks SELECT g % 100, -g, g FROM generate_series(1, 20000) g;
CREATE INDEX ON picks (k, ord) INCLUDE (v);
VACUUM ANALYZE;
-- query
SELECT k, max_whole(n) FROM (SELECT k, n FROM t UNION ALL SELECT k, n FROM u) z GROUP BY k;
SELECT at_least_200(x) FROM (SELECT x FROM t UNION ALL SELECT x FROM u) z;
SELECT id, at_least_200(id) FROM pairs GROUP BY id;
SELECT k % 2, sum_from_100(x) FROM t GROUP BY ROLLUP (k % 2);
SELECT kinds.k / 2, sum_from_100(x) FROM kinds JOIN t USING (k) GROUP BY 1;
SELECT kinds.k, rows_seen(x) FROM kinds LEFT JOIN t USING (k) GROUP BY 1;
SELECT k, (SELECT sum_from_100(x) FROM t WHERE t.k = kinds.k) FROM kinds;
-- needs PostgreSQL 18
SELECT id, max(r) FROM pairs GROUP BY id;
-- needs PostgreSQL 16
WITH c AS (SELECT k, any_value(v) AS v FROM picks GROUP BY k)
SELECT (SELECT v FROM c WHERE k = 7) = (SELECT v FROM c WHERE k + 0 = 7);
-- needs PostgreSQL 16
SELECT any_value(v) FROM (SELECT v FROM picks ORDER BY v DESC) x;
