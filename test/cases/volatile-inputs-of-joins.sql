-- about: A filter that a rule derives must not spare a volatile subquery any of its rows.
-- setup
CREATE TABLE ports (id int PRIMARY KEY);
CREATE TABLE ships (id int PRIMARY KEY, port int);
INSERT INTO ports SELECT generate_series(1, 30);
INSERT INTO ships SELECT g, g % 37 FROM generate_series(1, 200) g;
ANALYZE ports, ships;
CREATE FUNCTION tick() RETURNS int LANGUAGE sql VOLATILE
  AS $$SELECT set_config('test.ticks', (coalesce(nullif(current_setting('test.ticks', true), ''), '0')::int + 1)::text, true)::int$$;
-- A merge join may read the rows in another order, and stop early.
SET enable_mergejoin = off;
-- query
SELECT count(*), max(t) FROM ports p JOIN (SELECT port, tick() t FROM ships) s ON s.port = p.id WHERE p.id < 5;
SELECT count(*), max(t) FROM (SELECT port, tick() t FROM ships) s JOIN (SELECT max(id) m FROM ports) p ON s.port = p.m;
SELECT count(*), max(t) FROM (SELECT port, tick() t FROM ships) s WHERE port IN (SELECT id FROM ports WHERE id IN (1, 2));
