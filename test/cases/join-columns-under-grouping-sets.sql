-- about: A merged column of USING is null in a grouping set that leaves out the columns that it is made from.
-- setup
CREATE TABLE a (id int);
CREATE TABLE b (id int);
CREATE TABLE wide (id bigint);
INSERT INTO a VALUES (1), (2);
INSERT INTO b VALUES (2), (3);
INSERT INTO wide VALUES (2), (3);
-- query
SELECT id, count(*) FROM a FULL JOIN b USING (id) GROUP BY ROLLUP (a.id, b.id);
SELECT coalesce(a.id, b.id), count(*) FROM a FULL JOIN b USING (id) GROUP BY ROLLUP (id);
SELECT count(*) FROM a FULL JOIN b USING (id) GROUP BY ROLLUP (a.id, b.id) HAVING id IS NULL;
SELECT id, grouping(id), sum(id) FROM a FULL JOIN b USING (id) GROUP BY ROLLUP (id);
SELECT id, count(*) FROM a LEFT JOIN wide USING (id) GROUP BY ROLLUP (a.id);
