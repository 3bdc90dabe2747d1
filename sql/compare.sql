-- optimizer.compare and optimizer.report try a query under both planners, and leave nothing behind.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
\set query 'SELECT s.id FROM ships s LEFT JOIN ports p ON p.id = s.port_id WHERE s.id IN (SELECT port_id FROM ships)'
SELECT planner, planned_by, planning_ms > 0, cost = substring(plan FROM '\.\.([\d.]+)')::float8, execution_ms, rows, same_result
FROM optimizer.compare(:'query');
SELECT planner, execution_ms > 0, rows, same_result FROM optimizer.compare(:'query', run => true);
SELECT * FROM optimizer.compare(:'query', NULL);

-- Each plan is the one that EXPLAIN shows, whatever optimizer.enabled says.
SELECT plan_text(:'query', 'COSTS') AS ours \gset
SET optimizer.enabled = off;
SELECT planner, plan || E'\n' = CASE planner WHEN 'postgres' THEN plan_text(:'query', 'COSTS')
                                             ELSE replace(:'ours', E'Optimizer: cascades\n', '') END
FROM optimizer.compare(:'query');
SHOW optimizer.enabled;
SET optimizer.enabled = on;

-- A fallback or a bypass is a result, not an error.
SELECT planned_by FROM optimizer.compare('SELECT * FROM ships TABLESAMPLE BERNOULLI ((SELECT 100))');
SET optimizer.bypass = on;
SELECT planned_by FROM optimizer.compare('SELECT * FROM ships');
SET optimizer.bypass = off;

-- Whether these two lists of rows count as the same.
CREATE FUNCTION same(stock text, ours text) RETURNS bool LANGUAGE sql AS $$
  SELECT bool_and(same_result) FROM optimizer.compare(format(
    'SELECT * FROM (VALUES %s) v WHERE current_setting(''optimizer.enabled'') = ''off'' UNION ALL
     SELECT * FROM (VALUES %s) v WHERE current_setting(''optimizer.enabled'') = ''on''', stock, ours), true) $$;
SELECT same('(1), (2)', '(2), (1)'), same('(1.0)', '(1.00)'), same('(0.1::float8 + 0.2)', '(0.3::float8)'),
  same('(''-0''::float8)', '(0::float8)'), same($$('{}'::json)$$, $$('{}'::json)$$);
SELECT same('(1), (1), (2)', '(1), (2), (2)'), same('(1), (1), (2)', '(3), (3), (2)'), same('(1, 2)', '(2, 1)'),
  same('(NULL)', $$('')$$), same($$('ab', 'c')$$, $$('a', 'bc')$$), same('(1.5)', '(-1.5)'),
  same('(1::float8)', '(1.0001::float8)'), same('(1, 2), (3, 4)', '(1, 4), (3, 2)');

-- A run is read-only, and even what that allows is rolled back.
CREATE SEQUENCE counter;
CREATE TEMP TABLE scratch (n int);
CREATE FUNCTION scribble() RETURNS int LANGUAGE sql AS $$
  INSERT INTO scratch VALUES (1); SELECT length(set_config('work_mem', '77MB', false)) $$;
SELECT * FROM optimizer.compare('SELECT nextval(''counter'')', true);
SELECT * FROM optimizer.compare('WITH gone AS (DELETE FROM ships RETURNING id) SELECT * FROM gone', true);
SELECT * FROM optimizer.compare('SELECT set_config(''transaction_read_only'', ''off'', true)', true);
BEGIN;
SELECT rows FROM optimizer.compare('SELECT scribble()', true);
SELECT count(*), current_setting('work_mem') = '77MB', current_setting('transaction_read_only') FROM scratch;
-- It sees the caller's own changes.
INSERT INTO ships VALUES (5, 1, 1);
SELECT rows FROM optimizer.compare('SELECT * FROM ships', true);
ROLLBACK;

SELECT * FROM optimizer.compare('SELECT 1 / (id - 1) FROM ships', true);
SET statement_timeout = '200ms';
SELECT * FROM optimizer.compare('SELECT pg_sleep(600)', true);
RESET statement_timeout;

CREATE TABLE trips (day int) PARTITION BY LIST (day);
CREATE TABLE trips_1 PARTITION OF trips FOR VALUES IN (1);
CREATE TABLE trips_2 PARTITION OF trips FOR VALUES IN (2);
SELECT planner, plan ~ '\$2' FROM optimizer.compare('SELECT * FROM trips, ships WHERE day = $1 AND tons = $2');
SELECT * FROM optimizer.compare('SELECT * FROM ships WHERE id = $1', true);

-- The page is ASCII, names no other file, and holds the query's text as data. test/suites/browser.py opens it.
SELECT optimizer.report($$SELECT '</script><b>' AS "<!--", count(*) FROM ships JOIN ports USING (id)$$, true) AS page \gset
SELECT :'page' ~ '^<!DOCTYPE html>.*</html>$', :'page' ~ '[^\n -~]', :'page' ~ '<b>|<!--|(src|href)="[^#]';
SELECT data ->> 'query', data -> 'sameResult', data -> 'sides' -> 1 -> 'rows', jsonb_array_length(data -> 'search' -> 'memo') > 0
FROM CAST(substring(:'page' FROM 'application/json">([^<]*)<') AS jsonb) data;
SELECT optimizer.report(:'query', NULL);
