-- optimizer.enabled chooses the planner, and EXPLAIN names it. The library needs no extension for that.
\i sql/include/setup.sql

\set query 'SELECT s.id, p.zone FROM ships s JOIN ports p ON p.id = s.port_id ORDER BY 1'
SELECT count(*) FROM pg_extension WHERE extname = 'optimizer';
SELECT planner(:'query');
:query;
PREPARE docked AS :query;
SELECT planner('EXECUTE docked');
-- The cached plan keeps its line.
EXECUTE docked;
SELECT planner('EXECUTE docked');

SET optimizer.enabled = off;
SELECT planner(:'query'), planner('EXECUTE docked');
:query;

BEGIN;
SET LOCAL optimizer.enabled = on;
SELECT planner(:'query');
COMMIT;
SELECT planner(:'query');

-- In a new connection, CREATE EXTENSION loads the library and leaves it off.
\connect
SET search_path = test;
CREATE EXTENSION optimizer;
SELECT name, setting FROM pg_settings
WHERE name IN ('optimizer.enabled', 'optimizer.bypass', 'optimizer.on_fallback', 'optimizer.timeout') ORDER BY 1;
SELECT planner(:'query');
SET optimizer.enabled = on;
SELECT planner(:'query');
DROP EXTENSION optimizer;
SELECT planner(:'query');
