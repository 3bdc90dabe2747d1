-- For the tests of materialized views: a table that is worth summing up, and a way to see where an answer comes from.
\set ECHO none
CREATE EXTENSION optimizer;
CREATE TABLE trips (port_id int NOT NULL, day int, riders int);
INSERT INTO trips SELECT 1 + g % 3, g % 10, nullif(g % 7, 0) FROM generate_series(1, 3000) g;
ANALYZE trips;
\set total 'SELECT count(*), sum(riders) FROM trips'

-- The views that the plan reads, or else why it reads none.
CREATE FUNCTION source(query text) RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg(view::text, ', ') FILTER (WHERE used), string_agg(DISTINCT reason, '; '), 'no view is enabled')
  FROM optimizer.explain_views(query)
$$;

CREATE FUNCTION enable(view regclass, max_staleness interval DEFAULT '0') RETURNS void
LANGUAGE sql SET client_min_messages = warning AS 'SELECT optimizer.enable_view(view, max_staleness)';

CREATE VIEW tracked AS SELECT string_agg(tgrelid::regclass::text, ', ' ORDER BY tgrelid::regclass::text) FROM pg_trigger
WHERE tgname = 'optimizer_track_change';
\set ECHO all
