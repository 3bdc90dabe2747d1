-- about: Aggregates over an outer join count what unmatched rows add through constants, IS NULL or COALESCE.
-- setup
CREATE TABLE kennels (id int PRIMARY KEY, town int NOT NULL, runs int);
CREATE TABLE stays (kennel_id int, nights int);
INSERT INTO kennels SELECT g, g % 4, nullif(g % 5, 0) FROM generate_series(1, 80) g;
INSERT INTO stays SELECT nullif(g % 50 * 2, 0), nullif(g % 9, 0) FROM generate_series(1, 40000) g;
ANALYZE kennels, stays;
-- query
SELECT 1, k.town, count(*) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 100 GROUP BY 2
UNION ALL SELECT 2, k.town, sum(2) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 200 GROUP BY 2
UNION ALL SELECT 3, k.town, sum((s.kennel_id IS NULL)::int) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 300 GROUP BY 2
UNION ALL SELECT 4, k.town, sum(coalesce(s.nights, 100)) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 400 GROUP BY 2
UNION ALL SELECT 5, k.town, count(*) FILTER (WHERE s.nights IS NULL) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 500 GROUP BY 2
UNION ALL SELECT 6, k.town, count(s.nights) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 600 GROUP BY 2
UNION ALL SELECT 7, k.town, sum(CASE WHEN s.nights > 4 THEN 1 ELSE -1 END) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 700 GROUP BY 2
UNION ALL SELECT 8, k.town, sum(k.runs) FROM kennels k LEFT JOIN stays s ON s.kennel_id = k.id AND s.kennel_id <> 800 GROUP BY 2
UNION ALL SELECT 9, k.town, count(s.nights) FROM kennels k FULL JOIN stays s ON s.kennel_id = k.id GROUP BY 2
UNION ALL SELECT 10, k.town, count(*) FROM kennels k LEFT JOIN (SELECT * FROM stays WHERE nights > 50) s ON true GROUP BY 2
ORDER BY 1, 2;
