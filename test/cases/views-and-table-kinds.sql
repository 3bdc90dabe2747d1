-- about: Views, barrier views, policies, and temporary, foreign and materialized relations give their rows in any join.
-- setup
CREATE TABLE ports (id int PRIMARY KEY, zone int, name text, fee numeric);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int NOT NULL, flag text);
CREATE TABLE wrecks (id int, port_id int);
INSERT INTO ports SELECT g, nullif(g % 5, 0), 'port ' || g % 9, nullif(g % 4, 3) * 1.5 FROM generate_series(1, 30) g;
INSERT INTO ships SELECT g, nullif(g % 37, 0), g % 11, nullif(chr(97 + g % 4), 'd') FROM generate_series(1, 600) g;
CREATE INDEX ON ships (port_id);
ANALYZE ports, ships, wrecks;
CREATE VIEW busy AS SELECT port_id, count(*) n, 'busy' word FROM ships GROUP BY port_id;
CREATE VIEW laden WITH (security_barrier) AS SELECT * FROM ships WHERE tons::text <> '0';
CREATE MATERIALIZED VIEW stored AS TABLE busy;
CREATE TEMP TABLE scratch AS SELECT zone FROM ports;
CREATE EXTENSION file_fdw;
CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
DO $$
DECLARE file text := current_setting('data_directory') || '/zones-' || current_database() || '.csv';
BEGIN
  EXECUTE format('COPY (SELECT zone FROM ports) TO %L', file);
  EXECUTE format('CREATE FOREIGN TABLE listed (zone int) SERVER files OPTIONS (filename %L)', file);
END $$;
CREATE TABLE guarded AS TABLE ships;
CREATE INDEX ON guarded (port_id);
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY laden ON guarded USING (tons > 0 AND (flag = 'a' OR port_id IN (SELECT zone FROM ports)));
CREATE POLICY known ON guarded AS RESTRICTIVE USING (EXISTS (SELECT FROM ports p WHERE p.id = port_id) AND id > (SELECT min(id) FROM ports));
ANALYZE guarded;
-- The policies bind the owner of this view, who is no superuser.
CREATE VIEW allowed AS TABLE guarded;
ALTER VIEW allowed OWNER TO pg_read_all_data;
-- query
SELECT p.id, b.* FROM ports p LEFT JOIN busy b ON b.port_id = p.zone;
SELECT p.id, l.id FROM ports p JOIN laden l ON l.port_id = p.id WHERE 100 / l.tons > 30;
SELECT * FROM stored FULL JOIN busy USING (port_id);
SELECT zone, count(*) FROM scratch LEFT JOIN ships ON port_id = zone GROUP BY zone;
SELECT id, (SELECT count(*) FROM scratch WHERE zone = tons) FROM ships;
SELECT zone, count(*) FROM listed LEFT JOIN ships ON port_id = zone GROUP BY zone;
SELECT id FROM ports p WHERE NOT EXISTS (SELECT FROM listed WHERE zone = p.id);
SELECT p.id, g.id FROM ports p LEFT JOIN allowed g ON g.port_id = p.id AND 100 / g.tons > 30;
SELECT id, (SELECT sum(100 / tons) FROM allowed WHERE port_id = p.zone) FROM ports p;
SELECT min(port_id), max(port_id) FROM allowed;
SELECT a.flag, count(*) FROM allowed a JOIN allowed b USING (port_id) GROUP BY 1;
