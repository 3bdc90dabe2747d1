-- A network of clinics: 200 practices, of which the first has about 30% of the rows. "Today" is 2026-06-01.
SELECT setseed(0.3);
CREATE EXTENSION optimizer;

CREATE TABLE doctor AS
SELECT g AS id, CASE WHEN g <= 600 THEN 1 ELSE 2 + g % 199 END AS practice_id, 'Dr ' || md5(g::text) AS name,
       g % 6 = 0 AS takes_referrals, (ARRAY['gp', 'gp', 'skin', 'heart', 'eyes'])[1 + g % 5] AS specialty
FROM generate_series(1, 2000) g;
ALTER TABLE doctor ADD PRIMARY KEY (id);
CREATE INDEX ON doctor (practice_id);

CREATE TABLE patient AS
SELECT g AS id, d.practice_id, d.id AS doctor_id, md5('p' || g) AS name, nullif(500000 + g, 500777) AS insurance_no,
       date '1940-01-01' + g % 30000 AS born_on, jsonb_build_object('risk', g % 10000) AS profile
FROM generate_series(1, 60000) g JOIN doctor d ON d.id = 1 + g % 2000 ORDER BY g;
ALTER TABLE patient ADD PRIMARY KEY (id);
CREATE INDEX ON patient (practice_id);
CREATE INDEX ON patient (doctor_id);
CREATE INDEX ON patient (insurance_no);

CREATE TABLE visit AS
SELECT g AS id, p.practice_id, p.id AS patient_id, p.doctor_id, CASE WHEN g % 3 = 0 THEN 1 + g % 40 END AS room_id,
       timestamptz '2024-07-01 00:00+00' + g * interval '5 min' AS starts_at,
       CASE WHEN r < 0.04 + 0.6 * (g / 200000.0::float8) ^ 10 THEN 'booked' ELSE 'seen' END AS state,
       (20 + g % 180)::numeric(8, 2) AS fee, 'V' || lpad(g::text, 7, '0') AS reference, g % 37 = 0 AS cancelled
FROM (SELECT g, random() AS r, 1 + floor(60000 * random())::int AS who FROM generate_series(1, 200000) g) s
JOIN patient p ON p.id = who ORDER BY g;
ALTER TABLE visit ADD PRIMARY KEY (id);
CREATE INDEX ON visit (practice_id);
CREATE INDEX ON visit (patient_id);
CREATE INDEX ON visit (doctor_id);
CREATE INDEX ON visit (starts_at);
CREATE INDEX ON visit (reference) WHERE room_id IS NOT NULL;
CREATE INDEX visit_agenda ON visit (practice_id, starts_at DESC, id DESC) WHERE NOT cancelled;

CREATE TABLE room AS SELECT g AS id, 'Room ' || g AS name, g % 8 = 0 AS closed FROM generate_series(1, 40) g;
ALTER TABLE room ADD PRIMARY KEY (id);

CREATE TABLE drug AS SELECT g AS id, 'drug ' || g AS name, g % 20 = 0 AS controlled FROM generate_series(1, 500) g;
ALTER TABLE drug ADD PRIMARY KEY (id);

CREATE TABLE prescription AS
SELECT row_number() OVER ()::int AS id, practice_id, v.id AS visit_id, 1 + floor(500 * random() ^ 2)::int AS drug_id,
       n * 7 AS days
FROM visit v, generate_series(1, (ARRAY[0, 0, 0, 1, 1, 2, 4])[1 + v.id % 7]) n;
ALTER TABLE prescription ADD PRIMARY KEY (id);
CREATE INDEX ON prescription (visit_id);
CREATE INDEX ON prescription (practice_id);
CREATE INDEX ON prescription (drug_id);

CREATE TABLE cover AS
SELECT practice_id, id AS doctor_id, 1 + (id * 13 + n * 41) % 600 AS deputy_id FROM doctor, generate_series(1, 12) n;
CREATE INDEX ON cover (doctor_id);
CREATE INDEX ON cover (deputy_id);

CREATE TABLE note AS
SELECT id AS visit_id, ('term' || id % 40000 || ' term' || id % 7)::tsvector AS terms FROM visit WHERE id % 10 <> 0;
ALTER TABLE note ADD PRIMARY KEY (visit_id);
CREATE INDEX ON note USING gin (terms);

CREATE TABLE claim AS SELECT id AS visit_id, fee * 0.8 AS paid FROM visit WHERE id % 4 <> 0;
ALTER TABLE claim ADD PRIMARY KEY (visit_id);

-- Rows of a file from an insurer.
CREATE TABLE import_row AS
SELECT g AS line, 500000 + g * 97 AS insurance_no, (g * 311)::text AS visit_no FROM generate_series(1, 40) g;

CREATE TABLE letter AS
SELECT g AS id, g AS patient_id, 1 + g % 40 AS room_id, repeat(md5(g::text), 12000) AS body
FROM generate_series(1, 600) g;
ALTER TABLE letter ADD PRIMARY KEY (id);
CREATE INDEX ON letter (patient_id);

-- A partition for each three days.
CREATE TABLE reading (id int, patient_id int, taken_on date, pulse int) PARTITION BY RANGE (taken_on);
DO $$ BEGIN FOR n IN 0..199 LOOP
  EXECUTE format('CREATE TABLE reading_%s PARTITION OF reading FOR VALUES FROM (%L) TO (%L)',
                 n, date '2024-10-09' + 3 * n, date '2024-10-09' + 3 * (n + 1));
