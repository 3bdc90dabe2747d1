\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.
\i sql/include/views.sql
CREATE MATERIALIZED VIEW by_port AS SELECT port_id, count(*) AS n, sum(riders) FROM trips GROUP BY port_id WITH NO DATA;
SELECT source(:'total');

-- Enabling refreshes the view, and EXPLAIN shows the plan that would run now.
SELECT optimizer.enable_view('by_port');
SELECT view, fresh, max_staleness, reason FROM optimizer.views;
SELECT * FROM optimizer.explain_views(:'total');
SELECT check_plan(:'total', 'on test.by_port', 'trips', options => 'ANALYZE, VERBOSE, COSTS OFF');
:total;

-- The bypass takes only what no view could answer.
SET optimizer.bypass = on;
SELECT planner(:'total'), planner('SELECT * FROM trips WHERE day = 1'), planner('SELECT count(*) FROM ships');
SET optimizer.materialized_views = off;
SELECT planner(:'total'), source(:'total');
RESET optimizer.materialized_views;
SET optimizer.bypass = off;

-- A cursor reads the tables, and INSERT can store what it reads from a view.
BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT port_id, count(*) FROM trips GROUP BY 1 ORDER BY 1 DESC;
FETCH ALL c;
FETCH BACKWARD 2 c;
SELECT check_plan('INSERT INTO trips SELECT port_id, 0, count(*) FROM trips GROUP BY 1', 'by_port');
INSERT INTO trips SELECT port_id, 0, count(*) FROM trips GROUP BY 1;
:total;
ROLLBACK;

-- A cursor over single rows stays on its table, where WHERE CURRENT OF looks for it.
BEGIN;
CREATE MATERIALIZED VIEW first_day AS SELECT * FROM trips WHERE day = 1;
SELECT enable('first_day');
SELECT source('SELECT * FROM trips WHERE day = 1');
DECLARE c CURSOR FOR SELECT * FROM trips WHERE day = 1;
MOVE c;
DELETE FROM trips WHERE CURRENT OF c RETURNING day;
ROLLBACK;

-- A function of an indexed column stays as written for a view that stores it, and becomes a range where that is better.
BEGIN;
CREATE TABLE pings AS SELECT timestamp '2024-01-01' + g * interval '1 minute' AS at, g AS ms FROM generate_series(1, 20000) g;
CREATE INDEX ON pings (at);
ANALYZE pings;
CREATE MATERIALIZED VIEW daily AS SELECT date(at), count(*) FROM pings GROUP BY 1;
SELECT enable('daily');
SELECT check_plan($$SELECT count(*) FROM pings WHERE date(at) = '2024-01-03'$$, 'on daily', 'on pings');
SELECT check_plan($$SELECT max(ms) FROM pings WHERE date(at) = '2024-01-03'$$, 'Index Cond', lacks => 'daily');
ROLLBACK;

-- A foreign key that may be null stands in for a join only where the query rejects nulls.
BEGIN;
SET LOCAL optimizer.trust_foreign_keys = on;
CREATE TABLE calls AS SELECT nullif(g % 4, 0) AS port_id FROM generate_series(1, 2000) g;
ALTER TABLE calls ADD FOREIGN KEY (port_id) REFERENCES ports;
CREATE MATERIALIZED VIEW by_zone AS SELECT zone, count(*) FROM calls JOIN ports ON id = port_id GROUP BY 1;
SELECT enable('by_zone');
SELECT used FROM optimizer.explain_views('SELECT count(*) FROM calls JOIN ports ON id = port_id') WHERE view = 'by_zone'::regclass;
SELECT count(*) FROM calls;
ROLLBACK;

-- Why a view is not used.
SELECT source(query) FROM unnest(ARRAY[
  'SELECT count(*) FROM ships', 'SELECT port_id FROM trips', 'SELECT count(*) FROM trips GROUP BY day',
  'SELECT max(riders) FROM trips', 'SELECT count(*) FROM trips TABLESAMPLE system (50)']) query;

-- With max_staleness it lags for that long, but is not called fresh.
SELECT enable('by_port', '1 hour');
INSERT INTO trips VALUES (1, 1, 1000);
:total;
SELECT fresh, reason FROM optimizer.views;
-- Validating a foreign key reads the rows as they are.
CREATE MATERIALIZED VIEW port_ids AS SELECT port_id FROM trips WHERE port_id IS NOT NULL;
SELECT enable('port_ids', '1 hour');
INSERT INTO trips VALUES (9, 1, 1);
ALTER TABLE trips ADD FOREIGN KEY (port_id) REFERENCES ports;
DROP MATERIALIZED VIEW port_ids;
SELECT enable('by_port', '1 microsecond');
DELETE FROM trips WHERE riders = 1000 OR port_id = 9;
:total;

-- Bad input.
SELECT optimizer.enable_view('trips');
SELECT optimizer.enable_view(NULL);
SELECT optimizer.enable_view(0);
SELECT optimizer.enable_view('by_port', '-1 second');
SELECT optimizer.explain_views('DELETE FROM trips');
BEGIN READ ONLY;
SELECT optimizer.disable_view('by_port');
ROLLBACK;

-- What cannot be tracked is refused, and leaves no trigger.
CREATE UNLOGGED TABLE fleeting (id int);
CREATE FUNCTION since(day int, today date DEFAULT current_date) RETURNS date IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN today - day; END';
CREATE MATERIALIZED VIEW bad_1 AS SELECT count(*) FROM ships, fleeting;
CREATE MATERIALIZED VIEW bad_2 AS SELECT id, now() FROM ships;
CREATE MATERIALIZED VIEW bad_3 AS SELECT since(id) FROM ships;
CREATE MATERIALIZED VIEW bad_4 AS SELECT sum(n) FROM by_port;
CREATE MATERIALIZED VIEW bad_5 AS SELECT count(*) FROM pg_class;
\set ECHO none
SELECT format('SELECT enable(''bad_%s'')', g) FROM generate_series(1, 5) g \gexec
\set ECHO all
CREATE MATERIALIZED VIEW "ship's ""tons""" AS SELECT sum(tons) FROM ships;
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT enable('"ship''s ""tons"""');
ROLLBACK;
TABLE tracked;

-- One that can be tracked but not matched gets a warning.
CREATE MATERIALIZED VIEW first_trips AS SELECT * FROM trips ORDER BY day LIMIT 5;
SELECT enable('first_trips');
SELECT view, fresh, reason FROM optimizer.views WHERE view = 'first_trips'::regclass;

-- A trigger goes with the last view that needs it, however that goes.
SELECT enable('"ship''s ""tons"""');
TABLE tracked;
SELECT optimizer.disable_view('by_port');
SELECT optimizer.disable_view('by_port');
TABLE tracked;
DROP MATERIALIZED VIEW first_trips;
TABLE tracked;
SELECT (SELECT count(*) FROM optimizer.view_states), (SELECT count(*) FROM optimizer.table_changes);
DROP EXTENSION optimizer;
TABLE tracked;
INSERT INTO ships VALUES (5, 1, 1);
SELECT sum(tons) FROM ships;
