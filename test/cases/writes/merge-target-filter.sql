-- about: The filter that a MERGE derives for its target drops no matched row, and leaves every partition open to an INSERT.
-- setup
CREATE TABLE bays (id int NOT NULL, load int) PARTITION BY RANGE (id);
CREATE TABLE bays_low PARTITION OF bays FOR VALUES FROM (0) TO (10);
CREATE TABLE bays_high PARTITION OF bays FOR VALUES FROM (10) TO (99);
CREATE TABLE arrivals AS SELECT g AS id FROM generate_series(3, 14) g;
INSERT INTO bays SELECT g, g FROM generate_series(1, 5) g;
-- writes
-- needs PostgreSQL 17
MERGE INTO bays b USING arrivals a ON a.id = b.id AND b.id < 10
WHEN MATCHED THEN UPDATE SET load = (SELECT count(*) FROM arrivals x WHERE x.id > b.id)
WHEN NOT MATCHED BY SOURCE AND b.id < 2 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (a.id);
-- setup
CREATE TABLE racks (hall int NOT NULL, slot int NOT NULL, load int);
INSERT INTO racks SELECT g / 4, g % 4, g FROM generate_series(0, 15) g;
CREATE TABLE counts AS SELECT hall, slot + 2 AS slot FROM racks;
-- writes
-- needs PostgreSQL 17
MERGE INTO racks r USING (SELECT 2 AS hall, slot FROM counts WHERE hall = 0) c ON c.hall = r.hall AND c.slot = r.slot
WHEN MATCHED THEN UPDATE SET load = 0 WHEN NOT MATCHED BY SOURCE AND r.hall = 1 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (c.hall, c.slot);
-- needs PostgreSQL 17
MERGE INTO racks r USING (SELECT * FROM counts WHERE hall = 2) c ON c.hall = r.hall AND c.slot = r.slot
WHEN MATCHED THEN UPDATE SET load = 0 WHEN NOT MATCHED BY SOURCE AND r.hall = 1 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (c.hall, c.slot);
-- needs PostgreSQL 17
MERGE INTO racks r USING (SELECT * FROM counts WHERE hall >= 2) c ON c.hall = r.hall AND c.slot = r.slot
WHEN MATCHED THEN UPDATE SET load = 0 WHEN NOT MATCHED BY SOURCE AND r.hall = 1 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (c.hall, c.slot);
-- needs PostgreSQL 17
MERGE INTO racks r USING (VALUES (2, 1), (2, 9)) c (hall, slot) ON c.hall = r.hall AND c.slot = r.slot
WHEN MATCHED THEN UPDATE SET load = 0 WHEN NOT MATCHED BY SOURCE AND r.hall = 1 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (c.hall, c.slot);
-- needs PostgreSQL 17
MERGE INTO racks r USING (VALUES (2, 1), (3, 1)) c (hall, slot) ON c.hall = r.hall AND c.slot = r.slot
WHEN MATCHED THEN UPDATE SET load = 0 WHEN NOT MATCHED BY SOURCE AND r.hall = 1 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (c.hall, c.slot);
SET plan_cache_mode = force_generic_plan;
-- needs PostgreSQL 17
PREPARE all_matched (int) AS MERGE INTO racks r USING racks c ON c.hall = r.hall AND c.slot = r.slot AND r.load >= 0
WHEN NOT MATCHED BY SOURCE AND r.hall = 10 / $1 THEN DELETE;
-- needs PostgreSQL 17
EXECUTE all_matched (0);
