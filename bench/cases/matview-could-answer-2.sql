-- about: A filtered average over a join reads the base tables, although a fresh materialized view holds its sums and counts.
-- setup
CREATE TABLE meters (id int PRIMARY KEY, district text NOT NULL);
CREATE TABLE readings (meter_id int NOT NULL, month int NOT NULL, kwh numeric NOT NULL);
INSERT INTO meters SELECT g, 'district-' || g % 9 FROM generate_series(0, 999) g;
INSERT INTO readings SELECT g % 1000, g % 37, g % 997 * 0.1 FROM generate_series(1, 500000) g;
CREATE MATERIALIZED VIEW monthly_use AS
SELECT district, month, sum(kwh) AS kwh, count(kwh) AS n FROM readings JOIN meters ON id = meter_id GROUP BY 1, 2;
ANALYZE meters, readings, monthly_use;
-- query
SELECT m.district, avg(r.kwh) FROM meters m, readings r WHERE r.meter_id = m.id AND r.month > 5 GROUP BY 1;
-- reference
SELECT district, sum(kwh) / sum(n) FROM monthly_use WHERE month > 5 GROUP BY 1;
