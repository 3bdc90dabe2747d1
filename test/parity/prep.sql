-- The rows of docs/stock-planner.md for the stock planner's prep/.

-- block: in-to-semi-join
SELECT id FROM big WHERE id IN (SELECT big_id FROM few);
SELECT id FROM big WHERE (id, k) IN (SELECT big_id, id FROM few);
SELECT id FROM big WHERE id = ANY (SELECT big_id + 1 FROM few ORDER BY id LIMIT 3);
SELECT id FROM big WHERE id IN (SELECT big_id FROM few UNION SELECT id FROM few);
SELECT id FROM big WHERE lower(t) IN (SELECT lower(name) FROM few);
SELECT id FROM big WHERE id IN (SELECT big_id + 1 FROM few);
SELECT id FROM big WHERE id IN (SELECT unnest(ARRAY[1, 2, 3]));
SELECT id FROM big WHERE id IN (SELECT max(big_id) FROM few GROUP BY name);
SELECT id FROM big WHERE id IN (SELECT j::int FROM jsonb_array_elements_text('[1, 2]') j);
SELECT id FROM big WHERE t IN (SELECT name::varchar FROM few);

-- block: exists-to-semi-join
SELECT id FROM big b WHERE EXISTS (SELECT FROM few f WHERE f.big_id = b.id);
SELECT id FROM big b WHERE EXISTS (SELECT FROM few f WHERE b.id = 1000 / f.id);
SELECT id FROM big b WHERE EXISTS (SELECT FROM kid c WHERE c.big_id = b.id AND c.id IN (SELECT id FROM few));

-- block: not-exists-to-anti-join
-- otherwise: 500000
SELECT count(*) FROM lhs l WHERE NOT EXISTS (SELECT FROM rhs r WHERE r.a = l.a);
SELECT count(*) FROM lhs l WHERE NOT EXISTS (SELECT FROM rhs r WHERE r.a / 2 = l.a + 1 AND r.b <> l.b);

-- block: sublink-in-on
SELECT f.id, b.id FROM few f LEFT JOIN big b ON b.u = f.id AND b.id IN (SELECT id FROM few);
SELECT f.id, b.id FROM few f LEFT JOIN big b ON b.u = f.id AND EXISTS (SELECT FROM few x WHERE x.id = b.id);

-- block: correlated-in
-- since: 17
-- otherwise: 500000
SELECT count(*) FROM lhs l WHERE l.a IN (SELECT r.a FROM rhs r WHERE r.b = l.b);

-- block: pull-up-subquery
SELECT s.x FROM few f JOIN (SELECT b.id, c.v + 1 AS x FROM big b JOIN kid c ON c.big_id = b.id) s ON s.id = f.id;
SELECT s.id FROM few f JOIN (SELECT id, lower(t) AS l FROM big) s ON s.l = lower(f.name);
SELECT s.x FROM few f JOIN (SELECT id, 100 / u AS x FROM big) s ON s.id = f.id;
SELECT s.x FROM few f JOIN (SELECT id, (SELECT max(v) FROM kid WHERE big_id = b.id) AS x FROM big b) s ON s.id = f.id;

-- block: pull-up-nullable
SELECT f.id, s.x FROM few f LEFT JOIN (SELECT id, coalesce(n, 0) AS x FROM big) s ON s.id = f.big_id;
SELECT f.id, s.x FROM few f
  LEFT JOIN (SELECT b.id, 1 AS x FROM big b JOIN kid c ON c.big_id = b.id) s ON s.id = f.big_id;
SELECT f.id, s.x FROM few f LEFT JOIN (SELECT id, lower(t) AS l, 1 AS x FROM big) s ON s.l = lower(f.name);

-- block: pull-up-lateral
-- otherwise: 500000
SELECT count(*) FROM lhs l, LATERAL (SELECT r.b FROM rhs r WHERE r.a = l.a) s;
SELECT count(s.x) FROM lhs l LEFT JOIN LATERAL (SELECT r.b + 1 AS x FROM rhs r WHERE r.a = l.a) s ON true;
SELECT sum(s.x) FROM lhs l, LATERAL (SELECT r.b / l.a AS x FROM rhs r WHERE r.a = l.a) s;

-- block: pull-up-union-all
SELECT s.id FROM few f JOIN (SELECT id FROM big UNION ALL SELECT big_id FROM kid) s ON s.id = f.big_id;
SELECT s.* FROM few f
  LEFT JOIN (SELECT id, 'b' AS kind FROM big UNION ALL SELECT id, 'k' FROM kid) s ON s.id = f.big_id;
SELECT s.l FROM few f JOIN (SELECT lower(t) AS l FROM big UNION ALL SELECT t FROM big) s ON s.l = f.name;

-- block: pull-up-values
SELECT count(*) FROM ranged r, (VALUES (5)) v (x) WHERE r.id = v.x;
SELECT b.id FROM big b, (SELECT 'T1234%' AS pattern) v WHERE b.t LIKE v.pattern;
SELECT b.id FROM big b, (VALUES ('open')) v (s) WHERE b.state = v.s;
WITH args AS (SELECT 5 AS wanted, false AS everything) SELECT id FROM big, args WHERE everything OR id = wanted;

-- block: constant-function
SELECT b.id FROM big b, lower('OPEN') s WHERE b.state = s;
SELECT b.id FROM big b, upper('t1234%') s WHERE b.t LIKE s;

