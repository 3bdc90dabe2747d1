-- about: Where the clocks go forward, two timestamps equal one timestamptz, and their orders differ. No range, key or
-- grouping crosses that equality.
-- setup
CREATE TABLE hours (h timestamp PRIMARY KEY);
INSERT INTO hours SELECT generate_series(timestamp '2024-03-01', '2024-03-20', '1 hour');
CREATE TABLE readings AS
SELECT t AS at, n FROM generate_series(timestamptz '2024-03-08 05:00Z', '2024-03-12 23:00Z', '1 hour') t, generate_series(1, 3) n;
CREATE TABLE gap (local timestamp);
INSERT INTO gap VALUES ('2024-03-10 02:00'), ('2024-03-10 02:30'), ('2024-03-10 03:00'), ('infinity'), ('294276-12-31 23:00'), (NULL);
CREATE TABLE moments (at timestamptz);
INSERT INTO moments VALUES ('2024-03-10 07:00Z'), ('2024-03-10 07:30Z'), ('infinity'), ('294276-12-31 23:00Z'), (NULL);
CREATE TABLE days AS SELECT date '2024-03-08' + i AS day FROM generate_series(0, 5) i UNION ALL VALUES (date '5874897-01-01');
VACUUM ANALYZE;
SET timezone = 'America/New_York';
-- The stock planner's merge join takes the two orders to be one.
SET enable_mergejoin = off;
-- query
SELECT count(*) FROM hours h JOIN readings r ON r.at = h.h WHERE h.h >= '2024-03-10' AND h.h < '2024-03-10 03:00';
SELECT * FROM gap JOIN moments ON local = at WHERE local < '2024-03-10 03:00';
SELECT * FROM gap LEFT JOIN moments ON local = at;
SELECT * FROM moments WHERE NOT EXISTS (SELECT FROM gap WHERE local = at);
SELECT * FROM moments WHERE at IN (SELECT local FROM gap);
SELECT at, (SELECT count(*) FROM gap WHERE local = at) FROM moments;
SELECT * FROM moments WHERE EXISTS (SELECT FROM gap WHERE local < '2025-01-01' AND local > at);
SELECT * FROM moments WHERE EXISTS (SELECT FROM gap WHERE local < '2025-01-01' AND local <> at);
SELECT * FROM moments WHERE at >= ALL (SELECT local FROM gap WHERE local < '2025-01-01');
SELECT day, count(*) FROM days JOIN readings ON day = at GROUP BY 1;
