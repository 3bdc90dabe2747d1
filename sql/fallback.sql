-- What we cannot plan goes to the stock planner untouched, as loudly as optimizer.on_fallback asks.
\i sql/include/setup.sql

-- The sample comes last, so the CTE, the view, the function and the join have been translated by then.
CREATE VIEW zoned AS SELECT * FROM ports WHERE zone = 5 + 5;
CREATE FUNCTION doubled(n int, extra int DEFAULT 1) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 2 * n + extra';
SELECT $$WITH heavy AS (SELECT * FROM ships WHERE tons > doubled(n => 2))
  SELECT id, count(*), (SELECT count(*) FROM ships TABLESAMPLE BERNOULLI ((SELECT 100)))
  FROM heavy JOIN zoned USING (id) GROUP BY ROLLUP (id) ORDER BY 1$$ AS query \gset
:query;
\echo :SQLSTATE

SET optimizer.on_fallback = notice;
:query;

SET optimizer.on_fallback = log;
:query;
SET client_min_messages = log;
:query;
SET optimizer.on_fallback = silent;
:query;
RESET client_min_messages;

SELECT planner(:'query');
SELECT plan_text(:'query', 'VERBOSE') AS fallen_back \gset
SET optimizer.enabled = off;
SELECT plan_text(:'query', 'VERBOSE') = regexp_replace(:'fallen_back', 'Optimizer: [^\n]*\n', '');

SET optimizer.enabled = on;
SET optimizer.on_fallback = error;
-- Only `strict` raises for a write or a row lock.
SELECT planner('SELECT * FROM ships ORDER BY tons FETCH FIRST ROW WITH TIES FOR UPDATE');
SELECT planner('DELETE FROM ships WHERE CURRENT OF any_cursor');
SET optimizer.on_fallback = strict;
SELECT planner('SELECT * FROM ships ORDER BY tons FETCH FIRST ROW WITH TIES FOR UPDATE');
SELECT planner('DELETE FROM ships WHERE CURRENT OF any_cursor');
SELECT planner('UPDATE ships SET tons = 1');
SELECT planner('DELETE FROM ships');
SELECT planner('SELECT * FROM ships FOR UPDATE');
SELECT planner('SELECT * FROM (SELECT * FROM ships FOR SHARE) s');
SELECT planner('WITH gone AS (DELETE FROM ships RETURNING id) SELECT * FROM gone');
UPDATE ships SET tons = zone FROM ports p WHERE p.id = port_id AND ships.id = 3 RETURNING tons;
DELETE FROM ships WHERE port_id IS NULL RETURNING id;
INSERT INTO ports VALUES (3, 30) ON CONFLICT (id) DO UPDATE SET zone = excluded.zone RETURNING *;
MERGE INTO ports p USING ships s ON p.id = s.id WHEN MATCHED THEN UPDATE SET zone = s.tons;
SELECT * FROM ports ORDER BY id FOR UPDATE;
SELECT count(*) FROM ships WHERE port_id IN (SELECT id FROM ports FOR KEY SHARE);
WITH gone AS (DELETE FROM ships RETURNING id) SELECT count(*) FROM gone;
SET optimizer.on_fallback = error;

-- A block that the stock planner plans is reported like a whole statement.
CREATE EXTENSION postgres_fdw;
CREATE SERVER elsewhere FOREIGN DATA WRAPPER postgres_fdw;
CREATE FOREIGN TABLE trips (day int) SERVER elsewhere;
SELECT day, count(*) FROM trips WHERE false GROUP BY day;
SET optimizer.on_fallback = notice;
SELECT day, count(*) FROM trips WHERE false GROUP BY day;

-- So is an INSERT whose rows fall back.
\set insert 'INSERT INTO ships SELECT id + 10, id FROM ports TABLESAMPLE BERNOULLI ((SELECT 100))'
:insert;
SET optimizer.on_fallback = error;
:insert;