-- block: inline-table-function
SELECT id FROM all_big() WHERE id = 5;
SELECT b.id FROM few f JOIN all_big() b ON b.id = f.big_id;
SELECT c.id FROM big b, kids_of(b.id) c WHERE c.id = 5;

-- block: outer-to-inner
SELECT b.id FROM big b LEFT JOIN kid c ON c.big_id = b.id WHERE c.id = 5;
SELECT b.id FROM big b LEFT JOIN kid c ON c.big_id = b.id WHERE c.id = 5 OR c.id IN (7, 9);
SELECT b.id FROM big b LEFT JOIN kid c ON c.big_id = b.id JOIN few f ON f.id = c.id;
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE (100 / f.id > 5) IS TRUE;
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE (f.id > 5) IS TRUE;
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE 100 / f.id > 5;
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE (f.id > 5) IS NOT UNKNOWN;
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE f.id > (SELECT 5);
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE f.id IN (SELECT id FROM few);
SELECT b.id FROM big b LEFT JOIN few f ON f.big_id = b.id WHERE f.name::varchar LIKE 'T%';
SELECT f.id, c.id FROM few f LEFT JOIN (big b LEFT JOIN kid c ON c.big_id = b.id) ON c.id = f.id;

-- block: full-to-left
SELECT b.id, c.id FROM big b FULL JOIN kid c ON c.big_id = b.id WHERE b.id = 5;
SELECT b.id, c.id FROM big b FULL JOIN kid c ON c.big_id = b.id WHERE c.id < 5;

-- block: left-to-anti
-- otherwise: 100000
SELECT count(*) FROM lhs l LEFT JOIN rhs r ON r.b = l.b WHERE r.b IS NULL;
SELECT count(*) FROM rhs r RIGHT JOIN lhs l ON r.b = l.b WHERE r.b IS NULL;

-- block: virtual-column
-- since: 18
ALTER TABLE big ADD COLUMN folded text GENERATED ALWAYS AS (lower(t)) VIRTUAL;
SELECT b.id FROM few f JOIN big b ON b.folded = lower(f.name);

-- block: writes
UPDATE kid c SET v = 0 FROM few f WHERE c.id = f.id;
MERGE INTO kid c USING few f ON c.id = f.id WHEN MATCHED THEN DELETE;
SELECT b.id FROM big b JOIN few f ON f.big_id = b.id FOR UPDATE OF b;

-- block: push-not
SELECT id FROM big WHERE NOT (id >= 10 OR k = 3);
SELECT b.id FROM big b JOIN kid c ON NOT (c.big_id <> b.id OR c.id > 5);

-- block: factor-or
-- otherwise: 500000
SELECT count(*) FROM lhs l, rhs r WHERE (l.a = r.a AND l.b < r.b) OR (l.a = r.a AND l.b > r.b + 1);
SELECT count(*) FROM lhs l, rhs r WHERE (l.a / 2 = r.a AND l.b < r.b) OR l.a / 2 = r.a;
SELECT count(r.a) FROM lhs l LEFT JOIN rhs r ON (l.a = r.a AND l.b = 1) OR (l.a = r.a AND l.b = 2);

-- block: same-aggregate
-- otherwise: 20000
SELECT sum_1(a), sum_1(a) + 1, sum_1(a) + 2, sum_1(a) + 3, sum_1(a) + 4, sum_1(a) + 5, sum_1(a) + 6, sum_1(a) + 7,
       sum_1(a) + 8, sum_1(a) + 9 FROM lhs WHERE a <= 100;

-- block: shared-state
SELECT sum_1(a), sum_2(a), sum_3(a), sum_4(a), sum_5(a), sum_6(a), sum_7(a), sum_8(a), sum_9(a), sum_10(a)
  FROM lhs WHERE a <= 100;

-- block: union
-- lacks: (?s)(Aggregate|Unique).*(Aggregate|Unique)
SELECT a FROM lhs UNION SELECT a FROM rhs UNION SELECT b FROM lhs;
SELECT bits FROM lhs UNION SELECT bits FROM rhs;
SELECT x FROM lhs UNION SELECT x FROM rhs;

-- block: union-by-merge
-- since: 17
SELECT id FROM big UNION SELECT id FROM kid ORDER BY 1 LIMIT 5;

-- block: intersect-except
-- otherwise: 500000
SELECT a FROM lhs INTERSECT SELECT a FROM rhs;
SELECT b FROM lhs EXCEPT ALL SELECT a FROM rhs;
SELECT bits FROM lhs EXCEPT SELECT bits FROM rhs;
SELECT x FROM lhs INTERSECT ALL SELECT x FROM rhs;

-- block: set-operation-in-order
-- since: 18
SELECT id FROM big INTERSECT SELECT big_id FROM kid ORDER BY 1 LIMIT 5;
SELECT id FROM big EXCEPT SELECT big_id FROM few ORDER BY 1 LIMIT 5;
SELECT big_id FROM kid EXCEPT ALL SELECT id FROM big ORDER BY 1 LIMIT 5;

-- block: recursion
WITH RECURSIVE up AS (SELECT 9999 AS id UNION SELECT c.big_id FROM up JOIN kid c USING (id)) SELECT * FROM up;
WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 20000) SELECT i FROM r LIMIT 5;
