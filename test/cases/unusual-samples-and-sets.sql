-- about: TABLESAMPLE takes its arguments from outer rows, and grouping sets mix keys that only sort with keys that only hash.
-- setup
CREATE TABLE coins (id int PRIMARY KEY, mint xid, pattern bit(2), value int);
INSERT INTO coins SELECT g, (g % 3)::text::xid, nullif(g % 5, 4)::bit(2), g % 7 FROM generate_series(1, 900) g;
ANALYZE coins;
-- query
SELECT share, n FROM (VALUES (0), (30), (100)) v (share),
  LATERAL (SELECT count(*) AS n FROM coins TABLESAMPLE BERNOULLI (share) REPEATABLE (share + 1) WHERE value > 2) s;
SELECT c.id, n FROM (SELECT id, id * 20 AS share FROM coins WHERE id < 5) c,
  LATERAL (SELECT id AS n FROM coins TABLESAMPLE BERNOULLI (c.share) REPEATABLE (1) WHERE id < 30) s;
SELECT (SELECT (SELECT count(*) FROM coins TABLESAMPLE SYSTEM (c.value * 0 + 100))) FROM coins c WHERE id < 3;
SELECT count(*) FROM (SELECT 50 AS share) v, LATERAL (SELECT FROM coins TABLESAMPLE BERNOULLI (share) REPEATABLE (2)) s;
SELECT mint, pattern, grouping(mint, pattern), sum(value) FROM coins GROUP BY GROUPING SETS ((mint), (pattern));
SELECT value, mint, pattern, count(*) FROM coins GROUP BY GROUPING SETS ((value, mint), (value, pattern), (id), ());
SELECT mint, pattern, count(*) FROM coins WHERE id < 0 GROUP BY GROUPING SETS ((mint), (pattern), (), ());
