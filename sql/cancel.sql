-- A cancel or an error during planning ends the statement and nothing else. It never turns into a fallback.
\i sql/include/setup.sql

SET optimizer.on_fallback = notice;
CREATE FUNCTION cancel_when_folded() RETURNS boolean LANGUAGE plpgsql IMMUTABLE
  AS 'BEGIN RETURN pg_cancel_backend(pg_backend_pid()); END';
\set query 'SELECT count(*) FROM ships s JOIN ports p ON p.id = s.port_id'
-- EXPLAIN runs nothing, so the cancel comes from planning.
EXPLAIN :query WHERE cancel_when_folded();
:query;
SELECT planner(:'query');

-- Estimation calls a stable function, in the middle of the search.
CREATE FUNCTION cancel_when_estimated() RETURNS int LANGUAGE plpgsql STABLE
  AS 'BEGIN RETURN pg_cancel_backend(pg_backend_pid())::int; END';
EXPLAIN :query WHERE tons > cancel_when_estimated();

BEGIN;
INSERT INTO ships VALUES (5, 3, 90);
SAVEPOINT before_cancel;
:query WHERE cancel_when_folded();
ROLLBACK TO before_cancel;
SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND relation = 'ports'::regclass;
:query;
COMMIT;

-- An error keeps its SQLSTATE, and the search's memory goes with it.
DO $$
DECLARE
  caught int := 0;
BEGIN
  FOR attempt IN 1..20 LOOP
    BEGIN
      EXECUTE 'SELECT FROM ships JOIN ports USING (id) WHERE tons > 1 / 0';
    EXCEPTION WHEN division_by_zero THEN
      caught := caught + 1;
    END;
  END LOOP;
  RAISE NOTICE 'caught %, leaving % contexts', caught, (SELECT count(*) FROM pg_backend_memory_contexts WHERE name = 'optimizer');
END $$;
