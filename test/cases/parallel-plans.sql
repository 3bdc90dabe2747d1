-- about: Workers share each row exactly once, get the values that they need, and leave restricted work to the leader.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE FUNCTION in_leader(n int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED
  AS $$BEGIN RETURN n + pg_backend_pid() - current_setting('test.leader')::int; END$$;
CREATE FUNCTION unsafe(n int) RETURNS int LANGUAGE plpgsql STABLE PARALLEL UNSAFE
  AS $$BEGIN RETURN n; EXCEPTION WHEN division_by_zero THEN RETURN 0; END$$;
SELECT set_config('test.leader', pg_backend_pid()::text, false);
CREATE TEMP TABLE scratch AS SELECT zone FROM ports;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET min_parallel_index_scan_size = 0;
SET parallel_leader_participation = off;
PREPARE heavier(int) AS SELECT flag, count(*) FROM ships s JOIN ports p ON p.id = s.port_id WHERE tons > $1 GROUP BY flag;
-- query
SELECT flag, count(*), avg(tons), sum(tons::numeric), count(*) FILTER (WHERE port_id IS NULL) FROM ships GROUP BY flag;
SELECT count(*), max(port_id) FROM ships WHERE tons > 99;
SELECT count(DISTINCT port_id) FROM ships;
SELECT id FROM ships ORDER BY tons, id;
SELECT count(*), count(a.id), count(b.id) FROM ships a FULL JOIN ships b ON a.id = b.port_id * 20;
SELECT count(*), count(s.id) FROM ports p LEFT JOIN ships s ON s.port_id = p.zone;
SELECT count(*) FROM ports p WHERE NOT EXISTS (SELECT FROM ships WHERE port_id = p.zone);
SELECT count(*) FROM ports p WHERE EXISTS (SELECT FROM ships WHERE tons = p.zone);
SELECT count(*), sum(n) FROM (SELECT tons n FROM ships UNION ALL SELECT 5 UNION ALL SELECT generate_series(1, 4) UNION ALL SELECT count(*) FROM ports) u;
SELECT count(*) FROM ships WHERE tons > (SELECT avg(zone) FROM ports) AND port_id < (SELECT max(tons) FROM ships);
SELECT count(*) FROM ships s WHERE flag = 'a' OR tons IN (SELECT zone FROM ports WHERE id > (SELECT min(tons) FROM ships));
SELECT sum((SELECT count(*) FROM ports p WHERE p.id < s.tons + (SELECT max(zone) FROM ports))) FROM ships s;
SELECT id, (SELECT count(*) FROM ships s WHERE s.tons + p.id > 20) FROM ports p WHERE id > 25;
SELECT id, (SELECT sum(s.tons * p.id) FROM ships s JOIN ships t USING (id)) FROM ports p WHERE id < 4;
SELECT id, (SELECT count(*) FROM ships s JOIN ships t ON s.id = t.id + p.id) FROM ports p WHERE id < 4;
SELECT id, (SELECT count(*) FROM ships s WHERE s.tons > (SELECT p.zone + 1) OR s.id IN (SELECT q.id FROM ports q WHERE q.zone = p.zone)) FROM ports p WHERE id < 4;
SELECT g, l.* FROM generate_series(1, 3) g, LATERAL (SELECT s.id + g FROM ships s ORDER BY 1 DESC LIMIT 2) l;
SELECT g, l.* FROM generate_series(1, 3) g, LATERAL (SELECT count(*) FROM (SELECT tons FROM ships UNION ALL SELECT g) u WHERE g > 1 OFFSET 0) l;
SELECT g, n FROM generate_series(1, 3) g LEFT JOIN (SELECT count(*) n FROM ships a JOIN ships b USING (port_id)) s ON n > g;
WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT s.tons FROM r JOIN ships s ON s.port_id = r.n AND s.id < 99) TABLE r;
WITH m AS MATERIALIZED (SELECT tons FROM ships WHERE id < 9) SELECT count(*) FROM ships JOIN m USING (tons) WHERE id > (SELECT max(tons) FROM m);
SELECT count(*) FROM ships s JOIN (SELECT id FROM ports LIMIT 30) p ON p.id = s.port_id;
SELECT sum(in_leader(tons)) FROM ships WHERE in_leader(id) < 300;
SELECT count(*) FROM ships s JOIN ports p ON in_leader(p.id) = s.port_id;
SELECT sum(unsafe(tons)) FROM ships;
SELECT count(*) FROM ships WHERE flag = 'a' OR tons IN (SELECT zone FROM scratch);
SELECT r, count(*) FROM (SELECT ROW(flag, tons) r FROM ships) s GROUP BY r;
SET plan_cache_mode = force_generic_plan;
EXECUTE heavier(3);
SET enable_material = off;
SELECT g, n FROM generate_series(1, 3) g LEFT JOIN (SELECT flag, count(*) n FROM ships a JOIN ports b ON b.id = a.port_id GROUP BY 1) s ON n > g;
SET max_parallel_workers = 0;
SELECT flag, count(*), count(p.id) FROM ships s FULL JOIN ports p ON p.id = s.tons GROUP BY flag ORDER BY flag;
