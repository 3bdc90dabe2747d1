-- about: A locking clause locks the rows that it returns and no others, in subqueries, views, CTEs and sublinks too.
-- setup
CREATE TABLE lane (id int PRIMARY KEY, name text);
CREATE TABLE job (id int PRIMARY KEY, lane_id int NOT NULL REFERENCES lane, rank int, is_done boolean);
INSERT INTO lane VALUES (1, 'fast'), (2, 'slow'), (3, 'bulk'), (4, 'idle');
INSERT INTO job SELECT g, 1 + g % 3, g * 7 % 31, g % 5 = 0 FROM generate_series(1, 30) g;
CREATE INDEX ON job (lane_id, rank) WHERE NOT is_done;
ANALYZE lane, job;
CREATE VIEW waiting AS SELECT j.id, j.rank, l.name FROM job j JOIN lane l ON l.id = j.lane_id WHERE NOT is_done;
CREATE VIEW held AS SELECT * FROM job FOR UPDATE;
-- writes
SELECT FROM job FOR UPDATE;
SELECT ctid, job FROM job WHERE rank < 9 FOR NO KEY UPDATE NOWAIT;
SELECT id FROM job WHERE id < 4 FOR SHARE SKIP LOCKED;
SELECT id FROM job WHERE false FOR KEY SHARE;
SELECT id FROM job ORDER BY rank LIMIT 3 FOR UPDATE;
-- The rows that OFFSET skips are locked too.
SELECT id FROM job ORDER BY rank LIMIT 3 OFFSET 4 FOR UPDATE;
SELECT id FROM job WHERE NOT is_done AND lane_id IN (1, 3) ORDER BY rank LIMIT 4 FOR UPDATE SKIP LOCKED;
SELECT j.id, l.name FROM job j JOIN lane l ON l.id = j.lane_id WHERE rank < 5 FOR UPDATE;
SELECT j.id FROM job j JOIN lane l ON l.id = j.lane_id WHERE rank < 5 FOR UPDATE OF j FOR KEY SHARE OF l;
-- The join adds nothing but the rows to lock.
SELECT j.id FROM job j JOIN lane l ON l.id = j.lane_id WHERE rank = 7 FOR UPDATE OF l;
SELECT a.id FROM job a JOIN job b ON b.id = a.id WHERE a.rank < 5 FOR UPDATE OF b;
SELECT l.id, j.id FROM lane l LEFT JOIN job j ON j.lane_id = l.id AND rank < 3 FOR UPDATE OF l;
SELECT l.id FROM lane l WHERE EXISTS (SELECT FROM job WHERE lane_id = l.id AND rank < 3) FOR UPDATE;
SELECT l.id FROM lane l WHERE id NOT IN (SELECT lane_id FROM job) FOR UPDATE;
SELECT l.id, c.n FROM lane l JOIN (SELECT lane_id, count(*) AS n FROM job GROUP BY 1) c ON c.lane_id = l.id FOR UPDATE OF l;
SELECT j.id, v.x FROM job j, (VALUES (1, 'a'), (1, 'b')) v (id, x), generate_series(1, 2) g WHERE v.id = j.id FOR UPDATE;
SELECT id FROM waiting WHERE rank < 6 FOR UPDATE;
SELECT id FROM held WHERE rank < 6;
SELECT count(*), max(rank) FROM held WHERE lane_id = 2;
SELECT id FROM (SELECT * FROM job FOR UPDATE) s WHERE rank < 6;
SELECT id FROM (SELECT * FROM job ORDER BY rank LIMIT 8 FOR UPDATE) s WHERE lane_id = 1;
SELECT id FROM (SELECT * FROM job ORDER BY rank LIMIT 8) s WHERE lane_id = 1 FOR UPDATE;
SELECT id FROM (SELECT * FROM job FOR UPDATE) s ORDER BY rank LIMIT 2;
WITH taken AS (SELECT * FROM job FOR UPDATE) SELECT id FROM taken WHERE rank < 6;
WITH unread AS (SELECT * FROM job FOR UPDATE) SELECT 1;
WITH free AS (SELECT * FROM job) SELECT l.id FROM lane l JOIN free f ON f.id = l.id FOR UPDATE;
SELECT l.id, h.id FROM lane l, LATERAL (SELECT id FROM job WHERE lane_id = l.id ORDER BY rank LIMIT 2 FOR UPDATE) h;
SELECT l.id, (SELECT id FROM job WHERE lane_id = l.id ORDER BY rank LIMIT 1 FOR UPDATE) FROM lane l WHERE l.id <> 2;
SELECT l.id FROM lane l WHERE EXISTS (SELECT FROM job WHERE id = l.id * 9 FOR SHARE);
SELECT * FROM (SELECT id FROM job WHERE rank < 3 FOR UPDATE) a UNION ALL SELECT * FROM (SELECT id FROM lane WHERE id = 4 FOR SHARE) b;
UPDATE job SET is_done = true WHERE id = (SELECT id FROM job WHERE NOT is_done ORDER BY rank LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id;
WITH next AS (SELECT id FROM job WHERE NOT is_done AND lane_id = ANY ('{1,2}') ORDER BY rank LIMIT 5 FOR UPDATE SKIP LOCKED)
UPDATE job j SET is_done = true FROM next WHERE next.id = j.id RETURNING j.id;
DELETE FROM job WHERE id IN (SELECT id FROM job ORDER BY rank LIMIT 4 FOR UPDATE SKIP LOCKED) RETURNING id;
INSERT INTO lane SELECT id + 10, 'copy' FROM job WHERE rank < 4 FOR SHARE;
