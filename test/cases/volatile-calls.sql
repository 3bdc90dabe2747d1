-- about: A volatile call runs as often as the query says: once for each row that reaches it, and after the sort.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE FUNCTION tick() RETURNS int LANGUAGE sql VOLATILE
  AS $$SELECT set_config('test.ticks', (coalesce(nullif(current_setting('test.ticks', true), ''), '0')::int + 1)::text, true)::int$$;
-- query
SELECT tick(), tick() FROM ports WHERE id = 1;
SELECT id, tick() FROM ships ORDER BY tons, id LIMIT 5 OFFSET 3;
SELECT count(DISTINCT t), bool_and(t = u) FROM (SELECT t, t u FROM (SELECT tick() t FROM ports) s) s;
SELECT count(DISTINCT t), max(t) FROM (SELECT zone, tick() t FROM ports) p JOIN ships s ON s.tons = p.zone OR p.zone IS NULL;
SELECT max(tick()) FROM ports p JOIN ships s ON s.port_id = p.id;
SELECT count(*) FROM ports p JOIN ships s ON s.port_id = p.id WHERE tick() <= 100;
SELECT count(*) FROM (SELECT DISTINCT zone FROM ports) s WHERE tick() > 2;
SELECT max(t) FROM (SELECT tick() t FROM ports GROUP BY zone) s;
SELECT count(*), tick() FROM (SELECT id, tick() FROM ports) s;
SELECT count(*) FROM (SELECT tick() t FROM ports) s WHERE t > 10 AND t <= 20;
WITH t AS (SELECT tick() n FROM ports) SELECT count(*), max(a.n) FROM t a JOIN t b USING (n);
WITH t AS NOT MATERIALIZED (SELECT tick() n) SELECT a.n, b.n FROM t a, t b;
SELECT max((SELECT tick())) FROM ports;
SELECT count(DISTINCT (SELECT tick() + 0 * p.zone)) FROM ports p;
SELECT count(*) FROM (SELECT id FROM ports UNION ALL SELECT id FROM ships) u WHERE id = (SELECT tick());
SELECT count(DISTINCT t) FROM ships s, LATERAL (SELECT tick() + 0 * s.id t) l;
SELECT count(*) FROM ports p WHERE EXISTS (SELECT FROM ships s WHERE s.id = p.id AND (SELECT tick() + 0 * s.id) > 10);
SELECT sum(tick()), sum(tick()) FROM ports;
SELECT count(*) FROM ships WHERE id < extract(year FROM now()) AND now() = transaction_timestamp();
