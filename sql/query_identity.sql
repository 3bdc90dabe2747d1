-- A plan keeps its statement's query id, by which pg_stat_statements and the logs know it.
\i sql/include/setup.sql
SET compute_query_id = on;
\set query 'SELECT zone FROM ports JOIN ships ON ships.port_id = ports.id'
SELECT planner(:'query');
SELECT substring(plan_text(:'query', 'VERBOSE') FROM 'Query Identifier: (-?\d+)') AS ours \gset
SET optimizer.enabled = off;
SELECT substring(plan_text(:'query', 'VERBOSE') FROM 'Query Identifier: (-?\d+)') = :'ours';
