-- about: A node that runs again for each outer row must forget the previous row: sorts, hashes, groups, limits and caches.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE TABLE prices (amount numeric, ratio float8);
INSERT INTO prices SELECT (ARRAY[1.0, 1.00, NULL, 2])[1 + g % 4], (ARRAY['0', '-0', NULL])[1 + g % 3]::float8 FROM generate_series(1, 400) g;
ANALYZE prices;
-- query
SELECT p.id, l.* FROM ports p, LATERAL (SELECT id FROM ships WHERE tons = p.zone ORDER BY id DESC LIMIT 2) l;
SELECT p.id, l.* FROM ports p LEFT JOIN LATERAL (SELECT g id FROM generate_series(1, 600) g ORDER BY g LIMIT p.zone OFFSET p.id * 20) l ON l.id % 2 = 0;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT flag, sum(tons * p.id) FROM ships GROUP BY flag) l;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT flag, count(*) FROM ships WHERE port_id = p.zone GROUP BY flag HAVING count(*) > p.id % 5) l;
SELECT p.id, l.* FROM ports p LEFT JOIN LATERAL (SELECT p.zone, 1 one FROM ships WHERE id = p.id * 25) l ON true;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT count(*) FROM ships s JOIN ports q ON q.id + p.id = s.port_id OFFSET 0) l;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT id FROM ships WHERE id = p.id UNION SELECT p.zone UNION ALL SELECT id FROM wrecks) l;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT tons FROM ships WHERE port_id = p.id EXCEPT ALL SELECT p.zone) l;
SELECT p.id, l.* FROM ports p, LATERAL (VALUES (p.id), (p.zone), ((SELECT max(id) FROM ships WHERE port_id = p.id))) l;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT q.id, w.id FROM (SELECT * FROM ports WHERE zone = p.zone) q FULL JOIN wrecks w USING (id)) l;
SELECT p.id, l.* FROM ports p, LATERAL (SELECT sum(id) OVER (ORDER BY id ROWS p.id PRECEDING) FROM ships WHERE id < 6) l;
SELECT p.id, m.* FROM ports p, LATERAL (SELECT id FROM ships WHERE port_id = p.id ORDER BY id LIMIT 2) l,
  LATERAL (SELECT count(*) FROM ships WHERE id < l.id AND tons = p.zone OFFSET 0) m;
SELECT s.id, l.* FROM ships s, LATERAL (SELECT count(*) FROM ships t WHERE t.tons < s.tons AND t.flag = s.flag) l;
SELECT amount::text, l.* FROM prices, LATERAL (SELECT max(amount::text || id) FROM ships) l;
SELECT ratio::text, l.* FROM prices, LATERAL (SELECT max(ratio::text || id) FROM ships) l;
SELECT p.id, (SELECT sum(l.n) FROM ships s, LATERAL (SELECT count(*) n FROM ports q WHERE q.id < s.tons + p.id) l) FROM ports p;
SELECT s.id FROM ships s WHERE EXISTS (SELECT FROM (SELECT port_id FROM ships t WHERE t.port_id >= s.tons OFFSET 0) t WHERE t.port_id = s.id);
SELECT w.id, l.* FROM wrecks w, LATERAL (SELECT count(*) FROM ships WHERE port_id = w.port_id) l;
SELECT p.id, s.id, l.* FROM ports p LEFT JOIN ships s ON s.id = p.id * 25, LATERAL (SELECT coalesce(s.tons, -1), count(*) FROM ports WHERE id = s.tons) l;
