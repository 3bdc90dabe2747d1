-- about: An IS NOT NULL that the join implies still lets a partial index be used.
-- setup
CREATE TABLE child (id int, ref int, y int);
INSERT INTO child SELECT i, CASE WHEN i % 2 = 0 THEN i % 50 END, i FROM generate_series(1, 300000) i;
CREATE INDEX ON child (y) WHERE ref IS NOT NULL;
CREATE TABLE parent (id int PRIMARY KEY);
INSERT INTO parent SELECT generate_series(0, 50);
VACUUM ANALYZE;
-- query
SELECT * FROM child JOIN parent ON parent.id = child.ref WHERE child.ref IS NOT NULL AND child.y = 78;
