-- An override steers every statement of one shape, whatever its values, and nothing else.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
CREATE TABLE cargo (ship_id bigint, tons numeric, label varchar(10));
\set query 'SELECT s.id FROM ships s LEFT JOIN ports p ON p.id = s.port_id WHERE s.tons > 60'
PREPARE cached AS :query;
SELECT planner('EXECUTE cached');
SELECT optimizer.use_stock_planner(:'query') AS id \gset
SELECT query_id = :id, use_stock, disabled_rules, is_current, query FROM optimizer.overrides;

-- It is no fallback, and reaches plans that were cached.
:query;
SELECT planner(:'query'), planner('EXECUTE cached'), planner('select s.id from ships s left join ports p on p.id=s.port_id where s.tons>7');
SELECT planner(replace(:'query', '>', '<')), planner(replace(:'query', 's.tons', 's.id')), planner(:'query' || ' LIMIT 1');
SELECT planned_by FROM optimizer.compare(:'query');
SET compute_query_id = on;
SELECT substring(plan_text(:'query', 'VERBOSE') FROM 'Query Identifier: (-?\d+)')::bigint = :id, planner(:'query');
RESET compute_query_id;

-- A second override replaces the first.
SELECT optimizer.disable_rules(:'query', ' prunecolumns, MERGEPROJECTS ') = :id;
SELECT use_stock, disabled_rules FROM optimizer.overrides;
SELECT check_plan(:'query', has => 'ports.*Optimizer Override: disabled MergeProjects, PruneColumns\n'),
  check_plan('EXECUTE cached', has => 'ports.*Override'), check_plan(:'query' || ' LIMIT 1', lacks => 'Override');
SELECT count(*) FROM optimizer.trace(:'query') WHERE rule = 'PruneColumns';
:query;

BEGIN;
SELECT optimizer.remove_override(:id);
SELECT check_plan('EXECUTE cached', lacks => 'Override');
ROLLBACK;
SELECT check_plan('EXECUTE cached', has => 'Override');
SELECT optimizer.remove_override(replace(:'query', '60', '$1'));
SELECT check_plan('EXECUTE cached', lacks => 'Override');

-- The text that pg_stat_statements shows stands for constants and parameters of any type, and for lists of any length.
SELECT optimizer.use_stock_planner('SELECT sum(c.tons * $1) FROM cargo c JOIN ships s ON s.id = ship_id
  WHERE ship_id > $2 AND c.tons < $3 AND label IN ($4, $5) LIMIT $6') <> 0;
\set head 'SELECT sum(c.tons * 2) FROM cargo c JOIN ships s ON s.id = ship_id WHERE '
PREPARE typed (smallint, int, varchar[]) AS :head ship_id > $1 AND c.tons < $2 AND label = ANY ($3) LIMIT 1;
SELECT planner(:'head' || 'ship_id > 1 AND c.tons < 2 AND label IN (''a'', ''b'', ''c'') LIMIT 5'),
  planner(:'head' || 'ship_id > 1::bigint AND c.tons < 2.5 AND label IN (''a'') LIMIT 5'), planner('EXECUTE typed (1, 2, ''{a}'')'),
  planner(:'head' || 'ship_id > 1 AND c.tons < 2 AND label NOT IN (''a'', ''b'') LIMIT 5');

-- It follows a table that is made again, but not a table of the same name in another schema.
\set counts 'SELECT count(*) FROM cargo, ships'
SELECT optimizer.use_stock_planner(:'counts') <> 0;
DROP TABLE cargo;
SELECT is_current FROM optimizer.overrides;
CREATE TABLE cargo (ship_id bigint, tons numeric, label varchar(10));
SELECT is_current, planner(:'counts') FROM optimizer.overrides;
CREATE TEMP TABLE cargo (ship_id bigint);
SELECT planner(:'counts');
DROP TABLE pg_temp.cargo;

SELECT optimizer.disable_rules(:'query', 'PruneColums');
SELECT optimizer.disable_rules(:'query', 'ImplementNestedLoop');
SELECT optimizer.disable_rules(:'query', '');
SELECT optimizer.disable_rules(:'query', NULL);
SELECT optimizer.use_stock_planner(NULL);
SELECT optimizer.use_stock_planner('');
SELECT optimizer.use_stock_planner('SELECT 1; SELECT 2');
SELECT optimizer.use_stock_planner('TRUNCATE ships');
SELECT optimizer.use_stock_planner(42);
SELECT optimizer.remove_override(42);
SELECT optimizer.remove_override(:'query');

-- Overrides hold for every user, so only those who may write the table set them.
CREATE ROLE regress_optimizer_user;
GRANT SELECT ON ships, cargo TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT planner(:'counts');
SELECT * FROM optimizer.overrides;
SELECT optimizer.use_stock_planner('TABLE ships');
SELECT optimizer.remove_override(:'counts');
RESET ROLE;
GRANT SELECT, INSERT, DELETE ON optimizer.override_list TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT optimizer.use_stock_planner('TABLE ships') <> 0;
SELECT planner('TABLE ships');
RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;

-- A publication of all tables does not keep an override from being replaced.
BEGIN;
SET LOCAL client_min_messages = error;
CREATE PUBLICATION everything FOR ALL TABLES;
SELECT optimizer.use_stock_planner('SELECT DISTINCT tons FROM ships') IS NOT NULL;
SELECT optimizer.remove_override('SELECT DISTINCT tons FROM ships');
ROLLBACK;

-- Only the extension's own table counts.
DROP EXTENSION optimizer;
CREATE TABLE optimizer.override_list AS SELECT 1;
SELECT planner(:'counts');
DROP TABLE optimizer.override_list;
