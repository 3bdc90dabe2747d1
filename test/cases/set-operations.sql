-- about: Set operations treat nulls as equal and count duplicates, whatever the number, types and emptiness of their inputs.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
-- query
SELECT zone FROM ports UNION SELECT port_id FROM ships UNION SELECT id FROM wrecks UNION SELECT 99;
SELECT zone FROM ports UNION SELECT tons FROM ships UNION ALL SELECT zone FROM ports ORDER BY 1 DESC;
SELECT zone FROM ports UNION ALL (SELECT tons FROM ships UNION SELECT NULL);
SELECT port_id FROM ships INTERSECT SELECT zone FROM ports;
SELECT port_id FROM ships INTERSECT ALL SELECT zone FROM ports INTERSECT ALL SELECT port_id FROM ships WHERE id < 99;
SELECT port_id, flag FROM ships EXCEPT SELECT zone, 'a' FROM ports;
SELECT port_id FROM ships EXCEPT ALL SELECT zone FROM ports EXCEPT ALL SELECT id FROM wrecks;
SELECT id FROM wrecks EXCEPT SELECT zone FROM ports;
SELECT zone FROM ports INTERSECT SELECT id FROM wrecks;
SELECT FROM ports UNION SELECT FROM wrecks;
SELECT FROM wrecks UNION SELECT FROM wrecks;
SELECT FROM ships EXCEPT ALL SELECT FROM ports;
SELECT id::smallint, name::varchar(7) FROM ports UNION ALL SELECT 2.5, 'x'::varchar(2) WHERE false;
SELECT id, id FROM ports UNION ALL SELECT id, tons FROM ships ORDER BY 1, 2 LIMIT 25;
(SELECT id FROM ports ORDER BY id DESC LIMIT 3) UNION ALL (SELECT id FROM ships ORDER BY id LIMIT 2) ORDER BY 1;
SELECT count(*) FROM (SELECT zone, fee FROM ports EXCEPT SELECT tons, 0 FROM ships) s WHERE zone IS NULL OR zone > 2;
SELECT p.id, u.* FROM ports p LEFT JOIN (SELECT id, 'ship' FROM ships UNION ALL SELECT id, 'port' FROM ports) u ON u.id = p.zone * 9;
SELECT min(id), max(id) FROM (SELECT id FROM ships UNION ALL SELECT id FROM ports UNION ALL SELECT id FROM wrecks) u;
SELECT zone::text::xid FROM ports UNION SELECT tons::text::xid FROM ships;
SELECT zone::bit(4) FROM ports EXCEPT SELECT tons::bit(4) FROM ships WHERE tons < 3;
