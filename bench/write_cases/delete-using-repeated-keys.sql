-- about: DELETE ... USING a table that nothing reads, and whose keys repeat, runs as a semi join.
-- setup
CREATE TABLE forecasts (edition int NOT NULL, region int NOT NULL, line int NOT NULL, amount int NOT NULL);
CREATE TABLE forecasts_incoming (LIKE forecasts);
INSERT INTO forecasts SELECT g / 4000, g / 1000 % 4, g % 1000, g % 997 FROM generate_series(0, 119999) g;
INSERT INTO forecasts_incoming SELECT 7, g / 1000, g % 1000, g % 991 FROM generate_series(0, 1999) g;
CREATE INDEX ON forecasts (edition, region);
ANALYZE forecasts, forecasts_incoming;
-- query
DELETE FROM forecasts f USING forecasts_incoming i WHERE i.edition = f.edition AND i.region = f.region
RETURNING f.region, f.line;
-- reference
DELETE FROM forecasts f WHERE (f.edition, f.region) IN (SELECT edition, region FROM forecasts_incoming)
RETURNING f.region, f.line;
