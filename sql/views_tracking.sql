\i sql/include/setup.sql
\i sql/include/views.sql
CREATE FUNCTION rate() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2';
CREATE FUNCTION fare(riders int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN riders * test.rate(); END';
CREATE VIEW weekdays AS SELECT * FROM trips WHERE day < 5;
CREATE MATERIALIZED VIEW fares AS SELECT port_id, sum(fare(riders)) FROM weekdays GROUP BY port_id;
SELECT enable('fares');
\set fares 'SELECT sum(fare(riders)) FROM weekdays'
PREPARE fares AS :fares;
EXECUTE fares;

-- What changes no row leaves it fresh.
CREATE INDEX ON trips (day);
VACUUM ANALYZE trips;
ALTER TABLE trips ADD COLUMN note text;
ALTER TABLE trips RENAME TO voyages;
ALTER TABLE voyages RENAME TO trips;
SELECT source(:'fares');

-- A function that its function calls, and a view that it reads.
CREATE OR REPLACE FUNCTION rate() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 3';
SELECT source(:'fares');
EXECUTE fares;
REFRESH MATERIALIZED VIEW fares;
CREATE OR REPLACE VIEW weekdays AS SELECT port_id, day, riders FROM trips WHERE day < 4;
EXECUTE fares;
REFRESH MATERIALIZED VIEW fares;
SELECT source(:'fares');
EXECUTE fares;

REFRESH MATERIALIZED VIEW fares WITH NO DATA;
SELECT source(:'fares');
EXECUTE fares;
DROP MATERIALIZED VIEW fares;

-- A child that is made later is tracked from then on.
CREATE MATERIALIZED VIEW totals AS :total;
SELECT enable('totals');
CREATE TABLE night_trips () INHERITS (trips);
TABLE tracked;
REFRESH MATERIALIZED VIEW totals;
SELECT source(:'total');
INSERT INTO night_trips VALUES (1, 1, 100);
:total;
ALTER TABLE night_trips NO INHERIT trips;
TABLE tracked;

-- A view of a child sees the writes through its parent.
ALTER TABLE night_trips INHERIT trips;
CREATE MATERIALIZED VIEW nights AS SELECT sum(riders) FROM night_trips;
SELECT enable('nights');
UPDATE trips SET riders = 200 WHERE riders = 100;
SELECT fresh FROM optimizer.views WHERE view = 'nights'::regclass;
DROP TABLE night_trips CASCADE;

-- A foreign key's action, and MERGE.
ALTER TABLE trips ADD FOREIGN KEY (port_id) REFERENCES ports ON DELETE CASCADE;
REFRESH MATERIALIZED VIEW totals;
DELETE FROM ports WHERE id = 3;
:total;
REFRESH MATERIALIZED VIEW totals;
MERGE INTO trips USING ports ON id = port_id AND day = 0 WHEN MATCHED THEN DELETE;
:total;

-- A refresh in the middle of a statement does not see its later rows.
CREATE FUNCTION refresh_totals() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN REFRESH MATERIALIZED VIEW totals; RETURN NEW; END';
CREATE TRIGGER early BEFORE INSERT ON trips FOR EACH ROW EXECUTE FUNCTION refresh_totals();
INSERT INTO trips VALUES (1, 1, 1000);
SELECT source(:'total');
:total;
DROP TRIGGER early ON trips;

-- Without its trigger a view stays stale, until it is enabled again.
DROP TRIGGER optimizer_track_change ON trips;
REFRESH MATERIALIZED VIEW totals;
SELECT source(:'total');
SELECT enable('totals');
SELECT source(:'total');

-- Nor does emptying the log make it look fresh.
INSERT INTO trips VALUES (1, 1, 1000);
TRUNCATE optimizer.table_changes;
:total;

-- The check visits every partition. A query that reads little of such a table does not make it.
CREATE TABLE tolls (day int, fee int) PARTITION BY RANGE (day);
DO $$ BEGIN
  FOR i IN 0..19 LOOP EXECUTE format('CREATE TABLE tolls_%s PARTITION OF tolls FOR VALUES FROM (%1$s) TO (%1$s + 1)', i); END LOOP;
END $$;
INSERT INTO tolls SELECT g % 20, g FROM generate_series(1, 20000) g;
ANALYZE tolls;
CREATE MATERIALIZED VIEW daily AS SELECT day, sum(fee) FROM tolls GROUP BY day;
SELECT enable('daily');
SELECT reason FROM optimizer.explain_views('SELECT sum(fee) FROM tolls WHERE day = 7') WHERE view = 'daily'::regclass;
SELECT source('SELECT sum(fee) FROM tolls');
