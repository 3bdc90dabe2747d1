-- The settings that steer the search from outside: forced rules, effort, cost parameters and assumed row counts.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
CREATE TABLE crates AS SELECT g AS id, g % 4 + 1 AS ship_id, g % 10 AS kind FROM generate_series(1, 2000) g;
ANALYZE crates;
\set query 'SELECT count(*) FROM crates c JOIN ships s ON s.id = c.ship_id WHERE c.kind = 3'

SELECT check_plan(:'query', lacks => 'Merge Join');
SET optimizer.force_rules = ImplementMergeJoin;
SELECT check_plan(:'query', has => 'Merge Join');
:query;
RESET optimizer.force_rules;
SET optimizer.force_rules = SemiToDistinctJoin, ReduceBySemiJoin;
SELECT count(*) FROM crates WHERE ship_id IN (SELECT ship_id FROM crates WHERE kind = 5);
RESET optimizer.force_rules;
SET optimizer.force_rules = ImplementMergeJion;
SET optimizer.force_rules = PruneColumns;

\set cheap 'SELECT count(DISTINCT tons) FROM ships'
SELECT count(*) AS full_effort FROM optimizer.trace(:'cheap') \gset
SET optimizer.effort = limited;
SELECT count(*) < :full_effort FROM optimizer.trace(:'cheap');
SET optimizer.effort = 'full';
SET optimizer.bypass = on;
SELECT count(*) = :full_effort FROM optimizer.trace(:'cheap');
RESET optimizer.effort;
SELECT count(*) < :full_effort FROM optimizer.trace(:'cheap');
SET optimizer.bypass = off;

SET optimizer.cost_parameters = 'executor.hash_probe_tuples=1e6, scans.warm_cache=0';
SELECT check_plan(:'query', lacks => 'Hash Join');
RESET optimizer.cost_parameters;
SELECT check_plan(:'query', has => 'Hash Join');
SET optimizer.cost_parameters = 'hash_probe_tuples=1';
SET optimizer.cost_parameters = 'executor.hash_probe_tuples=-1';
SET optimizer.cost_parameters = 'executor.hash_probe_tuples';

-- A relation has the same key under another join order and another algorithm.
SELECT DISTINCT key AS joined FROM optimizer.relation_keys(:'query') WHERE operator LIKE 'inner-join%' \gset
SELECT DISTINCT key AS crates FROM optimizer.relation_keys(:'query') WHERE operator LIKE 'scan crates%' \gset
SET optimizer.force_rules = ImplementMergeJoin;
SELECT DISTINCT rows FROM optimizer.relation_keys(
  'SELECT c.id FROM ships s, crates c WHERE c.kind = 3 AND c.ship_id = s.id') WHERE key = :'joined';
RESET optimizer.force_rules;

-- Different relations have different keys.
SELECT count(DISTINCT key) = count(*) AND count(*) = 8
FROM unnest(ARRAY['c.id = ANY (ARRAY[1, d.kind])', 'c.id <> ALL (ARRAY[1, d.kind])',
                  '(c.id > d.kind) IS TRUE', '(c.id > d.kind) IS NOT TRUE',
                  'greatest(c.id, d.kind) > 9', 'least(c.id, d.kind) > 9',
                  'c.id = d.id AND c.kind = d.kind', 'c.id = d.kind AND c.kind = d.id']) condition,
  LATERAL (SELECT key FROM optimizer.relation_keys('SELECT FROM crates c JOIN crates d ON ' || condition)
           ORDER BY node_id DESC LIMIT 1) top;

-- A supplied count replaces the estimate, and the operators above build on it.
SELECT set_config('optimizer.assumed_rows', :'crates' || '=1000', false) IS NOT NULL;
SELECT DISTINCT key = :'crates', rows FROM optimizer.relation_keys(:'query') WHERE key IN (:'crates', :'joined') ORDER BY 1;
\set other 'SELECT count(*) FROM crates c JOIN ships s ON s.id = c.ship_id WHERE c.kind = 4'
SELECT DISTINCT rows FROM optimizer.relation_keys(:'other') WHERE operator LIKE 'scan crates%';
SELECT set_config('optimizer.assumed_rows', split_part(:'crates', '/', 1) || '=1000', false) IS NOT NULL;
SELECT DISTINCT rows FROM optimizer.relation_keys(:'other') WHERE operator LIKE 'scan crates%';
SET optimizer.assumed_rows = 'crates=5';
SET optimizer.assumed_rows = '1/=5';
SET optimizer.assumed_rows = '-1=5';
RESET optimizer.assumed_rows;

CREATE ROLE regress_visitor;
SET ROLE regress_visitor;
SET optimizer.cost_parameters = 'scans.warm_cache=0';
SET optimizer.assumed_rows = '1=1';
RESET ROLE;
DROP ROLE regress_visitor;
