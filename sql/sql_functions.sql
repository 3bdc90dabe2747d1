-- The functions of schema optimizer plan one query with the rights of their caller, and run nothing.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
\set query 'SELECT s.id FROM ships s WHERE EXISTS (SELECT FROM ports p WHERE p.zone = s.tons)'
SELECT optimizer.logical_plan(:'query') ~ 'ships.*ports', optimizer.physical_plan(:'query') ~ 'ships';
SELECT min(step), max(step) = count(*), bool_or(rule = 'ExistsToApply'), bool_and(rule IN (SELECT name FROM optimizer.rules))
FROM optimizer.trace(:'query');

CREATE SEQUENCE counter;
SELECT optimizer.physical_plan('SELECT nextval(''counter'') FROM ships') ~ 'nextval';
SELECT is_called FROM counter;

SET optimizer.enabled = off;
SELECT optimizer.logical_plan(:'query') ~ 'ships';
SET optimizer.enabled = on;

SELECT optimizer.logical_plan(NULL), optimizer.physical_plan(NULL), (SELECT count(*) FROM optimizer.trace(NULL));
SELECT optimizer.logical_plan('');
SELECT optimizer.logical_plan('SELECT 1; SELECT 2');
SELECT optimizer.physical_plan('DROP TABLE ships');
SELECT optimizer.physical_plan('SELECT * INTO copied FROM ships');
SELECT * FROM optimizer.trace('DELETE FROM ships');
SELECT * FROM optimizer.trace('WITH gone AS (DELETE FROM ships RETURNING id) SELECT * FROM gone');
SELECT optimizer.logical_plan('SELECT * FROM ships FOR UPDATE');
\set VERBOSITY sqlstate
SELECT optimizer.logical_plan('SELEC 1');
SELECT optimizer.logical_plan('SELECT * FROM nowhere');
SELECT optimizer.logical_plan('SELECT $1');
SELECT optimizer.logical_plan('SELECT 1 / 0');
\set VERBOSITY default
SELECT count(*) FROM ships;

CREATE ROLE regress_optimizer_user;
GRANT SELECT ON ships TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT count(*) > 0 FROM optimizer.rules;
SELECT optimizer.physical_plan('SELECT * FROM ships') ~ 'ships';
SELECT optimizer.logical_plan(:'query');
SELECT optimizer.physical_plan(:'query');
SELECT * FROM optimizer.trace(:'query');
SELECT optimizer.physical_plan('SELECT s.id FROM ships s LEFT JOIN ports USING (id)');
RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;
