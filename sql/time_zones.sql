-- Two timestamps equal one timestamptz where the clocks go forward. The stock planner is no oracle here.
\i sql/include/setup.sql

SET timezone = 'America/New_York';
CREATE TABLE gap (local timestamp);
INSERT INTO gap VALUES ('2024-03-10 02:00'), ('2024-03-10 03:00'), ('2024-03-10 04:00');
CREATE TABLE moments AS SELECT timestamptz '2024-03-10 07:00Z' AS at;
ANALYZE gap, moments;

-- Distinct timestamps are no key for this join.
SELECT count(*) FROM moments LEFT JOIN (SELECT DISTINCT local FROM gap) g ON local = at;

-- Both equal the instant, but not each other.
SELECT a.local::time, b.local::time FROM gap a, moments, gap b WHERE a.local = at AND b.local = at ORDER BY 1, 2;

-- Two equalities in one scan. Each timestamp equals only itself, and the instant equals both.
SELECT local::time, (SELECT count(*) FROM gap g WHERE g.local = at AND g.local = o.local) FROM gap o, moments ORDER BY 1;
SELECT local::time FROM gap WHERE local = timestamptz '2024-03-10 07:00Z' AND local = '2024-03-10 03:00';
SELECT count(*) FROM moments WHERE at = timestamp '2024-03-10 02:00' AND at = timestamp '2024-03-10 03:00';
