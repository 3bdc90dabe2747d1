-- about: RETURNING reads a row's old and new versions, either of which may be absent.
-- setup
CREATE TABLE tank (id int PRIMARY KEY, level int NOT NULL);
CREATE TABLE fill (id int PRIMARY KEY, litres int);
INSERT INTO tank VALUES (1, 10), (2, 20), (3, 30);
INSERT INTO fill VALUES (2, 5), (3, 0), (4, 15);
ANALYZE tank, fill;
-- writes
-- needs PostgreSQL 18
UPDATE tank t SET level = level + litres FROM fill f WHERE f.id = t.id RETURNING old.level, new.level, level, litres;
-- needs PostgreSQL 18
UPDATE tank SET level = 0 RETURNING WITH (OLD AS was, NEW AS now) was, now, was.ctid, was.level = now.level;
-- needs PostgreSQL 18
DELETE FROM tank RETURNING old.*, new.*, new.level IS NULL, new.id = new.id, new.tableoid;
-- needs PostgreSQL 18
INSERT INTO tank VALUES (9, 9) RETURNING old, old.id IS NOT NULL, coalesce(old.level, -1), new;
-- needs PostgreSQL 18
INSERT INTO tank TABLE fill ON CONFLICT (id) DO UPDATE SET level = excluded.level RETURNING old.level, new.level;
-- needs PostgreSQL 18
UPDATE tank SET level = level - 12 RETURNING (SELECT count(*) FROM fill WHERE litres BETWEEN new.level AND old.level),
  (SELECT old), EXISTS (SELECT FROM fill WHERE litres > new.level);
-- needs PostgreSQL 18
MERGE INTO tank t USING fill f ON f.id = t.id WHEN MATCHED AND litres = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET level = litres WHEN NOT MATCHED THEN INSERT VALUES (f.*) RETURNING merge_action(), old, new, t, f;
-- needs PostgreSQL 18
WITH drained AS (DELETE FROM tank RETURNING old.level AS was, new.level AS now)
SELECT count(was), count(now) FROM drained WHERE now IS NULL;
