-- about: A subquery in the select list or in WHERE keeps the order of a function's rows, of VALUES, of a sorted CTE and
-- of a block that the stock planner plans. Each query makes one array, so that the order shows.
-- setup
CREATE TABLE p AS SELECT i AS id, md5(i::text) AS name, ARRAY[300 - i, i, 7] AS refs FROM generate_series(1, 200) i;
CREATE TABLE c AS SELECT i % 390 AS p, 1 + i % 7 AS v FROM generate_series(1, 7800) i;
CREATE TABLE parts (id int, name text) PARTITION BY HASH (id);
CREATE TABLE parts_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parts SELECT id, name FROM p;
VACUUM ANALYZE;
-- query
WITH s AS MATERIALIZED (SELECT id FROM p ORDER BY name)
SELECT ARRAY(SELECT id || ':' || (SELECT sum(v) FROM c WHERE c.p = s.id) FROM s);
WITH s AS (SELECT id FROM p ORDER BY name)
SELECT ARRAY(SELECT id || ':' || (SELECT sum(v) FROM c WHERE c.p = s.id) FROM s), (SELECT count(*) FROM s);
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM unnest(ARRAY(SELECT id FROM p ORDER BY name)) x);
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM generate_series(200, 1, -1) x);
SELECT ARRAY(SELECT x FROM generate_series(200, 1, -1) x WHERE (SELECT sum(v) FROM c WHERE c.p = x) > 80);
SELECT array_agg(x) FROM generate_series(200, 1, -1) x WHERE (SELECT sum(v) FROM c WHERE c.p = x) > 80;
SELECT array_agg(total) FROM (SELECT (SELECT sum(v) FROM c WHERE c.p = x) AS total FROM generate_series(200, 1, -1) x) s;
SELECT ARRAY(SELECT x || ':' || EXISTS (SELECT FROM c WHERE c.p = x AND v = 1 AND p > 99) FROM generate_series(200, 1, -1) x);
SELECT ARRAY(SELECT x FROM generate_series(200, 1, -1) x WHERE (SELECT sum(v) FROM c WHERE c.p = x) > 80 LIMIT 50);
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM (VALUES (9), (300), (2), (77), (5)) v (x));
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM (SELECT generate_series(200, 1, -1) AS x) s);
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM (SELECT unnest(refs) AS x FROM p ORDER BY name) s);
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM p, unnest(refs) x WHERE id < 40);
SELECT ARRAY(SELECT row_number() OVER () || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM generate_series(200, 1, -1) x);
WITH RECURSIVE r (x) AS (VALUES (200) UNION ALL SELECT x - 1 FROM r WHERE x > 1)
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM r);
WITH RECURSIVE endless (x) AS (VALUES (1) UNION ALL SELECT x + 1 FROM endless)
SELECT ARRAY(SELECT x || ':' || (SELECT sum(v) FROM c WHERE c.p = x) FROM endless LIMIT 20);
SET enable_partitionwise_aggregate = on;
SELECT ARRAY(SELECT id || ':' || (SELECT sum(v) FROM c WHERE c.p = s.id) FROM (SELECT id FROM parts GROUP BY id ORDER BY min(name)) s);
