-- Partitions and children that cannot match are skipped, at planning or at run time.
\i sql/include/setup.sql

CREATE TABLE trips (day int, miles int) PARTITION BY RANGE (day);
CREATE TABLE trips_early PARTITION OF trips FOR VALUES FROM (0) TO (5000);
CREATE TABLE trips_late PARTITION OF trips FOR VALUES FROM (5000) TO (10000);
INSERT INTO trips SELECT g, g * 37 % 1000 FROM generate_series(0, 9999) g;
CREATE INDEX ON trips (day);
CREATE INDEX ON trips (miles);
ANALYZE trips;
SET max_parallel_workers_per_gather = 0;

SELECT check_plan('SELECT * FROM trips WHERE day < 9', 'trips_early', 'trips_late');
SELECT check_plan('SELECT * FROM trips a JOIN trips b USING (day) WHERE a.day = 9', 'trips_early', 'trips_late');
SELECT check_plan('SELECT * FROM trips ORDER BY miles LIMIT 3', 'Merge Append', '->  Sort');
SELECT check_plan('SELECT * FROM trips WHERE day = (SELECT max(id) FROM ships)', 'trips_late[^\n]*never executed', options => 'ANALYZE');
SELECT check_plan('SELECT * FROM ports JOIN trips ON day = id', 'trips_late[^\n]*never executed', options => 'ANALYZE');
SET plan_cache_mode = force_generic_plan;
PREPARE on_day(int) AS SELECT miles FROM trips WHERE day = $1;
SELECT check_plan('EXECUTE on_day(5001)', 'Subplans Removed: 1', 'trips_early');
EXECUTE on_day(5001);
EXECUTE on_day(2);
SET enable_partition_pruning = off;
SELECT check_plan('SELECT * FROM trips WHERE day < 9', 'trips_late');
RESET enable_partition_pruning;

CREATE TABLE craft (size int);
CREATE TABLE yachts (CHECK (size < 5)) INHERITS (craft);
CREATE TABLE tankers (CHECK (size >= 5)) INHERITS (craft);
SELECT check_plan('SELECT * FROM craft WHERE size = 1', 'yachts', 'tankers');
SET constraint_exclusion = on;
SELECT check_plan('SELECT * FROM tankers WHERE size = 1', lacks => 'tankers');
SET constraint_exclusion = off;
SELECT check_plan('SELECT * FROM craft WHERE size = 1', 'tankers');

-- Every child's indexes count, whichever is the newest, and also one that is made after the table was first planned.
CREATE TABLE trips_rest PARTITION OF trips DEFAULT;
ALTER TABLE trips ADD id int;
UPDATE trips SET id = day;
ANALYZE trips;
\set first 'SELECT id FROM trips WHERE miles >= 0 ORDER BY id LIMIT 3'
SELECT check_plan(:'first', lacks => 'Merge Append');
CREATE INDEX ON trips_early (id);
CREATE INDEX ON trips_late (id);
SELECT check_plan(:'first', 'Merge Append.*trips_early_id_idx');

-- A temporary child keeps a scan from the workers only if it is read.
RESET constraint_exclusion;
CREATE TEMP TABLE rafts (CHECK (size < 0)) INHERITS (craft);
INSERT INTO tankers SELECT g FROM generate_series(5, 20000) g;
ANALYZE tankers;
BEGIN;
SET LOCAL max_parallel_workers_per_gather = 2;
SET LOCAL parallel_setup_cost = 0;
SET LOCAL min_parallel_table_scan_size = 0;
SELECT check_plan('SELECT count(*) FROM craft WHERE size > 0', 'Gather');
SELECT check_plan('SELECT count(*) FROM craft', lacks => 'Gather');
COMMIT;

-- Partition-wise plans.
\set joined 'SELECT count(*) FROM trips a JOIN trips b USING (day)'
\set grouped 'SELECT count(*) FROM (SELECT day FROM trips GROUP BY day HAVING sum(miles) < 500) t'
SET enable_partitionwise_join = on;
SET optimizer.force_rules = 'PartitionwiseJoin, PartitionwiseAggregate';
SELECT check_plan(:'joined', 'Append.*Join.*Join');
:joined;
SET enable_partitionwise_aggregate = on;
SELECT check_plan(:'grouped', 'Append.*Group Key.*Group Key');
:grouped;

-- A cached one follows the table's partitions.
PREPARE joined AS :joined;
EXECUTE joined;
CREATE TABLE trips_new (id int, miles int, day int);
INSERT INTO trips_new VALUES (1, 1, 10001);
ALTER TABLE trips ATTACH PARTITION trips_new FOR VALUES FROM (10000) TO (20000);
EXECUTE joined;
ALTER TABLE trips DETACH PARTITION trips_early;
EXECUTE joined;

-- Only the parent's rights and policies apply, and a partition's statistics stay hidden without them.
CREATE ROLE regress_optimizer_user;
CREATE FUNCTION spy(a int, b int) RETURNS boolean LANGUAGE plpgsql STABLE STRICT COST 0.0001 AS $$
BEGIN
  IF a >= 500 THEN RAISE NOTICE 'saw a hidden value'; END IF;
  RETURN a >= b;
END $$;
CREATE OPERATOR >== (LEFTARG = int, RIGHTARG = int, FUNCTION = spy, RESTRICT = eqsel);
\set spied :joined ' WHERE a.miles >== 0'
ALTER TABLE trips_late ENABLE ROW LEVEL SECURITY;
GRANT SELECT ON trips_late TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
:spied;
RESET ROLE;
GRANT SELECT (day, miles) ON trips TO regress_optimizer_user;
ALTER TABLE trips ENABLE ROW LEVEL SECURITY;
CREATE POLICY short ON trips USING (miles < (SELECT 500));
SET ROLE regress_optimizer_user;
SELECT check_plan(:'spied', 'Append.*(Join|Loop).*(Join|Loop)');
:spied;
SELECT count(a.id) FROM trips a JOIN trips b USING (day);
SET optimizer.enabled = off;
:spied;
RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;
