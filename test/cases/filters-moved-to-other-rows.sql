-- about: A condition that is copied to a recursion's start or to a default value changes no row and raises no new error.
-- setup
CREATE TABLE steps (n int, pattern text);
INSERT INTO steps VALUES (0, 'a');
CREATE INDEX ON steps (pattern);
-- query
WITH RECURSIVE r (a, n) AS (VALUES (1, 0) UNION (WITH w AS (SELECT * FROM r) SELECT w.a, s.n FROM steps s LEFT JOIN w ON w.n = s.n))
SELECT * FROM r WHERE a IS NULL;
SELECT n FROM steps WHERE 'abc' ~ coalesce(pattern, '(');
SET plan_cache_mode = force_generic_plan;
PREPARE guarded (int) AS WITH RECURSIVE r (root, n) AS (SELECT n, 0 FROM steps UNION ALL SELECT root, n + 1 FROM r WHERE n < 2)
SELECT (SELECT count(*) FROM r WHERE root = 1), CASE WHEN $1 <> 0 THEN (SELECT count(*) FROM r WHERE root = 10 / $1) END;
EXECUTE guarded (0);
