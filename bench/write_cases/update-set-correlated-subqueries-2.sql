-- about: (a, b) = (SELECT ...) with aggregates scans its table once, where no index has the correlated column.
-- setup
CREATE TABLE hives (id int PRIMARY KEY, apiary int NOT NULL, inspections int, heaviest int);
CREATE TABLE weighings (hive_id int NOT NULL, grams int NOT NULL);
INSERT INTO hives SELECT g, g % 4 FROM generate_series(1, 2000) g;
INSERT INTO weighings SELECT 1 + g % 1900, 20000 + g * 37 % 9001 FROM generate_series(1, 40000) g;
ANALYZE hives, weighings;
-- query
UPDATE hives h SET (inspections, heaviest) = (SELECT count(*), max(w.grams) FROM weighings w WHERE w.hive_id = h.id)
WHERE h.apiary = 1
RETURNING h.id, h.inspections, h.heaviest;
-- reference
UPDATE hives h SET inspections = coalesce(w.n, 0), heaviest = w.most
FROM hives same LEFT JOIN (SELECT hive_id, count(*) AS n, max(grams) AS most FROM weighings GROUP BY hive_id) w ON w.hive_id = same.id
WHERE same.id = h.id AND h.apiary = 1
RETURNING h.id, h.inspections, h.heaviest;
