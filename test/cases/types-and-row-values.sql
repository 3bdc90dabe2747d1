-- about: Whole rows, system columns, domains, arrays, composites and user-defined operators survive joins, grouping and sorting.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE mood AS ENUM ('calm', 'rough');
CREATE TYPE spot AS (x int, y text);
CREATE TABLE logs (gone int, n positive, m mood, at spot, tags int[], code char(3), label varchar(5), span int4range, wait interval);
ALTER TABLE logs DROP gone;
INSERT INTO logs SELECT nullif(g % 6, 0), (ARRAY['calm', 'rough']::mood[])[g % 3], CASE WHEN g % 5 > 0 THEN (nullif(g % 2, 0), NULL)::spot END,
  ARRAY[g % 3, nullif(g % 2, 0)], 'a' || g % 2, 'a' || g % 2 || repeat(' ', g % 3), int4range(g % 4, 4), (ARRAY['1 day', '24 hours']::interval[])[g % 3]
FROM generate_series(1, 40) g;
ALTER TABLE logs ADD added int DEFAULT 3;
CREATE FUNCTION same_or_null(a int, b int) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN coalesce(a = b, true); END';
CREATE OPERATOR ==? (LEFTARG = int, RIGHTARG = int, FUNCTION = same_or_null);
CREATE SCHEMA odd;
CREATE OPERATOR odd.= (LEFTARG = int, RIGHTARG = int, FUNCTION = int4lt);
ANALYZE logs;
-- query
SELECT p, l, l IS NULL, l.at IS NULL, l.at IS NOT NULL, (l.at).x FROM ports p LEFT JOIN logs l ON l.n = p.id;
SELECT p.id, s, to_json(s)::text FROM ports p LEFT JOIN (SELECT id, NULL::int nothing FROM ships) s ON s.id = p.zone;
SELECT p.ctid, p.tableoid::regclass, s.ctid, s.xmin = p.xmin FROM ports p LEFT JOIN ships s ON s.id = p.zone;
SELECT s.id FROM ports p JOIN ships s ON s.ctid = p.ctid;
SELECT id FROM ships WHERE ctid > '(1,0)' AND ctid < '(1,9)';
SELECT a.n, b.n FROM logs a JOIN logs b ON a.at = b.at AND a.tags = b.tags AND a.m = b.m AND a.span = b.span;
SELECT at, m, tags, count(*), sum(added) FROM logs GROUP BY 1, 2, 3 ORDER BY 1, 2 DESC, 3;
SELECT count(DISTINCT l), min(m), max(tags) FROM logs l;
SELECT zone::positive FROM ports;
SELECT tons::positive FROM ships;
SELECT l.n, p.id FROM logs l JOIN ports p ON p.id = ANY (l.tags) WHERE l.tags[1] > 0 AND l.span @> p.id;
SELECT p.id FROM ports p LEFT JOIN logs l ON l.n = p.id WHERE l.n <> ALL ('{}');
SELECT tags::text[], tags[1:1] FROM logs;
SELECT a.label, length(b.label) FROM logs a JOIN logs b ON a.code = b.label WHERE a.code = 'a1';
SELECT a.wait::text, b.wait::text FROM logs a JOIN logs b USING (wait) WHERE a.wait::text = '1 day';
SELECT p.id, s.id FROM ports p LEFT JOIN ships s ON s.id = p.id * 25 WHERE s.tons ==? 3;
SELECT p.id, q.id FROM ports p JOIN ports q ON p.id OPERATOR(odd.=) q.zone WHERE q.zone = 3;
SELECT name, id FROM ports ORDER BY name USING ~>~, id;
SELECT p.id, q.id FROM ports p JOIN ports q ON (p.zone, p.id) < (q.zone, 3);
