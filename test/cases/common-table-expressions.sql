-- about: A stored CTE is shared by its readers and refilled when an outer value changes, and a recursion ends where it should.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
-- query
WITH z AS (SELECT zone, count(*) n FROM ports GROUP BY zone) SELECT * FROM z a FULL JOIN z b ON a.zone = b.zone + 1;
WITH z AS NOT MATERIALIZED (SELECT * FROM ports) SELECT a.id, b.name FROM z a JOIN z b ON a.zone = b.id;
WITH z AS MATERIALIZED (SELECT * FROM wrecks) SELECT count(*), (SELECT max(id) FROM z) FROM z;
WITH unread AS (SELECT 1 / 0), a AS (SELECT zone FROM ports), b AS (SELECT * FROM a UNION ALL TABLE a) SELECT count(*) FROM b, b c;
WITH z AS MATERIALIZED (SELECT * FROM ports) SELECT id FROM ships WHERE port_id = (SELECT max(zone) FROM z) AND tons IN (SELECT id FROM z);
WITH z AS (SELECT 1 n) SELECT n, (WITH z AS (SELECT n + 1 n FROM z) SELECT a.n + b.n FROM z a, z b) FROM z;
SELECT id, (WITH m AS MATERIALIZED (SELECT tons FROM ships WHERE port_id = p.zone) SELECT count(*) FROM m WHERE tons = (SELECT max(tons) FROM m)) FROM ports p;
SELECT id, (WITH m AS MATERIALIZED (SELECT tons FROM ships WHERE port_id = p.id) SELECT count(*) FROM ports q WHERE q.zone IS NULL OR q.id IN (SELECT tons FROM m WHERE tons > 6)) FROM ports p;
SELECT id, (WITH m AS MATERIALIZED (SELECT * FROM ships WHERE port_id = p.id)
  SELECT sum((WITH n AS MATERIALIZED (SELECT id FROM m WHERE tons = q.zone) SELECT count(*) FROM n a, n b WHERE a.id <= b.id)) FROM ports q) FROM ports p;
SELECT p.id, l.* FROM ports p, LATERAL (WITH m AS MATERIALIZED (SELECT tons FROM ships WHERE port_id = p.zone) SELECT count(*) FROM m a JOIN m b USING (tons)) l;
SELECT p.id, l.* FROM (SELECT id + 1 id FROM ports) p, LATERAL (WITH m AS MATERIALIZED (SELECT p.id n) SELECT (SELECT n FROM m), n FROM m) l;
SELECT id FROM ports p WHERE EXISTS (WITH m AS MATERIALIZED (SELECT * FROM ships) SELECT FROM m WHERE port_id = p.zone AND tons = (SELECT max(tons) FROM m));
WITH m AS MATERIALIZED (SELECT * FROM ports) SELECT id, (SELECT sum(100 / (tons + 1)) FROM ships WHERE port_id = m.zone) FROM m;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r LIMIT 5;
WITH RECURSIVE r(n) AS (SELECT zone FROM ports UNION SELECT s.port_id FROM r JOIN ships s ON s.id = r.n * 7) TABLE r;
WITH RECURSIVE r(n) AS (SELECT id FROM wrecks UNION ALL SELECT n + 1 FROM r) TABLE r;
WITH RECURSIVE r(n, d) AS (SELECT id, 0 FROM ports UNION ALL SELECT s.tons, d + 1 FROM ships s JOIN r ON s.id = r.n + 3 WHERE d < 4) TABLE r;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL (WITH w AS (TABLE r) SELECT n + 1 FROM w WHERE n < 4 UNION ALL SELECT n + 2 FROM w WHERE n < 4)) TABLE r;
SELECT id, (WITH RECURSIVE r(n) AS (SELECT p.zone UNION SELECT n + p.zone FROM r WHERE n < p.id) SELECT sum(n) FROM r) FROM ports p;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT (WITH RECURSIVE i(m) AS (SELECT n UNION ALL SELECT m - 1 FROM i WHERE m > 1) SELECT count(*)::int + 1 FROM i) FROM r WHERE n < 6) TABLE r;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT s.tons FROM r JOIN ships s ON s.id = r.n + 3)
  SEARCH DEPTH FIRST BY n SET place CYCLE n SET looped USING path SELECT n, looped, path FROM r ORDER BY place;
