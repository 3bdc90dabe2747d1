-- about: A write in WITH runs once and to its end, whoever reads it, and the rest of the statement does not see its changes.
-- setup
CREATE TABLE inbox (id int PRIMARY KEY, sender int, size int);
CREATE TABLE archive (LIKE inbox INCLUDING ALL);
CREATE TABLE quota (sender int PRIMARY KEY, used int);
INSERT INTO inbox SELECT g, g % 4, g * 5 FROM generate_series(1, 12) g;
INSERT INTO quota VALUES (0, 0), (1, 0), (7, 0);
ANALYZE inbox, quota;
-- writes
WITH gone AS (DELETE FROM inbox WHERE size > 30 RETURNING *) INSERT INTO archive TABLE gone RETURNING id;
WITH gone AS (DELETE FROM inbox WHERE size > 30) SELECT count(*) FROM inbox;
WITH gone AS (DELETE FROM inbox RETURNING *) SELECT 1;
WITH gone AS (DELETE FROM inbox RETURNING *) SELECT id FROM gone WHERE id = 3;
WITH gone AS NOT MATERIALIZED (DELETE FROM inbox RETURNING *) SELECT id FROM gone LIMIT 0;
WITH gone AS (DELETE FROM inbox RETURNING *) SELECT id FROM gone WHERE false;
WITH gone AS (DELETE FROM inbox RETURNING *) SELECT EXISTS (TABLE gone);
WITH gone AS (DELETE FROM inbox RETURNING *) SELECT q.used FROM quota q LEFT JOIN (SELECT DISTINCT sender FROM gone) g USING (sender);
WITH gone AS (DELETE FROM inbox RETURNING *), unread AS (SELECT * FROM gone) SELECT 1;
WITH gone AS (DELETE FROM inbox RETURNING 1 / (id - 3) AS share, id) SELECT id FROM gone;
WITH grown AS (UPDATE inbox SET size = size + 1 RETURNING *)
SELECT a.id, a.size, b.size, i.size FROM grown a JOIN grown b ON b.id = a.id + 1 JOIN inbox i ON i.id = a.id;
WITH grown AS (UPDATE inbox SET size = size + 1 RETURNING *)
SELECT sender, (SELECT sum(size) FROM grown g WHERE g.sender = q.sender) FROM quota q;
-- What RETURNING gives need not have the table's old keys and conditions.
WITH moved AS (UPDATE inbox SET sender = 9 WHERE sender = 1 RETURNING sender) SELECT DISTINCT sender FROM moved WHERE sender <> 1;
WITH gone AS (DELETE FROM inbox WHERE sender < 2 RETURNING *), kept AS (INSERT INTO archive TABLE gone RETURNING sender, size)
UPDATE quota q SET used = k.total FROM (SELECT sender, sum(size) AS total FROM kept GROUP BY 1) k WHERE k.sender = q.sender;
WITH changed AS (UPDATE quota SET used = 1 WHERE sender < 2 RETURNING sender)
INSERT INTO quota SELECT DISTINCT sender, 2 FROM inbox WHERE sender NOT IN (TABLE changed);
WITH one AS (INSERT INTO archive VALUES (1) RETURNING id), two AS (INSERT INTO archive VALUES (2) RETURNING id)
TABLE one UNION ALL TABLE two UNION ALL SELECT id FROM archive;
-- The main statement goes first, and an unread one then skips the rows that it changed.
WITH late AS (UPDATE quota SET used = 1) UPDATE quota SET used = 2 WHERE sender = 1;
WITH gone AS (DELETE FROM inbox WHERE id < 6 RETURNING *)
UPDATE quota q SET used = 1 RETURNING sender, (SELECT sum(size) FROM gone g WHERE g.sender = q.sender), (SELECT count(*) FROM gone);
WITH gone AS (DELETE FROM inbox WHERE id < 6 RETURNING *)
INSERT INTO quota VALUES (1, 0), (2, 0) ON CONFLICT (sender)
DO UPDATE SET used = (SELECT sum(size) FROM gone g WHERE g.sender = excluded.sender) WHERE quota.sender IN (SELECT sender FROM gone);
WITH totals AS (SELECT sender, sum(size) AS total FROM inbox GROUP BY 1)
INSERT INTO quota VALUES (1, 0) ON CONFLICT (sender) DO UPDATE SET used = (SELECT total FROM totals WHERE sender = quota.sender)
RETURNING used, (SELECT max(total) FROM totals);
WITH RECURSIVE chain (id) AS (SELECT 1 UNION ALL SELECT id * 2 FROM chain WHERE id < 9),
gone AS (DELETE FROM inbox WHERE id IN (TABLE chain) RETURNING size) SELECT sum(size) FROM gone;
WITH gone AS (WITH big AS MATERIALIZED (SELECT id FROM inbox WHERE size > 40) DELETE FROM inbox USING big WHERE big.id = inbox.id RETURNING big.id)
SELECT * FROM gone ORDER BY id;
WITH gone AS (DELETE FROM inbox WHERE id < 4 RETURNING *) MERGE INTO quota q USING gone g ON g.sender = q.sender
WHEN MATCHED THEN UPDATE SET used = g.size WHEN NOT MATCHED THEN INSERT VALUES (g.sender, g.size);
