-- A search that has no plan when optimizer.timeout passes falls back, and zero means no limit.
\i sql/include/setup.sql

-- Folding this function uses up the time, however fast the machine is.
CREATE FUNCTION slow_zero() RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN PERFORM pg_sleep(0.05); RETURN 0; END';
SELECT 'SELECT count(*), sum(s0.tons) FROM ships s0 '
  || string_agg(format('JOIN ships s%s ON s%1$s.port_id = s%s.port_id', n, n - 1), ' ' ORDER BY n)
  || ' WHERE s0.id + slow_zero() > 0' AS query
FROM generate_series(1, 7) n \gset

SET optimizer.timeout = 0;
SELECT planner(:'query');
:query;

-- The time is up before the search has any plan. The bypass spares the function's own query.
BEGIN;
SET LOCAL optimizer.timeout = '1ms';
SET LOCAL optimizer.bypass = on;
SET LOCAL optimizer.on_fallback = notice;
:query;
SET LOCAL optimizer.on_fallback = error;
:query;
ROLLBACK;
SELECT planner(:'query');
