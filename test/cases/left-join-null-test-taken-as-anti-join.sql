-- about: A NULL test above a left join also keeps the matched rows that are NULL there.
-- setup
CREATE TABLE lockers (id int PRIMARY KEY, code int);
CREATE TABLE fobs (locker_id int, code int, issued int NOT NULL);
INSERT INTO lockers SELECT g, nullif(g % 6, 0) FROM generate_series(1, 500) g;
INSERT INTO fobs SELECT nullif(g % 350, 0), nullif(g % 4, 0), g FROM generate_series(1, 600) g;
ANALYZE lockers, fobs;
-- query
SELECT 1, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON f.locker_id = l.id WHERE f.code IS NULL
UNION ALL SELECT 2, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON f.locker_id = l.id WHERE l.code IS NOT DISTINCT FROM f.code
UNION ALL SELECT 3, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON coalesce(f.locker_id, 400) = l.id WHERE f.locker_id IS NULL
UNION ALL SELECT 4, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON f.locker_id = l.id AND f.code IS NOT DISTINCT FROM l.code WHERE f.code IS NULL
UNION ALL SELECT 5, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON f.locker_id = l.id WHERE nullif(f.issued % 3, 0) IS NULL
UNION ALL SELECT 6, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON f.locker_id = l.id AND (f.code = l.code OR f.issued < 90) WHERE f.code IS NULL
UNION ALL SELECT 7, count(*), sum(l.id) FROM lockers l LEFT JOIN fobs f ON f.locker_id = l.id WHERE NOT (f IS NOT NULL)
UNION ALL SELECT 8, count(*), sum(l.id) FROM lockers l
  LEFT JOIN (lockers k LEFT JOIN fobs f ON f.locker_id = k.id) ON k.id = l.id + 100 WHERE f.issued IS NULL
ORDER BY 1;
