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

-- Partition-wise plans come from the stock planner.
\set joined 'SELECT count(*) FROM trips a JOIN trips b USING (day)'
\set grouped 'SELECT count(*) FROM (SELECT day, sum(miles) FROM trips GROUP BY day) t JOIN ports ON id = day'
SELECT planner(:'joined'), planner(:'grouped');
SET optimizer.on_fallback = silent;
SET enable_partitionwise_join = on;
SET enable_partitionwise_aggregate = on;
SELECT planner(:'joined'), plan_text(:'joined') ~ 'Append.*Join.*Join';
SELECT planner(:'grouped');
:joined;
:grouped;
