-- The rows of docs/stock-planner.md for the stock planner's util/.

-- block: fold-constants
SELECT count(*) FROM lhs WHERE a > pure(5);
SELECT id FROM big WHERE CASE WHEN 1 = 1 THEN id = 5 ELSE u = 5 END;
SELECT id FROM big WHERE (NULL::int IS NULL OR u = 5) AND (id = coalesce(5, u)) = true;
SELECT id FROM big WHERE u = NULL::int + k;
SELECT id FROM big WHERE (ROW(n, k)) IS NULL;

-- block: fold-after-pull-up
SELECT id FROM (SELECT u AS id, 'b' AS kind FROM big UNION ALL SELECT id, 'f' FROM few) s WHERE upper(kind) = 'F';
SELECT id FROM (SELECT id, u, 1 AS mode FROM big) s WHERE CASE mode WHEN 1 THEN id = 5 ELSE u = 5 END;
SELECT sum(a + pure(c)) FROM (SELECT a, 5 AS c FROM lhs WHERE b >= 0) s;
SELECT id FROM (SELECT id, NULL::int AS other FROM big) s WHERE other IS NOT NULL OR id = 5;
SELECT (r).id FROM (SELECT b AS r FROM big b) s WHERE (r).id = 5;

-- block: fold-parameters
PREPARE search (int, text) AS SELECT b.id FROM big b JOIN kid c ON c.id = b.id
  WHERE ($1 IS NULL OR b.k = $1) AND ($2 IS NULL OR b.t LIKE $2);
EXECUTE search (5, NULL);
EXECUTE search (NULL, 'T1234%');

-- block: inline-function
SELECT id FROM big WHERE has_key(id);
SELECT b.id FROM few f JOIN big b ON has_key(wanted => f.big_id, x => b.id);

-- block: hashed-list
-- otherwise: 30000
SELECT a FROM lhs WHERE a <= 100 AND -a === ANY ('{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20}');
SELECT -a === ANY ('{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20}') FROM lhs WHERE a <= 100;
SELECT count(*) FROM few x JOIN few y ON -x.id - y.id === ANY ('{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20}');

-- block: filters-from-or
SELECT b.id FROM big b JOIN kid c ON c.v = b.u WHERE (b.id = 7 AND c.id = 1) OR (b.id = 14 AND c.id = 2);
SELECT b.id FROM big b, few f WHERE (b.k = costly(5) AND f.id = 1) OR (lower(b.t) = 't9' AND f.id = 2);
SELECT b.id FROM big b, few f WHERE (b.k = (SELECT 5) AND f.id = 1) OR (f.id = 2 AND (b.n = 9 OR b.id = 3));
SELECT b.id FROM big b LEFT JOIN kid c ON c.id = b.id WHERE (b.k = 5 AND c.v IS NULL) OR (b.k = 6 AND c.v > 0);

-- block: constraint-exclusion
SELECT k FROM heirs WHERE id = 5;
SELECT h.k FROM few f JOIN heirs h ON h.id = f.id WHERE f.id = 5;
SELECT count(*) FROM (SELECT v FROM checked UNION ALL SELECT id FROM few) s WHERE v < 0;

-- block: refuted-conditions
SET constraint_exclusion = on;
SELECT id FROM big WHERE u > 500 AND u < 100;
SELECT b.id FROM big b JOIN checked c ON c.id = b.u WHERE c.v < 0;

-- block: prune-when-planning
SELECT count(*) FROM ranged WHERE id BETWEEN 5 AND 9 OR id = 77;
SELECT count(*) FROM listed WHERE g IS NULL;
SELECT count(*) FROM hashed WHERE id = 5;
SELECT count(*) FROM ranged WHERE id > 19990 OR (id = 19990 AND k > 5);
SELECT count(*) FROM ranged r WHERE (id = 5 AND k > (SELECT count(*) FROM few WHERE id < r.id)) OR id = 7;

-- block: prune-when-running
SET plan_cache_mode = force_generic_plan;
PREPARE one (int) AS SELECT count(*) FROM hashed h JOIN few f ON f.id = h.k WHERE h.id = $1;
EXECUTE one (5);
SELECT count(*) FROM ranged WHERE id = current_setting('extra_float_digits')::int;
SELECT count(*) FROM ranged WHERE id = (SELECT max(id) FROM few);
SELECT (SELECT count(*) FROM ranged WHERE id = 100 / f.id) FROM few f WHERE f.id = 3;

-- block: prune-by-join
-- otherwise: 4400
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SELECT sum(i.id) FROM generate_series(1, 100) n JOIN indexed i ON i.id = 199 * n;
