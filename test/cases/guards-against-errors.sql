-- about: A fallible expression never sees a row that CASE, FILTER, a fence, a join or a correlation keeps from it.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE TABLE readings (port_id int, value text);
INSERT INTO readings SELECT g % 60, CASE WHEN g % 60 > 40 THEN 'broken' ELSE g::text END FROM generate_series(1, 600) g;
ANALYZE readings;
-- query
SELECT CASE WHEN tons > 0 THEN 100 / tons END, coalesce(id, 1 / tons) FROM ships;
SELECT sum(100 / tons) FILTER (WHERE tons > 0) FROM ships;
SELECT * FROM (SELECT tons FROM ships WHERE tons::text <> '0' OFFSET 0) s WHERE 100 / tons > 20;
WITH s AS MATERIALIZED (SELECT * FROM readings WHERE value ~ '^\d+$') SELECT * FROM s WHERE value::int < 9;
SELECT r.value::int FROM readings r JOIN ports p ON p.id = r.port_id;
SELECT n FROM (SELECT port_id, value::int n FROM readings) r JOIN ports p ON p.id = r.port_id;
SELECT n FROM (SELECT port_id, value::int n FROM readings) r WHERE port_id IN (SELECT id FROM ports);
SELECT p.id, n FROM ports p LEFT JOIN (SELECT port_id, value::int n FROM readings) r ON p.id = r.port_id;
SELECT p.id, sum(r.value::int) FROM readings r JOIN ports p ON p.id = r.port_id GROUP BY p.id;
SELECT id, (SELECT sum(value::int) FROM readings WHERE port_id = s.port_id) FROM ships s;
SELECT id, (SELECT 100 / count(*) FROM readings WHERE port_id = p.id) FROM ports p;
SELECT id, CASE WHEN id > 99 THEN (SELECT id FROM ships WHERE port_id = p.id) END FROM ports p;
SELECT id, CASE WHEN tons > 0 THEN (SELECT 100 / s.tons FROM ports WHERE id = 1) END FROM ships s;
SELECT id FROM (SELECT id, 1 / 0 unread, 1 / tons also_unread FROM ships) s;
SELECT id FROM ports WHERE EXISTS (SELECT 1 / 0 FROM ships);
SELECT s.id, g FROM ships s, generate_series(1, 10 / s.tons) g WHERE s.tons > 0;
SELECT 100 / tons FROM ships GROUP BY tons HAVING tons > 0;
