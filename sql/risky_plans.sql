-- A plan that is ruinous if a doubtful estimate is wrong loses to one that is a little dearer.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.
SET max_parallel_workers_per_gather = 0;
SET optimizer.sampling = off;
CREATE TABLE parcels AS SELECT g AS id, g % 50 AS hub, g % 50 AS town, g % 50 AS route FROM generate_series(1, 20000) g;
CREATE TABLE scans AS SELECT g AS parcel_id FROM generate_series(1, 20000) g;

-- "One row" leads a loop without an index only if a key proves it: not for want of statistics, nor by correlation.
\set one_by_luck 'SELECT FROM parcels p JOIN scans s ON s.parcel_id = p.id WHERE hub = 1 AND town = 1 AND route = 1'
SELECT check_plan(:'one_by_luck', lacks => 'Nested Loop');
ALTER TABLE parcels ADD PRIMARY KEY (id);
ANALYZE parcels, scans;
SELECT check_plan(:'one_by_luck', lacks => 'Nested Loop');
SELECT check_plan('SELECT FROM parcels p JOIN scans s ON s.parcel_id = p.id + p.hub WHERE id = 1', has => 'Nested Loop');

-- Rows that are newer than the statistics may all have a value that those have never seen.
CREATE TABLE batches AS SELECT g AS id, g / 10 AS batch FROM generate_series(1, 500) g;
ANALYZE batches;
INSERT INTO batches SELECT g, 99 FROM generate_series(501, 20000) g;
SELECT check_plan('SELECT FROM batches b JOIN scans s ON s.parcel_id = b.id WHERE batch > 98', lacks => 'Nested Loop');

-- A look-up that searches only by such a value may read all those rows for each outer row.
CREATE TABLE readers AS SELECT g % 25 AS list, 'r' || g AS email FROM generate_series(1, 25000) g;
CREATE INDEX ON readers (list);
CREATE TABLE bounces AS TABLE readers;
CREATE INDEX ON bounces (list);
ANALYZE readers, bounces;
INSERT INTO readers SELECT 99, 'r' || g FROM generate_series(1, 3000) g;
INSERT INTO bounces SELECT * FROM readers WHERE list = 99;
SELECT check_plan('SELECT email FROM readers r WHERE list = 99
                   AND NOT EXISTS (SELECT FROM bounces b WHERE (b.list, b.email) = (r.list, r.email)) ORDER BY 1 LIMIT 100',
                  lacks => 'Nested Loop');

-- A generic plan allows for the commonest value, which a custom plan for a rare one need not.
CREATE TABLE owners AS SELECT g AS parcel_id, CASE WHEN g % 2 = 0 THEN 0 ELSE g END AS owner FROM generate_series(1, 20000) g;
CREATE INDEX ON owners (owner);
ANALYZE owners;
PREPARE joined(int) AS SELECT FROM owners o JOIN scans s USING (parcel_id) WHERE owner = $1;
SET plan_cache_mode = force_generic_plan;
SELECT check_plan('EXECUTE joined(7)', lacks => 'Nested Loop');
RESET plan_cache_mode;

-- A look-up that may find nothing uses an index, in each partition too, though a match would soon end a scan.
CREATE TABLE moves (parcel_id int, day int) PARTITION BY RANGE (day);
CREATE TABLE moves_1 PARTITION OF moves FOR VALUES FROM (0) TO (5);
CREATE TABLE moves_2 PARTITION OF moves FOR VALUES FROM (5) TO (10);
INSERT INTO moves SELECT g % 3, g % 10 FROM generate_series(1, 20000) g;
CREATE INDEX ON moves (parcel_id);
ANALYZE moves;
SELECT check_plan('SELECT EXISTS (SELECT FROM moves WHERE parcel_id = p.id) FROM parcels p WHERE id < 9',
                  lacks => 'Seq Scan on moves\S* \S*\s+Filter');

-- The search pays for risk, but EXPLAIN, and so JIT and the plan cache, see only the expected cost.
CREATE TABLE tickets AS SELECT g AS id, repeat('x', 50) AS text FROM generate_series(1, 30000) g;
ANALYZE tickets;
CREATE EXTENSION optimizer;
CREATE FUNCTION risk_factor(query text) RETURNS float LANGUAGE sql AS $$
  SELECT cost / (plan_text(query, 'FORMAT JSON')::json -> 0 -> 'Plan' ->> 'Total Cost')::float
  FROM optimizer.memo(query) WHERE in_plan AND expression LIKE 'output%'
$$;
SELECT risk_factor('SELECT FROM tickets a JOIN tickets b ON a.text < b.text') > 2;
SELECT round(risk_factor('SELECT FROM tickets a JOIN tickets b USING (text)')::numeric, 2);
