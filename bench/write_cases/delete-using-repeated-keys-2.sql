-- about: UPDATE ... FROM a filtered table whose keys repeat, with a constant in SET, runs as a semi join.
-- setup
CREATE TABLE meter_days (day date NOT NULL, meter int NOT NULL, watt_hours int NOT NULL, is_stale boolean NOT NULL);
CREATE TABLE corrections (day date NOT NULL, meter int NOT NULL, approved boolean NOT NULL);
INSERT INTO meter_days SELECT date '2025-01-01' + g / 800, g % 800, g % 4001, false FROM generate_series(0, 159999) g;
INSERT INTO corrections SELECT date '2025-02-10' + g % 3, g % 800, g % 10 <> 0 FROM generate_series(1, 3000) g;
CREATE INDEX ON meter_days (day);
ANALYZE meter_days, corrections;
-- query
UPDATE meter_days m SET is_stale = true FROM corrections c WHERE c.approved AND m.day = c.day
RETURNING m.day, m.meter;
-- reference
UPDATE meter_days m SET is_stale = true WHERE m.day IN (SELECT day FROM corrections WHERE approved)
RETURNING m.day, m.meter;
