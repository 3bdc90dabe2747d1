-- about: Each reader of a shared CTE gets its rows, whatever the other readers filter.
-- setup
CREATE TABLE gauges (id int PRIMARY KEY, river int, level int);
CREATE TABLE marks (river int PRIMARY KEY, flood int NOT NULL);
INSERT INTO gauges SELECT g, nullif(g % 60, 0), nullif(g * 37 % 101, 0) FROM generate_series(1, 9000) g;
INSERT INTO marks VALUES (3, 50), (8, 20), (70, 10);
CREATE INDEX ON gauges (river);
ANALYZE gauges, marks;
-- query
WITH seen AS (SELECT river, level, count(*) AS n, min(id) AS first_id FROM gauges GROUP BY 1, 2)
SELECT 1, count(*), sum(hi.n * lo.first_id) FROM marks m, seen hi, seen lo
WHERE hi.river = m.river AND lo.river = m.river + 1 AND hi.level > m.flood AND lo.level < m.flood AND hi.river < 9 AND lo.river < 10
UNION ALL SELECT 2, count(*), sum(b.first_id) FROM seen a LEFT JOIN seen b ON b.river = 25 AND b.level = a.level + 1 AND a.level < 9 WHERE a.river = 24
UNION ALL SELECT 3, count(*), sum(first_id) FROM seen WHERE river IS NULL AND level > 90
UNION ALL SELECT 4, count(*), sum(n) FROM seen s WHERE river = 39 AND NOT EXISTS (SELECT 1 FROM seen o WHERE o.river = 41 AND o.level = s.level + 30)
UNION ALL SELECT 5, count(*), sum(first_id) FROM (SELECT * FROM seen WHERE river = 12 OR level IS NULL ORDER BY level DESC, river LIMIT 70) t WHERE river > 11
ORDER BY 1;
