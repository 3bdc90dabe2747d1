-- about: Partitions whose columns lie in other orders and among dropped ones, and rows that move between them.
-- setup
CREATE TABLE fare (gone int, id int, zone int, price int, note text, PRIMARY KEY (id, zone)) PARTITION BY LIST (zone);
ALTER TABLE fare DROP COLUMN gone;
CREATE TABLE fare_1 PARTITION OF fare FOR VALUES IN (1);
CREATE TABLE fare_2 (note text, price int, gone text, zone int NOT NULL, id int NOT NULL);
ALTER TABLE fare_2 DROP COLUMN gone;
ALTER TABLE fare ATTACH PARTITION fare_2 FOR VALUES IN (2);
CREATE TABLE fare_3 (price int, id int NOT NULL, note text, zone int NOT NULL) PARTITION BY RANGE (id);
CREATE TABLE fare_3_low (zone int NOT NULL, note text, id int NOT NULL, price int);
ALTER TABLE fare_3 ATTACH PARTITION fare_3_low FOR VALUES FROM (0) TO (10);
CREATE TABLE fare_3_high PARTITION OF fare_3 DEFAULT;
ALTER TABLE fare ATTACH PARTITION fare_3 FOR VALUES IN (3, 4);
CREATE TABLE bare (id int, zone int) PARTITION BY LIST (zone);
CREATE TABLE change (id int PRIMARY KEY, zone int, price int);
INSERT INTO fare SELECT g, 1 + g % 3, g * 10, 'n' || g FROM generate_series(1, 24) g;
INSERT INTO change VALUES (1, 2, 5), (2, 1, 6), (3, 3, 7), (14, 3, 8), (50, 2, 9);
ANALYZE fare, change;
-- writes
UPDATE fare SET price = price + id, note = note || zone RETURNING tableoid::regclass, *;
UPDATE fare SET price = 0 WHERE zone = 2 RETURNING fare;
UPDATE fare f SET note = f::text WHERE zone IN (2, 3);
UPDATE fare SET price = 0 WHERE zone = 9 RETURNING *;
UPDATE fare SET price = 0 WHERE zone = (SELECT max(zone) FROM change);
UPDATE fare SET price = 0 WHERE zone = length(current_schema) - 4 RETURNING id;
UPDATE fare SET price = 0 WHERE zone = length(current_schema) RETURNING id;
UPDATE ONLY fare SET price = 0;
UPDATE bare SET id = 1 RETURNING *;
DELETE FROM bare USING change WHERE change.id = bare.id;
-- A row that moves into a partition that is read later changes once.
UPDATE fare SET zone = zone + 1, price = price + 1 RETURNING tableoid::regclass, *;
UPDATE fare_3 SET id = id + 100 WHERE id < 6 RETURNING tableoid::regclass, fare_3;
UPDATE fare SET zone = 9 WHERE id = 1;
UPDATE fare_2 SET zone = 1;
UPDATE fare f SET zone = c.zone, price = c.price FROM change c WHERE c.id = f.id RETURNING f.*, c.*;
UPDATE fare f SET price = o.price FROM fare o WHERE o.id = f.id + 3 AND o.zone = f.zone RETURNING f.id, o, o.tableoid::regclass;
UPDATE fare f SET (price, note) = (SELECT max(price), f.note || count(*) FROM change c WHERE c.zone = f.zone);
UPDATE change c SET price = f.price FROM fare f WHERE f.id = c.id RETURNING f;
DELETE FROM fare WHERE tableoid = 'fare_2'::regclass RETURNING id;
DELETE FROM fare f USING change c WHERE c.zone = f.zone AND c.price > 6 RETURNING f.*;
-- The same address occurs in every partition.
DELETE FROM fare WHERE id IN (SELECT id FROM fare ORDER BY price LIMIT 2);
DELETE FROM fare WHERE (id, zone) IN (SELECT id, zone FROM fare ORDER BY price LIMIT 2);
DELETE FROM fare WHERE id IN (SELECT id FROM change) OR price IN (SELECT price * 10 FROM change);
DELETE FROM fare f WHERE id < 9 RETURNING (SELECT count(*) FROM change c WHERE c.zone = f.zone), note;
INSERT INTO fare SELECT id, zone, price FROM change ON CONFLICT (id, zone)
DO UPDATE SET price = fare.price + excluded.price, note = excluded::text RETURNING tableoid::regclass, *;
MERGE INTO fare f USING change c ON c.id = f.id
WHEN MATCHED AND f.price = 30 THEN DELETE
WHEN MATCHED THEN UPDATE SET zone = c.zone, note = f.note || c.price
WHEN NOT MATCHED THEN INSERT (zone, id) VALUES (c.zone, c.id);
MERGE INTO fare f USING change c ON c.id = f.id AND f.zone = 9 WHEN NOT MATCHED THEN INSERT VALUES (c.id + 100, c.zone);
SELECT tableoid::regclass, f FROM fare f WHERE price < 70 FOR UPDATE;
SELECT f.note FROM fare f JOIN change c USING (id) FOR SHARE OF c;
SELECT id FROM fare ORDER BY id LIMIT 4 FOR NO KEY UPDATE;
SELECT id FROM fare WHERE zone = 9 FOR UPDATE;
-- needs PostgreSQL 18
UPDATE fare SET zone = zone + 1 RETURNING old.tableoid::regclass, new.tableoid::regclass, old, new;
SET enable_partitionwise_join = on;
DELETE FROM fare f USING fare o WHERE o.zone = f.zone AND o.id = f.id + 3 RETURNING f.id, o.note;
SET plan_cache_mode = force_generic_plan;
PREPARE reprice (int) AS UPDATE fare SET price = -price WHERE zone = $1 RETURNING *;
EXECUTE reprice(3);
EXECUTE reprice(9);
