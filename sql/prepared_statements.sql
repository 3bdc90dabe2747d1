-- A cached plan is dropped when anything that it relied on changes, and a generic plan holds no argument.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.

-- This plan relies on a key of a table that it does not read.
PREPARE joined AS SELECT count(*) FROM ships s LEFT JOIN ports p ON p.id = s.port_id;
SELECT check_plan('EXECUTE joined', lacks => 'ports');
EXECUTE joined;
ALTER TABLE ports DROP CONSTRAINT ports_pkey;
INSERT INTO ports VALUES (1, 20);
EXECUTE joined;

-- NOT NULL makes this an anti join.
PREPARE unvisited AS SELECT count(*) FROM ports WHERE id NOT IN (SELECT id FROM ships WHERE tons = 70);
SELECT check_plan('EXECUTE unvisited', 'Anti Join');
EXECUTE unvisited;
ALTER TABLE ships DROP CONSTRAINT ships_pkey, ALTER id DROP NOT NULL;
INSERT INTO ships VALUES (NULL, NULL, 70);
EXECUTE unvisited;

-- A folded function, an inlined one, a view and a domain leave no trace in the plan.
CREATE FUNCTION bound() RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN 60; END';
CREATE FUNCTION chosen() RETURNS SETOF int LANGUAGE sql STABLE AS 'SELECT id FROM ports WHERE zone = 10';
CREATE VIEW fleet AS SELECT * FROM ships;
CREATE DOMAIN weight AS int;
PREPARE heavy AS SELECT sum(tons::weight) FROM fleet WHERE tons > bound() AND port_id IN (SELECT * FROM chosen());
EXECUTE heavy;
CREATE OR REPLACE FUNCTION bound() RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN 0; END';
EXECUTE heavy;
CREATE OR REPLACE FUNCTION chosen() RETURNS SETOF int LANGUAGE sql STABLE AS 'SELECT id FROM ports WHERE zone = 20';
EXECUTE heavy;
CREATE OR REPLACE VIEW fleet AS SELECT * FROM ships WHERE id > 1;
EXECUTE heavy;
ALTER DOMAIN weight ADD CONSTRAINT light CHECK (VALUE < 10);
EXECUTE heavy;

-- New children and partitions.
PREPARE counted AS SELECT count(*) FROM ports;
EXECUTE counted;
CREATE TABLE marinas () INHERITS (ports);
INSERT INTO marinas VALUES (9, 9);
EXECUTE counted;
CREATE TABLE trips (day int) PARTITION BY LIST (day);
PREPARE travelled AS SELECT count(*) FROM trips JOIN ships ON id = day;
EXECUTE travelled;
CREATE TABLE trips_1 PARTITION OF trips FOR VALUES IN (1);
INSERT INTO trips VALUES (1);
EXECUTE travelled;
DROP TABLE trips;
\set VERBOSITY sqlstate
EXECUTE travelled;
\set VERBOSITY default

-- Indexes come and go.
CREATE TABLE crates AS SELECT g AS id FROM generate_series(1, 20000) g;
ANALYZE crates;
PREPARE crate(int) AS SELECT id FROM crates WHERE id = $1;
SET plan_cache_mode = force_generic_plan;
SELECT check_plan('EXECUTE crate(7)', 'Seq Scan');
CREATE INDEX crates_id ON crates (id);
SELECT check_plan('EXECUTE crate(7)', 'crates_id');
DROP INDEX crates_id;
EXECUTE crate(7);

PREPARE heavier(int, int) AS SELECT count(*) FROM (SELECT FROM ships WHERE tons > $1 LIMIT $2) s;
SELECT check_plan('EXECUTE heavier(60, 9)', 'tons > \$1');
EXECUTE heavier(60, 9);
EXECUTE heavier(0, 3);
EXECUTE heavier(0, NULL);
EXECUTE heavier(NULL, 9);
SET plan_cache_mode = force_custom_plan;
SELECT check_plan('EXECUTE heavier(60, 9)', 'tons > 60');
SELECT check_plan('EXECUTE heavier(NULL, 9)', lacks => 'ships');
EXECUTE heavier(60, 9);
EXECUTE heavier(0, NULL);

-- A stable function is not folded into the plan.
PREPARE configured AS SELECT count(*) FROM ships WHERE tons = current_setting('test.tons')::int AND port_id = 1;
SET test.tons = 50;
EXECUTE configured;
SET test.tons = 70;
EXECUTE configured;
