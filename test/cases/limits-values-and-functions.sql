-- about: LIMIT, VALUES and set-returning functions decide the number of rows, so no rewrite may move or drop them.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE FUNCTION ships_at(port int, heavier int DEFAULT 5) RETURNS SETOF ships LANGUAGE sql STABLE
  AS 'SELECT * FROM ships WHERE port_id = port AND tons > heavier';
CREATE FUNCTION scaled(n int, factor int DEFAULT 10) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN n * factor + 1; END';
-- query
SELECT id FROM ships ORDER BY tons DESC, id LIMIT 7 OFFSET 50;
SELECT id FROM ports ORDER BY id LIMIT NULL OFFSET 28;
SELECT id FROM wrecks LIMIT -1;
SELECT count(*) FROM (SELECT id FROM ports ORDER BY zone DESC FETCH FIRST 8 ROWS WITH TIES) s;
SELECT * FROM (SELECT id FROM ships ORDER BY id LIMIT 10) s WHERE id > 7;
SELECT s.id, p.id FROM ships s JOIN ports p ON p.id = s.port_id JOIN ports q ON q.id = p.zone ORDER BY s.id LIMIT 5;
VALUES (1, 'a'), (NULL, 'b'), (1, 'a'), (2.5, NULL) ORDER BY 1, 2;
SELECT p.id, v.* FROM ports p LEFT JOIN (VALUES (1, 'only')) v(zone, word) USING (zone);
SELECT id FROM ports WHERE zone NOT IN (VALUES (1), (NULL));
SELECT id, generate_series(1, zone), unnest(ARRAY['a', 'b']) FROM ports;
SELECT id, generate_series(1, generate_series(1, zone)) + 1 FROM ports;
SELECT id, generate_series(1, zone) g FROM ports ORDER BY g DESC, id LIMIT 9;
SELECT id, generate_series(1, 3) * 0 FROM ports ORDER BY id LIMIT 4;
SELECT zone, generate_series(1, count(*)) FROM ports GROUP BY zone;
SELECT generate_series(1, zone) g, count(*) FROM ports GROUP BY 1;
SELECT DISTINCT generate_series(1, zone) FROM ports;
SELECT id FROM ports p WHERE EXISTS (SELECT generate_series(2, p.zone));
SELECT p.id, g FROM ports p LEFT JOIN generate_series(2, p.zone) g ON true;
SELECT * FROM ROWS FROM (generate_series(1, 3), unnest(ARRAY['a', NULL])) WITH ORDINALITY;
SELECT r, r.b FROM json_to_recordset('[{"a": 1}, {"b": "x"}]') r(a int, b text);
SELECT p.id, s.id, s FROM ports p LEFT JOIN ships_at(p.zone) s ON true;
SELECT id, (SELECT count(*) FROM ships_at(heavier => p.zone, port => p.id)) FROM ports p;
SELECT scaled(zone), scaled(factor => id, n => 2) FROM ports;
SELECT count(*), sum(s.id) FROM ships s TABLESAMPLE BERNOULLI (30) REPEATABLE (4) JOIN ports p ON p.id = s.port_id;
SELECT count(*) FROM ports p LEFT JOIN ships s TABLESAMPLE SYSTEM (0) ON p.id = s.port_id;
-- needs PostgreSQL 16
SELECT zone, JSON_ARRAYAGG(id ORDER BY id RETURNING jsonb), JSON_OBJECT('zone': zone)::text FROM ports GROUP BY zone;
-- needs PostgreSQL 17
SELECT p.id, j.* FROM ports p, JSON_TABLE(jsonb_build_array(p.id, p.zone), '$[*]' COLUMNS (n FOR ORDINALITY, v int PATH '$')) j;
-- needs PostgreSQL 17
SELECT JSON_VALUE(to_jsonb(p), '$.name' RETURNING int DEFAULT -1 ON ERROR), JSON_EXISTS(to_jsonb(p), '$.zone ? (@ > $z)' PASSING 2 AS z) FROM ports p;
