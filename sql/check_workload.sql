-- optimizer.check_workload on a list of queries. test/suites/administration.py gives it pg_stat_statements.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
CREATE TABLE cargo (ship_id int, tons int);
INSERT INTO cargo SELECT g % 100, g FROM generate_series(1, 5000) g;
ANALYZE cargo;
\set gains 'SELECT count(*) FROM cargo a WHERE tons > (SELECT avg(tons) FROM cargo b WHERE b.ship_id = a.ship_id)'

-- The two that gain come first. A bad statement has its error in its own row.
SET optimizer.bypass = on;
SELECT greatest(rank, 2), verdict, flagged, speedup > 10, postgres_ms, planned_by, note, left(query, 40) FROM optimizer.check_workload(ARRAY[
  'SELECT * FROM nowhere', 'SELECT * FROM ships', NULL, :'gains', 'DELETE FROM ships', '', 'SELECT 1; SELECT 2',
  :'gains' || ' AND ship_id < $1']) ORDER BY 1, note;
SET optimizer.bypass = off;
-- Costs that differ only because the two models do are no gain, and no loss.
SELECT verdict, speedup FROM optimizer.check_workload('{"SELECT * FROM cargo a JOIN cargo b ON a.tons = b.ship_id + 1"}');

-- These claim to be stable, so that they are run.
CREATE FUNCTION ours() RETURNS bool LANGUAGE sql STABLE RETURN current_setting('optimizer.enabled')::bool;
CREATE FUNCTION stall(bool) RETURNS bool LANGUAGE plpgsql STABLE AS 'BEGIN PERFORM pg_sleep(600 * $1::int); RETURN true; END';
SELECT verdict, flagged, same_result, postgres_ms > 0, optimizer_ms > 0, note, query FROM optimizer.check_workload(ARRAY[
  'SELECT ours()', 'SELECT stall(ours())', 'SELECT stall(NOT ours())', 'SELECT stall(true)', 'SELECT 1 / (NOT ours())::int',
  'SELECT 1 / ours()::int'], run => true, time_limit => '500ms') ORDER BY query COLLATE "C";

SET client_min_messages = warning;
SELECT postgres_ms, note FROM optimizer.check_workload('{"SELECT pg_sleep(600)", "SELECT $1 + id FROM ships"}', true) ORDER BY note;
SELECT same_result FROM optimizer.check_workload('{"SELECT * FROM ships JOIN ports USING (id)"}', true);
-- The caller's own timeout ends the whole check.
SET statement_timeout = '200ms';
SELECT * FROM optimizer.check_workload('{"SELECT stall(true)", "SELECT 1"}', true, '1h');
RESET statement_timeout;

SELECT count(*) FROM optimizer.check_workload('{}');
SELECT * FROM optimizer.check_workload();
SELECT * FROM optimizer.check_workload('{}', time_limit => '0');
SELECT * FROM optimizer.check_workload('{}', top => NULL);
SELECT * FROM optimizer.check_workload('{}', NULL);

CREATE ROLE regress_optimizer_user;
CREATE ROLE regress_optimizer_other;
GRANT SELECT ON ships TO regress_optimizer_user;
SET SESSION AUTHORIZATION regress_optimizer_user;
SELECT same_result, note FROM optimizer.check_workload('{"TABLE ships", "TABLE ports"}', true);
\set VERBOSITY sqlstate
SELECT * FROM optimizer.measure_statement('SELECT 1', true, 1000, 'regress_optimizer_other'::regrole, '', '');
RESET SESSION AUTHORIZATION;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user, regress_optimizer_other;
