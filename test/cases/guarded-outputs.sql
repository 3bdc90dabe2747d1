-- about: A filter or a join that a rule invents must not take a subquery's fallible output below the filters and joins that guard it.
-- setup
CREATE TABLE kinds (id int PRIMARY KEY, name text);
CREATE TABLE readings (id int PRIMARY KEY, kind int NOT NULL, port int NOT NULL, value text NOT NULL);
CREATE TABLE ports (id int PRIMARY KEY, zone int);
INSERT INTO kinds SELECT g, CASE WHEN g = 0 THEN 'word' ELSE 'number' END FROM generate_series(0, 1999) g;
INSERT INTO readings SELECT g, g % 50, g % 1000, CASE WHEN g % 50 = 0 THEN 'broken' ELSE (g % 90)::text END FROM generate_series(1, 6000) g;
INSERT INTO ports SELECT g, nullif(g % 7, 0) FROM generate_series(0, 59) g;
CREATE INDEX ON readings (port);
ANALYZE kinds, readings, ports;
-- It is dearer than a cast, so the server tests it last.
CREATE FUNCTION is_number(value text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10 AS $$BEGIN RETURN value <> 'broken'; END$$;
CREATE VIEW filtered AS SELECT id, port, value::int n FROM readings WHERE is_number(value);
CREATE VIEW joined AS SELECT r.id, port, value::int n FROM readings r JOIN kinds k ON k.id = r.kind WHERE k.name = 'number';
-- query
SELECT (SELECT count(n) FROM filtered WHERE port = 50) > 0;
SELECT p.id FROM ports p JOIN (SELECT DISTINCT n FROM filtered) s ON s.n = p.id WHERE p.id < 5;
SELECT p.id, c FROM ports p LEFT JOIN (SELECT n, count(*) c FROM joined GROUP BY n) s ON s.n = p.id WHERE p.id IN (1, 2);
SELECT p.id, c FROM ports p JOIN (SELECT n, count(*) c FROM joined GROUP BY n) s ON s.n = p.id WHERE p.zone = 1 AND p.id % 9 = 1;
SELECT p.id, c FROM ports p JOIN (SELECT port, n, count(*) c FROM filtered GROUP BY 1, 2) s ON s.port = p.id AND s.n = p.zone;
SELECT p.id, s.id FROM ports p JOIN (SELECT DISTINCT id, n FROM joined) s ON s.n = p.id WHERE p.zone = 1 AND p.id % 9 = 1;
SELECT s.* FROM (SELECT n, count(*) FROM filtered GROUP BY n) s JOIN (SELECT max(id) m FROM ports) p ON s.n = p.m;
SELECT id FROM ports WHERE zone NOT IN (SELECT n FROM filtered WHERE id < 4000 AND port > 60);
SELECT n FROM joined INTERSECT SELECT id FROM ports WHERE zone = 1 AND id % 9 = 1;
SELECT id FROM ports WHERE id < 5 EXCEPT SELECT n FROM filtered;
SELECT max(value::int) FROM (SELECT value FROM readings WHERE is_number(value) UNION ALL SELECT zone::text FROM ports) s;
SELECT min(n) FROM (SELECT n FROM filtered UNION ALL SELECT zone FROM ports) s;
SELECT * FROM (SELECT n, count(*) c FROM filtered GROUP BY n) s WHERE n IN (SELECT id FROM ports WHERE id = zone + c * 0) OR c IN (SELECT id FROM ports WHERE id = n);
SET work_mem = '64kB';
SELECT id FROM ports WHERE zone NOT IN (SELECT n + 3 FROM filtered);
