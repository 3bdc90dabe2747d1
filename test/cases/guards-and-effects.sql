-- about: Rewrites must not show a fallible expression rows that the query keeps from it, nor change how often a volatile one runs.
-- setup
CREATE TABLE a (id int PRIMARY KEY, k int, x int, s text);
CREATE TABLE b (id int PRIMARY KEY, k int, v int);
CREATE TABLE c (id int);
INSERT INTO a SELECT g, g % 20, g % 5, chr(65 + g % 3 * 16 + g % 7) FROM generate_series(1, 200) g;
INSERT INTO b SELECT g, g % 50, CASE WHEN g % 50 = 49 THEN 0 ELSE 1 + g % 7 END FROM generate_series(1, 2000) g;
INSERT INTO c SELECT 1 + g % 4 FROM generate_series(1, 3000) g;
CREATE INDEX ON a (k);
CREATE INDEX ON b (k);
CREATE SEQUENCE ticket;
-- needs PostgreSQL 18
CREATE TABLE shares (id int, d int, q int GENERATED ALWAYS AS (100 / d) VIRTUAL);
-- needs PostgreSQL 18
INSERT INTO shares VALUES (1, 5), (2, 4), (9, 0);
ANALYZE a, b, c;
-- query
WITH RECURSIVE r(n, t) AS (SELECT g, 0::bigint FROM generate_series(1, 6) g UNION ALL
  SELECT n + 6, (SELECT sum(10 / b.v) FROM b WHERE b.k = r.n) FROM r WHERE n < 30) SELECT * FROM r;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL
  SELECT n + 1 FROM r WHERE n < 5 AND n IN (SELECT k FROM b) AND (SELECT count(*) FROM b WHERE b.k = r.n) > 0) SELECT * FROM r;
SELECT * FROM (SELECT id FROM a EXCEPT SELECT v FROM b) s WHERE 10 / id > 0;
SELECT sum(CASE WHEN x <> 0 THEN y END) FROM (SELECT x, 10 / x y FROM a) s;
SELECT CASE WHEN x <> 0 THEN y END FROM (SELECT x, 10 / x y FROM a) s OFFSET 0;
SELECT k, (SELECT count(*) FROM b WHERE b.k = a.k AND 10 / b.v > 1) FROM a;
SELECT count(*) FROM a WHERE id < 40 AND 1 IN (SELECT 10 / b.v FROM b WHERE b.k = a.id);
SELECT y FROM (SELECT x, 10 / x y FROM (SELECT x FROM a UNION ALL SELECT v FROM b) u) s WHERE x > random() * 0;
SELECT y FROM (SELECT x, 10 / x y FROM a UNION ALL SELECT v, 10 / v FROM b) s WHERE x <> 0 OR x IN (SELECT id FROM c);
-- needs PostgreSQL 18
SELECT q FROM shares JOIN c USING (id);
SELECT CASE WHEN id < 10 THEN y END FROM (SELECT id, (SELECT 10 / v FROM b WHERE b.id = a.id) y FROM a) s;
SELECT k, (SELECT b.k FROM b WHERE b.id = a.k AND 10 / v > 1) FROM a;
SELECT 1 FROM a WHERE 10 / x = 1 HAVING true;
SELECT count(DISTINCT n) FROM a, LATERAL (SELECT nextval('ticket') n, a.id) l;
SELECT count(DISTINCT n) FROM a, LATERAL (SELECT nextval('ticket') n WHERE a.id = a.id OR true) l;
SELECT x FROM (SELECT CASE WHEN true THEN s ELSE s COLLATE "C" END x FROM a OFFSET 0) s ORDER BY x;
SELECT k, id, lower(s) FROM a ORDER BY k, id;
SELECT (SELECT count(*) FROM unnest(string_to_array(a.s, ','))) FROM a;
SELECT x, x, count(*) FROM a GROUP BY CUBE (1, 2);
SELECT c.id, e.n FROM (SELECT a.id, s.n FROM a LEFT JOIN (SELECT v AS n FROM b WHERE false) s ON true) e FULL JOIN c ON c.id = e.n;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SET enable_sort = off;
SELECT v FROM b ORDER BY k, id LIMIT 3;
SELECT count(DISTINCT n) FROM a LEFT JOIN (SELECT k, nextval('ticket') n FROM b WHERE k < 20) s ON a.k = s.k;
RESET enable_nestloop;
RESET enable_sort;
SET parallel_leader_participation = off;
SELECT count(*) = 100 OR current_setting('optimizer.enabled') = 'off'
FROM generate_series(1, 4) g, LATERAL (SELECT id FROM b ORDER BY v, id LIMIT g * 10) l;
