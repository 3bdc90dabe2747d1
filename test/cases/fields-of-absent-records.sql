-- about: EXPLAIN VERBOSE could not name a record's field once a null stood for the input that made the record.
-- setup
CREATE TABLE a (id int PRIMARY KEY, x int);
CREATE TABLE b (id int PRIMARY KEY, x int);
INSERT INTO a VALUES (1, 2), (2, 3);
INSERT INTO b VALUES (1, 2), (3, 4);
-- query
WITH c AS MATERIALIZED (SELECT ROW(id, x) r FROM a WHERE false) SELECT (r).f1 FROM c;
SELECT (s.r).f1 FROM (SELECT ROW(id, x) r, id FROM a WHERE false) s FULL JOIN b USING (id);
SELECT (s.r).f2 FROM b LEFT JOIN (SELECT ROW(id, x) r FROM a) s ON false;
SELECT (s.r).f2 FROM b LEFT JOIN (SELECT ROW(id, x) r, id FROM a) s USING (id) WHERE s.id IS NULL;
WITH RECURSIVE r (id) AS (SELECT id FROM a WHERE false UNION ALL SELECT a.id FROM a JOIN r ON a.x = r.id)
SEARCH BREADTH FIRST BY id SET place SELECT * FROM r;
