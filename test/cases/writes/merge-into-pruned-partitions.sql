-- about: A MERGE with a subquery in an action may insert into a partition that its join does not read.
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
