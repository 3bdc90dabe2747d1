-- about: The latest readings of a retired station are sought backwards in time, through a join that names the station.
-- setup
CREATE TABLE stations (id int PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE readings (station_id int NOT NULL, taken_on timestamptz NOT NULL, level int NOT NULL);
INSERT INTO stations SELECT g, 'station ' || g FROM generate_series(0, 119) g;
INSERT INTO readings SELECT g / 6000, timestamptz '2023-01-01 00:00+00' + g * interval '1 minute', g % 311 FROM generate_series(0, 719999) g;
CREATE INDEX ON readings (station_id);
CREATE INDEX ON readings (taken_on);
ANALYZE stations, readings;
-- query
SELECT r.level FROM readings r JOIN stations s ON s.id = r.station_id
WHERE s.name IN ('station 1', 'station 2') ORDER BY r.taken_on DESC LIMIT 3;
-- reference
SELECT level FROM (SELECT r.* FROM readings r JOIN stations s ON s.id = r.station_id
                   WHERE s.name IN ('station 1', 'station 2') OFFSET 0) matching ORDER BY taken_on DESC LIMIT 3;
