-- about: Each frame, several windows in one block, and filters on ranks give the rows of the plain definition.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
-- query
SELECT id, row_number() OVER (ORDER BY id DESC), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM ports WINDOW w AS (ORDER BY zone NULLS FIRST);
SELECT id, lag(zone, 2, -1) OVER w, lead(zone) OVER w, ntile(4) OVER w, nth_value(id, 2) OVER w, last_value(id) OVER w FROM ports WINDOW w AS (PARTITION BY fee ORDER BY id);
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) FROM ports;
SELECT id, sum(id) OVER (ORDER BY zone DESC RANGE BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) FROM ports;
SELECT id, sum(id) OVER (ORDER BY fee NULLS FIRST RANGE BETWEEN 1.5 FOLLOWING AND UNBOUNDED FOLLOWING) FROM ports;
SELECT id, sum(id) OVER (ORDER BY zone GROUPS BETWEEN (SELECT 1) PRECEDING AND 1 FOLLOWING EXCLUDE GROUP) FROM ports;
SELECT id, count(*) OVER (ORDER BY date '2020-01-01' + id RANGE '3 days' PRECEDING) FROM ports;
SELECT id, count(*) OVER (), count(*) FILTER (WHERE zone > 2) OVER (PARTITION BY name), sum(id) OVER (PARTITION BY zone, fee) FROM ports;
SELECT id, sum(id) OVER (PARTITION BY zone ORDER BY zone RANGE 1 PRECEDING) FROM ports WHERE zone = 2;
SELECT zone, sum(count(*)) OVER (ORDER BY zone) FROM ports GROUP BY zone;
SELECT id, rank() OVER (ORDER BY id) FROM wrecks;
SELECT sum(id) OVER (ORDER BY id ROWS (SELECT max(id) FROM wrecks) PRECEDING) FROM ports;
SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY flag ORDER BY id) n FROM ships) s WHERE n <= 2;
SELECT * FROM (SELECT id, dense_rank() OVER (ORDER BY zone) n FROM ports) s WHERE n = 2 OR n = 5;
SELECT * FROM (SELECT id, rank() OVER (PARTITION BY fee ORDER BY zone) n, count(*) OVER (PARTITION BY name) m FROM ports) s WHERE n = 3 AND m > 1;
SELECT * FROM (SELECT id, rank() OVER (ORDER BY id) n, rank() OVER (ORDER BY id DESC) m, count(*) OVER () c FROM ports) s WHERE n < 20 AND 20 > m;
SELECT n, count(*) OVER (), lead(n) OVER (ORDER BY n) FROM (SELECT row_number() OVER (ORDER BY id) n FROM ports) s WHERE n < 4;
SELECT p.id, s.id FROM ports p, LATERAL (SELECT * FROM (SELECT id, row_number() OVER (ORDER BY id) n FROM ships) s WHERE n <= p.zone OFFSET 0) s;
SELECT * FROM (SELECT id, zone, count(*) OVER (PARTITION BY zone), count(*) OVER (PARTITION BY fee) FROM ports) s WHERE zone = 1;
