-- about: A write needs rights on the columns that it names, also where a rewrite removes them, and on no others.
-- setup
DROP ROLE IF EXISTS case_clerk;
CREATE ROLE case_clerk;
CREATE TABLE staff (id int PRIMARY KEY, desk int, pay int);
CREATE TABLE desk (id int PRIMARY KEY, floor int);
CREATE TABLE vault (id int PRIMARY KEY);
CREATE TABLE shift (id int, hours int) PARTITION BY RANGE (id);
CREATE TABLE shift_all (hours int, id int);
ALTER TABLE shift ATTACH PARTITION shift_all DEFAULT;
INSERT INTO staff SELECT g, g % 3, g * 100 FROM generate_series(1, 6) g;
INSERT INTO desk VALUES (1, 1), (2, 5);
INSERT INTO shift VALUES (1, 8), (2, 6);
CREATE VIEW payroll AS SELECT id, pay FROM staff;
CREATE VIEW own_payroll WITH (security_invoker) AS SELECT id, pay FROM staff;
GRANT SELECT (id, desk), UPDATE (desk), INSERT (id, desk), DELETE ON staff TO case_clerk;
GRANT SELECT ON desk TO case_clerk;
GRANT SELECT (id), UPDATE (hours) ON shift TO case_clerk;
GRANT ALL ON payroll, own_payroll TO case_clerk;
GRANT SET ON PARAMETER optimizer.chaos_seed TO PUBLIC;
SET ROLE case_clerk;
-- writes
UPDATE staff s SET desk = d.floor FROM desk d WHERE d.id = s.desk RETURNING s.id;
UPDATE staff SET pay = 0;
UPDATE staff SET pay = 0 WHERE false;
UPDATE staff SET desk = pay;
UPDATE staff SET desk = 1 WHERE pay > 0 OR true;
UPDATE staff SET desk = 1 RETURNING pay;
UPDATE staff SET desk = 1 RETURNING staff;
UPDATE staff SET desk = 1 FROM desk d LEFT JOIN vault v USING (id);
UPDATE staff SET desk = 1 WHERE false AND EXISTS (SELECT FROM vault);
UPDATE desk SET floor = 0;
UPDATE shift SET hours = id WHERE id = 1;
UPDATE shift SET id = 3;
UPDATE payroll SET pay = pay + 1 RETURNING *;
UPDATE own_payroll SET pay = 1;
-- Finding the rows again by their address needs no right to read it.
DELETE FROM staff WHERE id IN (SELECT id FROM staff ORDER BY id LIMIT 2);
DELETE FROM staff WHERE id IN (SELECT id FROM desk) OR desk IN (SELECT id FROM desk);
DELETE FROM staff WHERE ctid = '(0,1)';
INSERT INTO staff (id, desk) VALUES (1, 9) ON CONFLICT (id) DO UPDATE SET desk = excluded.desk;
INSERT INTO staff (id, desk) VALUES (9, 9) ON CONFLICT (id) DO UPDATE SET pay = 0;
MERGE INTO staff s USING desk d ON d.id = s.id WHEN MATCHED THEN UPDATE SET desk = d.floor;
MERGE INTO staff s USING desk d ON d.id = s.id WHEN MATCHED AND s.pay > 0 THEN DELETE;
WITH unread AS (DELETE FROM vault) SELECT 1;
SELECT id FROM staff WHERE desk = 1 FOR UPDATE;
SELECT id FROM desk FOR KEY SHARE;
SELECT s.id FROM staff s JOIN desk d ON d.id = s.desk FOR UPDATE OF s;
