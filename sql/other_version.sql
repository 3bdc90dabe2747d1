-- The library meets the SQL objects of another version: planning and DDL go on, and the functions say what to do.
\i sql/include/setup.sql
CREATE EXTENSION optimizer;
UPDATE pg_extension SET extversion = '0.0.1' WHERE extname = 'optimizer';
-- Such a version might pass a number where this one expects a text.
CREATE FUNCTION older_plan(int) RETURNS text AS '$libdir/optimizer', 'optimizer_logical_plan' LANGUAGE C;
ALTER TABLE optimizer.view_states DROP COLUMN signature;
\set VERBOSITY terse
SELECT older_plan(1);
SELECT count(*) FROM optimizer.rules;
SELECT planner('SELECT count(*) FROM ships JOIN ports USING (id)');
CREATE MATERIALIZED VIEW zones AS SELECT zone FROM ports;
REFRESH MATERIALIZED VIEW zones;
DROP MATERIALIZED VIEW zones;
DROP EXTENSION optimizer;
SELECT planner('SELECT count(*) FROM ships JOIN ports USING (id)');
