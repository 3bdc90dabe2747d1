-- about: Children with further columns, other orders and two parents, whose rows share keys and addresses.
-- setup
CREATE TABLE tool (id int PRIMARY KEY, gone int, wear int, name text);
ALTER TABLE tool DROP COLUMN gone;
CREATE TABLE powered (watts int);
CREATE TABLE drill (bit text) INHERITS (powered, tool);
CREATE TABLE saw (name text, teeth int, wear int CHECK (wear >= 50), id int NOT NULL);
ALTER TABLE saw INHERIT tool;
CREATE TABLE jigsaw (blade text) INHERITS (saw);
CREATE TABLE repair (tool_id int, cost int);
INSERT INTO tool SELECT g, g, 'tool' || g FROM generate_series(1, 5) g;
INSERT INTO drill SELECT g * 100, g, g * 2, 'drill' || g, 'bit' FROM generate_series(3, 7) g;
INSERT INTO saw SELECT 'saw' || g, 24, 50 + g, g FROM generate_series(5, 9) g;
INSERT INTO jigsaw VALUES ('jigsaw', 12, 70, 1, 'fine');
INSERT INTO repair VALUES (1, 10), (5, 20), (5, 20), (9, 30);
ANALYZE tool, drill, saw, jigsaw, repair;
-- writes
UPDATE tool SET wear = wear + id RETURNING tableoid::regclass, *;
UPDATE ONLY tool SET wear = 0;
UPDATE tool t SET name = t::text WHERE wear < 50 RETURNING t;
UPDATE tool SET wear = 0 WHERE id = 9;
UPDATE powered SET watts = watts + 1 RETURNING *;
UPDATE saw SET teeth = wear RETURNING saw;
UPDATE tool t SET wear = wear + r.cost FROM repair r WHERE r.tool_id = t.id RETURNING t.name, r.cost;
UPDATE tool t SET (wear, name) = (SELECT 50 + count(*), t.name || '!' FROM repair WHERE tool_id = t.id);
UPDATE repair r SET cost = t.wear FROM tool t WHERE t.id = r.tool_id AND t.name LIKE 'saw%' RETURNING t;
DELETE FROM tool t USING ONLY tool o WHERE o.id = t.id AND t.tableoid <> o.tableoid RETURNING t.name;
-- The parent's key does not bind its children.
DELETE FROM tool WHERE id IN (SELECT id FROM tool ORDER BY wear DESC LIMIT 1) RETURNING name;
DELETE FROM tool WHERE id IN (SELECT id FROM ONLY tool ORDER BY id DESC LIMIT 1) RETURNING name;
DELETE FROM tool WHERE id IN (SELECT tool_id FROM repair) OR wear IN (SELECT cost / 5 FROM repair);
MERGE INTO tool t USING (VALUES (5), (20)) v (id) ON v.id = t.id
WHEN MATCHED THEN UPDATE SET wear = wear + 1 WHEN NOT MATCHED THEN INSERT VALUES (v.id, 0, 'new');
MERGE INTO ONLY tool t USING (VALUES (5), (7)) v (id) ON v.id = t.id WHEN MATCHED THEN DELETE;
SELECT t, tableoid::regclass FROM tool t WHERE id = 5 FOR UPDATE;
SELECT name FROM ONLY tool WHERE id = 5 FOR KEY SHARE;
SELECT t.name FROM tool t JOIN repair r ON r.tool_id = t.id FOR UPDATE OF r;
