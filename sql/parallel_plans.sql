-- With parallelism made free, scans, joins, aggregates and sorts run in workers, unless something forbids it.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.

CREATE TABLE crates (id int PRIMARY KEY, ship_id int, kilos int, label text);
INSERT INTO crates SELECT g, g / 100, g % 7, repeat('x', 50) FROM generate_series(1, 20000) g;
CREATE INDEX ON crates (ship_id);
ANALYZE crates;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SET cpu_operator_cost = 0.1;

\set grouped 'SELECT kilos, count(*) FROM crates GROUP BY kilos ORDER BY kilos'
\set joined 'SELECT count(*) FROM crates a JOIN crates b ON a.id + 1 = b.id + 2'
\set appended 'SELECT sum(kilos::float8) FROM (SELECT kilos FROM crates UNION ALL SELECT kilos + 1 FROM crates) u'
\set sorted 'SELECT id FROM crates ORDER BY kilos, -id'
SELECT check_plan(:'grouped', 'Finalize.*Gather.*Partial.*Parallel Seq Scan');
:grouped;
SELECT check_plan(:'joined', 'Parallel Hash Join');
:joined;
SELECT check_plan(:'appended', 'Parallel Append');
:appended;
SELECT check_plan(:'sorted', 'Gather Merge');
:sorted LIMIT 2;

-- Each batch of a Parallel Hash takes time even if it stays empty, so a wild estimate must not set their number.
BEGIN;
CREATE TABLE few AS SELECT g AS id, 1 AS kind FROM generate_series(1, 10) g;
ANALYZE few;
UPDATE pg_class SET reltuples = 50000 WHERE oid = 'few'::regclass;
SET LOCAL work_mem = '64kB';
SET LOCAL enable_mergejoin = off;
\set pairs '(SELECT a.id + b.id AS id FROM few a JOIN few b USING (kind))'
SELECT check_plan(format('SELECT count(r.id) FROM %1$s l LEFT JOIN %1$s r USING (id)', :'pairs'),
                  'Parallel Hash (Left|Right) Join', 'Batches: \d{4}|Buckets: \d{6}', 'ANALYZE');
ROLLBACK;

SET enable_parallel_hash = off;
SELECT check_plan(:'joined', lacks => 'Parallel Hash');
SET enable_parallel_append = off;
SELECT check_plan(:'appended', lacks => 'Parallel Append');
SET enable_gathermerge = off;
SELECT check_plan(:'sorted', lacks => 'Gather Merge');

CREATE FUNCTION unsafe(n int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL UNSAFE AS 'BEGIN RETURN n; END';
CREATE FUNCTION restricted(n int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS 'BEGIN RETURN n; END';
CREATE TEMP TABLE scratch AS TABLE crates;
SELECT check_plan('SELECT unsafe(count(*)::int) FROM crates', lacks => 'Gather');
SELECT check_plan('SELECT count(*) FROM crates WHERE restricted(kilos) = 1', lacks => 'Gather.*restricted');
SELECT check_plan('SELECT count(*) FROM scratch', lacks => 'Gather');
SELECT check_plan('DECLARE c CURSOR FOR ' || :'grouped', lacks => 'Gather');

-- The leader does all the work when no worker starts.
SET max_parallel_workers = 0;
SELECT check_plan(:'joined', 'Workers Launched: 0', options => 'ANALYZE');
:joined;
SET max_parallel_workers_per_gather = 0;
SELECT check_plan(:'grouped', lacks => 'Gather');
