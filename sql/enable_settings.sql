-- Each of the server's enable_* settings removes its node from a plan that would otherwise have it.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.

CREATE TABLE crates (id int PRIMARY KEY, ship_id int, kilos int, label text);
INSERT INTO crates SELECT g, g / 100, g % 7, repeat('x', 50) FROM generate_series(1, 20000) g;
CREATE INDEX ON crates (ship_id);
ANALYZE crates;
SET max_parallel_workers_per_gather = 0;

\set query 'SELECT * FROM ships WHERE id > 0'
SELECT check_plan(:'query', has => 'Seq Scan');
SET enable_seqscan = off;
SELECT check_plan(:'query', lacks => 'Seq Scan');
RESET enable_seqscan;

\set query 'SELECT * FROM crates WHERE id = 5'
SELECT check_plan(:'query', has => 'Index Scan using');
SET enable_indexscan = off;
SELECT check_plan(:'query', lacks => 'Index Scan using');
RESET enable_indexscan;

VACUUM crates;

\set query 'SELECT id FROM crates ORDER BY id LIMIT 5'
SELECT check_plan(:'query', has => 'Index Only Scan');
SET enable_indexonlyscan = off;
SELECT check_plan(:'query', lacks => 'Index Only Scan');
RESET enable_indexonlyscan;

\set query 'SELECT * FROM crates WHERE id = 5 OR ship_id = 7'
SELECT check_plan(:'query', has => 'Bitmap');
SET enable_bitmapscan = off;
SELECT check_plan(:'query', lacks => 'Bitmap');
RESET enable_bitmapscan;

\set query 'SELECT * FROM crates WHERE ctid = ''(0,1)'''
SELECT check_plan(:'query', has => 'Tid Scan');
SET enable_tidscan = off;
SELECT check_plan(:'query', lacks => 'Tid Scan');
RESET enable_tidscan;

\set query 'SELECT * FROM ships s JOIN crates c ON c.id = s.tons'
SELECT check_plan(:'query', has => 'Nested Loop');
SET enable_nestloop = off;
SELECT check_plan(:'query', lacks => 'Nested Loop');
RESET enable_nestloop;

\set query 'SELECT * FROM crates c JOIN ships s ON s.tons = c.kilos'
SELECT check_plan(:'query', has => 'Hash Join');
SET enable_hashjoin = off;
SELECT check_plan(:'query', lacks => 'Hash Join');
RESET enable_hashjoin;

\set query 'SELECT kilos, count(*) FROM crates GROUP BY kilos'
SELECT check_plan(:'query', has => 'HashAggregate');
SET enable_hashagg = off;
SELECT check_plan(:'query', lacks => 'HashAggregate');
RESET enable_hashagg;

\set query 'SELECT * FROM crates WHERE ship_id = 7 ORDER BY id'
SELECT check_plan(:'query', has => 'Sort');
SET enable_sort = off;
SELECT check_plan(:'query', lacks => 'Sort');
RESET enable_sort;

\set query 'SELECT * FROM crates ORDER BY ship_id, kilos LIMIT 3'
SELECT check_plan(:'query', has => 'Incremental Sort');
SET enable_incremental_sort = off;
SELECT check_plan(:'query', lacks => 'Incremental Sort');
RESET enable_incremental_sort;

\set query 'SELECT * FROM crates a LEFT JOIN crates b ON a.kilos < b.kilos AND b.id % 1000 = 0'
SELECT check_plan(:'query', has => 'Materialize');
SET enable_material = off;
SELECT check_plan(:'query', lacks => 'Materialize');
RESET enable_material;

\set query 'SELECT * FROM crates a, LATERAL (SELECT id FROM crates b WHERE b.kilos > a.kilos ORDER BY label LIMIT 1) l'
SELECT check_plan(:'query', has => 'Memoize');
SET enable_memoize = off;
SELECT check_plan(:'query', lacks => 'Memoize');
RESET enable_memoize;

SET enable_hashjoin = off;

\set query 'SELECT * FROM crates a JOIN crates b ON a.label = b.label AND a.kilos = b.kilos'
SELECT check_plan(:'query', has => 'Merge Join');
SET enable_mergejoin = off;
SELECT check_plan(:'query', lacks => 'Merge Join');
RESET enable_mergejoin;

-- A query that has no other plan still runs.
SET enable_nestloop = off;
SET enable_seqscan = off;
SET enable_sort = off;
SELECT s.id, p.id FROM ships s JOIN ports p ON s.tons > 6 * p.zone ORDER BY s.tons, p.id;
