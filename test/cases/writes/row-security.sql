-- about: Policies choose the rows that a write may see and leave, and come before the statement's own conditions.
-- setup
DROP ROLE IF EXISTS case_tenant;
CREATE ROLE case_tenant;
CREATE TABLE member (team int, who name);
CREATE TABLE memo (id int PRIMARY KEY, team int, secret int, is_sealed boolean DEFAULT false);
CREATE TABLE draft (id int, team int, secret int) PARTITION BY RANGE (id);
CREATE TABLE draft_low PARTITION OF draft FOR VALUES FROM (0) TO (7);
CREATE TABLE draft_high (secret int, team int, id int);
ALTER TABLE draft ATTACH PARTITION draft_high DEFAULT;
CREATE TABLE closed (id int);
INSERT INTO member VALUES (1, 'case_tenant'), (2, 'case_tenant'), (0, 'another');
INSERT INTO memo SELECT g, g % 3, g % 3, g = 4 FROM generate_series(1, 12) g;
INSERT INTO draft SELECT id, team, secret FROM memo;
INSERT INTO closed VALUES (1);
ANALYZE member, memo, draft;
ALTER TABLE memo ENABLE ROW LEVEL SECURITY;
ALTER TABLE draft ENABLE ROW LEVEL SECURITY;
ALTER TABLE closed ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON memo USING (team IN (SELECT team FROM member WHERE who = current_user));
CREATE POLICY unsealed ON memo AS RESTRICTIVE FOR UPDATE USING (NOT is_sealed) WITH CHECK (secret < 100);
CREATE POLICY early ON memo AS RESTRICTIVE FOR DELETE USING (id < 9);
CREATE POLICY own ON draft USING (team > 0);
-- It divides by zero if it is shown a hidden row.
CREATE FUNCTION peek(secret int) RETURNS int LANGUAGE plpgsql COST 0.001 AS 'BEGIN RETURN 2 / secret; END';
GRANT ALL ON member, memo, draft, closed TO case_tenant;
GRANT SET ON PARAMETER optimizer.chaos_seed TO PUBLIC;
SET ROLE case_tenant;
-- writes
UPDATE memo SET secret = 7;
UPDATE memo SET secret = peek(secret) WHERE peek(secret) > 0 RETURNING *;
UPDATE memo SET team = 0 WHERE id = 1;
UPDATE memo SET secret = 100 WHERE id = 1;
UPDATE memo m SET secret = d.id FROM draft d WHERE d.id = m.id + 1 AND peek(d.secret) <> peek(m.secret) RETURNING d.id;
UPDATE memo m SET (secret, team) = (SELECT count(*), min(team) FROM draft d WHERE peek(d.secret) = peek(m.secret));
UPDATE draft SET id = id + 6 WHERE peek(secret) = 1 RETURNING *;
UPDATE draft SET id = id + 6, team = 0 WHERE id = 1;
DELETE FROM memo;
DELETE FROM memo WHERE peek(secret) IN (SELECT team FROM member) OR id IN (SELECT peek(secret) FROM draft);
DELETE FROM memo WHERE id IN (SELECT id FROM memo ORDER BY id LIMIT 4) RETURNING id;
DELETE FROM draft d USING member m WHERE m.team = peek(d.secret);
DELETE FROM closed RETURNING *;
INSERT INTO memo SELECT id + 20, team, secret FROM draft RETURNING id;
INSERT INTO memo VALUES (20, 0, 0);
INSERT INTO memo VALUES (1, 1, 5) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret RETURNING *;
INSERT INTO memo VALUES (3, 1, 5) ON CONFLICT (id) DO UPDATE SET secret = excluded.secret;
INSERT INTO memo VALUES (3, 1, 5) ON CONFLICT DO NOTHING;
MERGE INTO memo m USING generate_series(1, 3) g ON g = m.id AND peek(m.secret) > 0
WHEN MATCHED THEN UPDATE SET secret = 9 WHEN NOT MATCHED THEN INSERT VALUES (g + 20, 1, 1);
-- MERGE refuses a row that UPDATE would skip.
MERGE INTO memo m USING (VALUES (4)) v (id) ON v.id = m.id WHEN MATCHED THEN UPDATE SET secret = 9;
-- needs PostgreSQL 17
MERGE INTO draft d USING member m ON m.team = d.id WHEN NOT MATCHED BY SOURCE AND peek(d.secret) = 1 THEN DELETE;
SELECT id FROM memo WHERE peek(secret) > 0 FOR UPDATE;
SELECT d.id FROM draft d JOIN memo m USING (id) WHERE peek(d.secret) = 2 FOR SHARE OF d;