END LOOP; END $$;
INSERT INTO reading SELECT g, 1 + g % 20000, date '2024-10-09' + (g - 1) / 250, 50 + g % 70 FROM generate_series(1, 150000) g;
CREATE INDEX ON reading (taken_on, id);
CREATE INDEX ON reading (patient_id, taken_on);

-- A partition for each year. The index was made partition by partition, before next year's was added.
CREATE TABLE payment (id int, year int, patient_id int, amount int) PARTITION BY LIST (year);
DO $$ BEGIN FOR y IN 2021..2026 LOOP
  EXECUTE format('CREATE TABLE payment_%s PARTITION OF payment FOR VALUES IN (%1$s)', y);
  EXECUTE format('CREATE INDEX ON payment_%s (id)', y);
END LOOP; END $$;
INSERT INTO payment SELECT g, 2021 + g / 25001, 1 + g % 60000, g % 300 FROM generate_series(1, 150000) g;
CREATE TABLE payment_2027 PARTITION OF payment FOR VALUES IN (2027);

-- It is full at ANALYZE, and nearly empty afterwards.
CREATE TABLE reminder WITH (autovacuum_enabled = off) AS SELECT g AS patient_id FROM generate_series(1, 60000) g;

CREATE FUNCTION tariff(fee numeric) RETURNS numeric LANGUAGE plpgsql STABLE
AS $$ BEGIN RETURN fee + (SELECT count(*) FROM drug WHERE id > fee); END $$;
CREATE FUNCTION interacts(one int, other int) RETURNS boolean LANGUAGE plpgsql STABLE COST 5000
AS $$ BEGIN RETURN (SELECT count(*) FROM drug WHERE (id + one) % other = 0) > 3; END $$;
CREATE FUNCTION cohort() RETURNS int[] LANGUAGE sql IMMUTABLE AS 'SELECT ARRAY(SELECT generate_series(1, 60000, 4))';

-- Layers of a reporting tool: each adds one figure to the patient of the layer below.
CREATE VIEW chart_0 AS SELECT id, 0::numeric AS figure FROM patient;
CREATE VIEW history_0 AS SELECT id AS patient_id, born_on::timestamptz AS since FROM patient;
DO $$ BEGIN FOR n IN 1..12 LOOP
  EXECUTE format('CREATE VIEW chart_%s AS SELECT c.id, c.figure + coalesce(sum(v.fee), 0) AS figure FROM chart_%s c'
                 ' LEFT JOIN visit v ON v.patient_id = c.id AND v.id %% 12 = %2$s GROUP BY c.id, c.figure', n, n - 1);
  EXECUTE format('CREATE VIEW history_%s AS SELECT patient_id, min(v.starts_at) AS since FROM history_%s h'
                 ' JOIN visit v USING (patient_id) WHERE v.starts_at >= h.since GROUP BY patient_id', n, n - 1);
END LOOP; END $$;

CREATE MATERIALIZED VIEW doctor_load AS SELECT doctor_id, state, count(*) AS visits FROM visit GROUP BY 1, 2;
CREATE UNIQUE INDEX ON doctor_load (doctor_id, state);
CREATE MATERIALIZED VIEW directory AS SELECT name, specialty, takes_referrals FROM doctor;
CREATE UNIQUE INDEX ON directory (name);

-- The foreign server is this same database.
CREATE EXTENSION postgres_fdw;
DO $$ BEGIN
  EXECUTE format('CREATE SERVER archive FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, port %L, dbname %L)',
                 current_setting('unix_socket_directories'), current_setting('port'), current_database());
END $$;
CREATE USER MAPPING FOR CURRENT_USER SERVER archive;
CREATE FOREIGN TABLE old_visit (id int, patient_id int, doctor_id int, starts_at timestamptz, fee numeric)
SERVER archive OPTIONS (table_name 'visit');
CREATE FOREIGN TABLE old_claim (visit_id int, paid numeric) SERVER archive OPTIONS (table_name 'claim');
CREATE VIEW old_spending AS SELECT patient_id, count(*) AS visits, sum(fee) AS fees FROM old_visit GROUP BY patient_id;
-- A kept data directory gets another socket in each run.
CREATE PROCEDURE find_archive() LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE format('ALTER SERVER archive OPTIONS (SET host %L)', current_setting('unix_socket_directories'));
END $$;

CREATE ROLE receptionist;
GRANT SELECT ON ALL TABLES IN SCHEMA public TO receptionist;
DO $$ DECLARE name text; BEGIN FOREACH name IN ARRAY '{doctor,patient,visit,prescription,cover}'::text[] LOOP
  EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
  EXECUTE format($p$CREATE POLICY own ON %I USING (practice_id = current_setting('clinic.practice')::int)$p$, name);
END LOOP; END $$;

VACUUM ANALYZE;
ANALYZE old_visit, old_claim;
DELETE FROM reminder WHERE patient_id > 4;
CREATE MATERIALIZED VIEW daily_pulse AS SELECT taken_on, count(*), sum(pulse) FROM reading GROUP BY taken_on;
SELECT optimizer.enable_view('daily_pulse');
