-- about: One subquery that fills several columns runs once for a row, and gives NULLs when it has no row.
-- setup
CREATE TYPE span AS (low int, high int);
CREATE TABLE sensor (id int PRIMARY KEY, low int, high bigint, label varchar(4), seen span, last int[]);
CREATE TABLE reading (sensor_id int, at int, value int);
CREATE SEQUENCE draws;
INSERT INTO sensor SELECT g, -1, -1, 'old' FROM generate_series(1, 8) g;
INSERT INTO reading SELECT 1 + g % 5, g, g * 7 % 13 FROM generate_series(1, 30) g;
ANALYZE sensor, reading;
-- writes
UPDATE sensor SET (low, high) = (high, id), (label) = ROW('new');
UPDATE sensor s SET (low, high) = (SELECT min(value), count(*) FROM reading WHERE sensor_id = s.id) RETURNING *;
UPDATE sensor s SET (high, low) = (SELECT at, value FROM reading WHERE sensor_id = s.id ORDER BY at DESC LIMIT 1);
UPDATE sensor s SET (low, label) = (SELECT 1, 'one' FROM reading WHERE at = s.id * 6);
UPDATE sensor s SET (low, high) = (SELECT at, value FROM reading WHERE sensor_id = s.id);
UPDATE sensor s SET (low, high) = (SELECT at, value FROM reading WHERE sensor_id = s.id) WHERE id > 5;
UPDATE sensor SET (low, high) = (SELECT min(at), max(at) FROM reading);
UPDATE sensor SET (low, high) = (SELECT at, value FROM reading WHERE false);
UPDATE sensor s SET (low, high) = (SELECT s.high + 1, s.low - 1);
UPDATE sensor s SET (low, label) = (SELECT id, 'far too long');
UPDATE sensor s SET (seen.high, last[2], seen.low) = (SELECT max(value), max(at), min(value) FROM reading WHERE sensor_id = s.id);
UPDATE sensor s SET (low, label) = (SELECT min(at), max(value) FROM reading WHERE sensor_id = s.id),
  (high, last) = (SELECT sum(value), array_agg(at ORDER BY at) FROM reading WHERE sensor_id = s.id + 1);
UPDATE sensor s SET (low, high) = (SELECT r.value + s.id, count(*) FROM reading WHERE value = r.value)
FROM reading r WHERE r.at = s.id;
UPDATE sensor s SET (low, high) = (SELECT n, n FROM (SELECT nextval('draws') + s.id AS n) d) WHERE id = 3
RETURNING low, high, currval('draws');
INSERT INTO sensor (id) VALUES (2), (20) ON CONFLICT (id)
DO UPDATE SET (low, high) = (SELECT min(at), sensor.low FROM reading WHERE sensor_id = excluded.id) RETURNING *;
MERGE INTO sensor s USING (VALUES (1), (7)) v (id) ON v.id = s.id
WHEN MATCHED THEN UPDATE SET (low, high) = (SELECT min(at), max(at) FROM reading WHERE sensor_id = v.id);
