-- A search that outgrows optimizer.memory_limit falls back, and the statement still runs.
\i sql/include/setup.sql
SELECT 'SELECT count(*) FROM ports p0 ' || string_agg(format('JOIN ports p%s USING (id)', n), ' ') AS query
FROM generate_series(1, 12) n \gset
SELECT planner(:'query');
SET optimizer.memory_limit = '64kB';
SET optimizer.on_fallback = notice;
:query;
