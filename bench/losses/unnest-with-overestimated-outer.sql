-- about: A correlated aggregate stays cheap when its outer table had 100,000 rows at ANALYZE and has 3 now.
-- setup
CREATE TABLE lines (ord int, price numeric);
INSERT INTO lines SELECT i / 3, i % 100 FROM generate_series(1, 600000) i;
CREATE INDEX ON lines (ord);
CREATE TABLE queue (id int) WITH (autovacuum_enabled = off);
INSERT INTO queue SELECT generate_series(1, 100000);
VACUUM ANALYZE;
DELETE FROM queue WHERE id > 3;
-- connection
SET jit = off;
-- query
SELECT id, (SELECT sum(price) FROM lines WHERE ord = q.id) FROM queue q;
