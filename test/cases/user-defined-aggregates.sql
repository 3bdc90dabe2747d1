-- about: A user's aggregate may count nulls, take no argument, or return a value for no rows.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int);
CREATE TABLE calls (port int, fee int);
INSERT INTO ports SELECT g, g % 3 FROM generate_series(1, 30) g;
INSERT INTO calls SELECT g % 20, nullif(g % 7, 0) FROM generate_series(1, 6000) g;
ANALYZE ports, calls;
CREATE FUNCTION add_null(total int, value int) RETURNS int LANGUAGE sql IMMUTABLE LEAKPROOF PARALLEL SAFE AS 'SELECT total + (value IS NULL)::int';
CREATE AGGREGATE count_nulls(int) (SFUNC = add_null, STYPE = int, INITCOND = 0, COMBINEFUNC = int4pl, PARALLEL = SAFE);
CREATE AGGREGATE tally(*) (SFUNC = int8inc, STYPE = bigint, INITCOND = 0, COMBINEFUNC = int8pl, PARALLEL = SAFE);
UPDATE pg_proc SET proleakproof = true WHERE proname = 'count_nulls';
-- query
SELECT zone, count_nulls(fee) FROM ports p LEFT JOIN calls c ON c.port = p.id GROUP BY zone;
SELECT zone, tally(*) FROM ports p LEFT JOIN calls c ON c.port = p.id GROUP BY zone;
SELECT zone, tally(*), sum(fee) FROM ports p LEFT JOIN calls c ON c.port = p.id GROUP BY zone;
SELECT zone, count_nulls(fee), tally(*) FROM ports p JOIN calls c ON c.port = p.id GROUP BY ROLLUP (zone);
SELECT id, (SELECT count_nulls(fee) FROM calls WHERE port = p.id), (SELECT tally(*) FROM calls WHERE port = p.id) FROM ports p;
SELECT id, tally(*), count_nulls(zone) FROM ports GROUP BY id;
