-- The rows of docs/stock-planner.md for the stock planner's path/.

-- block: push-into-subquery
SELECT * FROM (SELECT k, sum(u) FROM big GROUP BY k) s WHERE k IN (5, 6);
SELECT * FROM (SELECT DISTINCT ON (k) k, id FROM big ORDER BY k, id) s WHERE k = 5;
SELECT * FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY u) FROM big) s WHERE k = 5;
SELECT * FROM (SELECT id FROM big INTERSECT SELECT big_id FROM kid) s WHERE id = 5;
SELECT * FROM (SELECT id FROM big UNION SELECT big_id FROM kid) s WHERE id = (SELECT 5);
SELECT * FROM (SELECT k, sum(u) FROM big GROUP BY k) s WHERE k = current_setting('extra_float_digits')::int;
SELECT * FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY u) FROM big) s WHERE k = (SELECT max(id) FROM few);
SELECT * FROM (SELECT id, restless(u) FROM big) s WHERE id = 5;
SELECT * FROM (SELECT id, unnest(tags) FROM big) s WHERE id = 5;
SELECT * FROM (SELECT id FROM big ORDER BY u) s WHERE id = 5;

-- block: push-into-barrier
SELECT u FROM barrier WHERE id = 5;
SELECT u FROM barrier WHERE k IN (5, 6) AND u::text LIKE '%5';
SELECT u FROM barrier WHERE id = (SELECT 5);
SELECT u FROM barrier WHERE id = current_setting('extra_float_digits')::int;
SELECT (SELECT u FROM barrier WHERE id = f.id) FROM few f;

-- block: outer-values-into-barrier
-- since: 18
SELECT (SELECT u FROM barrier WHERE id = f.id + 1) FROM few f;

-- block: unread-outputs
SELECT count(a) FROM (SELECT a, costly(b) FROM lhs WHERE a < 2000 OFFSET 990) s;
SELECT b FROM (SELECT b, sum_1(a) FROM lhs GROUP BY b) s;
SELECT count(a) FROM (SELECT a, sum_1(b) OVER (ORDER BY a) FROM lhs) s;

-- block: run-condition
SELECT id FROM (SELECT id, row_number() OVER (ORDER BY id) AS r FROM big) s WHERE r <= 5;
SELECT id FROM (SELECT id, rank() OVER (ORDER BY k) AS r FROM big) s WHERE 5 > r;
SELECT id FROM (SELECT id, dense_rank() OVER (ORDER BY k) AS r FROM big) s WHERE r = 2;
SELECT id FROM (SELECT id, row_number() OVER (ORDER BY id) AS r FROM big) s WHERE r = 2;
SELECT id FROM (SELECT id, dense_rank() OVER (ORDER BY k) AS r FROM big) s WHERE r <= 2;
SELECT id FROM (SELECT id, count(*) OVER (ORDER BY id) AS r FROM big) s WHERE r < 5;
SELECT id FROM (SELECT id, count(1) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS r FROM big) s WHERE r < 5;
SELECT * FROM (SELECT row_number() OVER w AS r, sum(u) OVER w FROM big WINDOW w AS (ORDER BY id)) s
  WHERE r BETWEEN 3 AND 5;
SELECT id FROM (SELECT id, row_number() OVER (ORDER BY id) AS r FROM big) s
  WHERE r <= current_setting('extra_float_digits')::int;

-- block: run-condition-by-partition
-- shows: Run Condition
SELECT a FROM (SELECT a, row_number() OVER (PARTITION BY b ORDER BY a) AS r FROM lhs) s WHERE r <= 2;
SELECT a FROM (SELECT a, count(*) OVER (ORDER BY a ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS r FROM lhs) s
  WHERE r > 995;

-- block: run-condition-of-fractions
-- since: 16
-- shows: Run Condition
SELECT a FROM (SELECT a, ntile(100) OVER (ORDER BY a) AS r FROM lhs) s WHERE r = 1;
SELECT a FROM (SELECT a, percent_rank() OVER (ORDER BY a) AS r FROM lhs) s WHERE r < 0.01;
SELECT a FROM (SELECT a, cume_dist() OVER (ORDER BY a) AS r FROM lhs) s WHERE r <= 0.01;

-- block: ordered-append
SELECT id FROM indexed ORDER BY id DESC LIMIT 5;
SELECT id FROM indexed ORDER BY k, id LIMIT 5;
SELECT i.id, b.u FROM indexed i JOIN big b ON b.id = i.id ORDER BY i.id LIMIT 5;

-- block: merge-append
SELECT id FROM big UNION ALL SELECT big_id FROM kid UNION ALL SELECT big_id FROM few ORDER BY 1 LIMIT 5;
SELECT l FROM (SELECT lower(t) AS l FROM big UNION ALL SELECT t FROM big) s ORDER BY l LIMIT 5;
SELECT id, count(*) FROM (SELECT id FROM big UNION ALL SELECT big_id FROM kid) s GROUP BY id ORDER BY id LIMIT 5;

-- block: append-fast-start
-- since: 17
SELECT count(*) FROM (SELECT b.id FROM big b JOIN kid c ON c.big_id = b.id UNION ALL SELECT id FROM few LIMIT 5) s;

-- block: paths-by-partition
SELECT x.id FROM few f JOIN uneven x ON x.k = f.big_id;
SELECT k FROM uneven ORDER BY k LIMIT 5;
SELECT max(k) FROM uneven;

-- block: table-sample
SELECT b.id FROM big b TABLESAMPLE SYSTEM (1) REPEATABLE (1) JOIN kid c ON c.id = b.id;

-- block: function-scans
SELECT b.u FROM generate_series(1, 5) i JOIN big b ON b.id = i;
SELECT b.u FROM few f, unnest(ARRAY[f.id, f.big_id]) i JOIN big b ON b.id = i;
SELECT b.u FROM (VALUES (1), (2)) v (i) JOIN big b ON b.id = i;
SELECT b.u FROM jsonb_array_elements_text('[1, 2]') j JOIN big b ON b.id = j::int;

-- block: ordinality-order
-- lacks: Sort
SELECT * FROM unnest(ARRAY[3, 1, 2]) WITH ORDINALITY u (x, i) ORDER BY i;

-- block: parallel-scan
-- shows: Parallel .*Scan
CALL allow_workers();
SELECT id FROM big WHERE u % 1000 = 0;
SELECT sum(u) FROM big WHERE id < 9000;
SELECT sum(u) FROM big WHERE k < 200 OR n < 200;
SELECT count(*) FROM big WHERE u > (SELECT max(id) FROM few);
SELECT count(*) FROM big WHERE u NOT IN (SELECT id FROM few);
SELECT count(*) FROM big WHERE u % 1000 = current_setting('extra_float_digits')::int;

-- block: gather-merge
-- shows: Gather Merge
CALL allow_workers();
SELECT id FROM kid ORDER BY v, id LIMIT 5;
SELECT c.id FROM kid c JOIN big b ON b.u = c.v ORDER BY b.u + c.a, c.id LIMIT 5;

-- block: parallel-append
-- shows: Parallel Append
CALL allow_workers();
SELECT sum(k) FROM ranged;
SELECT u FROM big WHERE u % 1000 = 0 UNION ALL SELECT v FROM kid WHERE v = 5;
SELECT mode() WITHIN GROUP (ORDER BY u) FROM big UNION ALL SELECT mode() WITHIN GROUP (ORDER BY v) FROM kid;

-- block: parallel-under-policy
-- shows: Parallel .*Scan
CALL allow_workers();
CREATE POLICY own ON kid USING (v <> (SELECT 3));
SET ROLE parity_reader;
SELECT sum(v) FROM kid;

-- block: foreign-filter
SELECT id FROM far_big WHERE k = 5;
SELECT b.k FROM few f JOIN far_big b ON b.id = f.big_id WHERE f.id = 3;

-- block: foreign-order
SET optimizer.on_fallback = silent;
SELECT b.id, c.v FROM far_big b JOIN kid c ON c.id = b.id ORDER BY b.id LIMIT 5;
SELECT id FROM far_big UNION ALL SELECT id FROM kid ORDER BY 1 LIMIT 5;

-- block: foreign-block
SET optimizer.on_fallback = silent;
SELECT count(*) FROM far_big b JOIN far_kid c ON c.big_id = b.id;
SELECT id FROM far_big ORDER BY id LIMIT 5;
SELECT s.* FROM (SELECT id, count(*) FROM far_big GROUP BY id) s JOIN few f USING (id) WHERE id = 5;

-- block: index-conditions
SELECT u FROM big WHERE id BETWEEN 5 AND 9::bigint;
SELECT u FROM big WHERE k = ANY ('{5, 6}');
SELECT u FROM big WHERE n IS NULL;
SELECT u FROM big WHERE flag IS TRUE;
SELECT u FROM big WHERE lower(t) = 't5';
SELECT u FROM big WHERE id = costly(5);

-- block: row-comparison
SELECT id FROM kid WHERE (a, b) > (100, 5) ORDER BY a, b LIMIT 5;
SELECT c.id FROM few f JOIN kid c ON (c.a, c.b) > (f.id + 139, 138);

-- block: derived-index-conditions
SELECT u FROM big WHERE t LIKE 'T1234%';
SELECT u FROM big WHERE t ~ '^T1234';
SELECT u FROM big WHERE starts_with(t, 'T1234');

-- block: index-order
SELECT u FROM big ORDER BY id DESC LIMIT 5;
SELECT u FROM big ORDER BY lower(t) LIMIT 5;
SELECT u FROM big WHERE flag ORDER BY id LIMIT 5;
SELECT b.u FROM big b JOIN kid c ON c.id = b.id ORDER BY lower(b.t) LIMIT 5;
SELECT u FROM big ORDER BY t::varchar LIMIT 5;

-- block: nearest-neighbours
SELECT id FROM big ORDER BY p <-> point(500.1, 0.3) LIMIT 3;
SELECT f.id, s.id FROM few f, LATERAL (SELECT id FROM big ORDER BY p <-> point(f.big_id, 0.3) LIMIT 1) s;
SELECT c.v FROM big b JOIN kid c ON c.id = b.id ORDER BY b.p <-> point(500.1, 0.3) LIMIT 3;
SELECT id FROM big ORDER BY p <-> (SELECT p FROM big WHERE id = 500) LIMIT 1;

-- block: index-only
-- shows: Index Only Scan
SELECT k FROM big WHERE k < 50;
SELECT b.id FROM few f JOIN big b ON b.id = f.big_id;
SELECT u FROM big WHERE state = 'open';

-- block: partial-index
SELECT id FROM big WHERE state = 'open';
SELECT id FROM big WHERE u IN (5, 6) OR u < 3;
SELECT b.id FROM few f JOIN big b ON b.u = f.id WHERE f.id = 5;
SELECT id FROM big WHERE (state = 'open' AND u > 5000) OR id = 5;
SELECT f.id, b.id FROM few f LEFT JOIN big b ON b.u = f.id AND b.state = 'open';

-- block: partial-index-by-join
CREATE INDEX ON checked (v) WHERE v IS NOT NULL;
SELECT c.id FROM few f JOIN checked c ON c.v = f.big_id;
SELECT c.id FROM few f LEFT JOIN checked c ON c.v = f.big_id * 5;
SELECT id FROM few f WHERE EXISTS (SELECT FROM checked c WHERE c.v = f.big_id * 50);

-- block: bitmap-scans
SELECT id FROM big WHERE k = 5 OR n = 77;
SELECT id FROM big WHERE g = 5 AND k < 100 AND tags && '{5, 25}';
SELECT id FROM big WHERE p <@ box '(1, 0), (9, 9)';
SELECT v FROM checked WHERE id = 500;
SELECT id FROM big WHERE k = (SELECT 5) OR n = costly(77);
SELECT id FROM big b WHERE (k = 5 AND u > (SELECT count(*) FROM few WHERE id < b.id)) OR n = 77;

-- block: index-by-join
SELECT b.id FROM few f JOIN big b ON b.id BETWEEN f.big_id AND f.big_id + 2;
SELECT b.id FROM few f JOIN big b ON b.id = f.id OR b.k = f.big_id;
SELECT b.id FROM few f JOIN big b ON b.id = ANY (ARRAY[f.id, f.big_id]);
SELECT b.id FROM few f JOIN big b ON b.id IN (f.id, f.big_id);
SELECT b.id FROM few f JOIN big b ON b.tags @> ARRAY[f.id];
SELECT b.id FROM few f JOIN big b ON b.p <@ box(point(f.id, 0), point(f.id + 1, 9));
SELECT b.id FROM few f JOIN big b ON b.id = substr(f.name, 2)::int;
SELECT b.id FROM few f JOIN big b ON b.id = (SELECT max(id) FROM kid WHERE big_id = f.id);
SELECT f.id FROM few f WHERE NOT EXISTS (SELECT FROM big b WHERE b.id = 100 / f.id);

-- block: or-to-list
-- since: 18
-- shows: Index Cond: .*ANY
SELECT u FROM big WHERE id = 5 OR id = 7 OR id = 9;

-- block: skip-scan
-- since: 18
CREATE INDEX ON big (state, u);
SELECT id FROM big WHERE u = 500;
SELECT b.id FROM few f JOIN big b ON b.u = f.big_id;

-- block: tid-scan
SELECT id FROM big WHERE ctid = '(3,1)' OR ctid = ANY ('{"(4,1)", "(5,1)"}');
SELECT id FROM big WHERE ctid >= '(3,0)' AND ctid < '(4,0)';
SELECT b.id FROM few f JOIN big b ON b.ctid = f.ctid;
SELECT id FROM big WHERE ctid IN (SELECT ctid FROM big WHERE k = 5);

-- block: constant-through-equality
SELECT s.* FROM few f JOIN (SELECT k, sum(u) FROM big GROUP BY k) s ON s.k = f.id WHERE f.id = 5;
SELECT s.* FROM few f JOIN (SELECT k, sum(u) FROM big GROUP BY k) s ON s.k = f.id WHERE f.id = (SELECT 5);
SELECT s.* FROM few f JOIN (SELECT k, sum(u) FROM big GROUP BY k) s ON s.k = f.id + 1 WHERE f.id + 1 = 5;
SELECT r.k FROM few f JOIN ranged r ON r.id = f.id WHERE f.id = current_setting('extra_float_digits')::bigint;
SELECT id FROM big WHERE u = id AND u = 500;

-- block: constant-through-outer-join
SELECT s.* FROM few f LEFT JOIN (SELECT k, sum(u) FROM big GROUP BY k) s ON s.k = f.id WHERE f.id = 5;
SELECT b.u, c.v FROM big b FULL JOIN kid c USING (id) WHERE id = 5;
SELECT b.u, c.v FROM big b FULL JOIN kid c USING (id) WHERE id = (SELECT 5);

-- block: implied-join
SELECT b.id FROM few f, big b, kid c WHERE f.id = b.u AND b.u = c.id AND c.big_id = b.id;
SELECT c.id FROM few f, big b, kid c WHERE f.id = b.u + 0 AND b.u + 0 = c.id AND c.big_id = b.id;

-- block: contradicting-equalities
SELECT b.id FROM big b JOIN kid c ON c.v = b.u WHERE b.u = 5 AND c.v = 6;
SELECT id FROM big WHERE u + 1 = 500 AND u + 1 = 600;

-- block: redundant-sort-keys
SELECT id FROM big WHERE state = 'done' ORDER BY state, id LIMIT 5;
SELECT id FROM big WHERE state = (SELECT 'done') ORDER BY state, id LIMIT 5;
SELECT id FROM big WHERE upper(state) = 'DONE' ORDER BY upper(state), id LIMIT 5;
SELECT id FROM big WHERE u = id ORDER BY u LIMIT 5;
SELECT b.id FROM kid c JOIN big b ON b.id = c.big_id AND b.u = c.big_id ORDER BY b.u LIMIT 5;

-- block: subquery-order
SELECT id FROM (SELECT id FROM big ORDER BY id OFFSET 0) s ORDER BY id LIMIT 5;
SELECT id FROM (SELECT id FROM big ORDER BY id LIMIT 15000) s ORDER BY id LIMIT 5;
SELECT s.k, c.v FROM (SELECT k, sum(u) FROM big GROUP BY k ORDER BY k) s JOIN kid c ON c.id = s.k ORDER BY s.k LIMIT 5;
SELECT b.id, c.v FROM big b LEFT JOIN kid c ON c.id = b.k ORDER BY b.id LIMIT 5;
SELECT id FROM big b WHERE NOT EXISTS (SELECT FROM kid c WHERE c.id = b.k * 5000) ORDER BY id LIMIT 5;
SELECT id, i FROM big, LATERAL unnest(tags) i ORDER BY id LIMIT 5;

-- block: hash-join
-- otherwise: 500000
SELECT count(*) FROM lhs l JOIN rhs r ON r.x = l.x;
SELECT count(*) FROM lhs l FULL JOIN rhs r ON r.a / 2 = l.a + 1 AND r.b <> l.b;
SELECT count(*) FROM lhs l JOIN rhs r ON (r.a, r.b) = (l.a::bigint, l.b);
SELECT count(*) FROM lhs l JOIN rhs r ON ARRAY[r.a] = ARRAY[l.a];
SELECT count(*) FROM lhs l JOIN rhs r ON r.a = (SELECT l.a + 1);
SELECT count(*) FROM lhs l JOIN rhs r ON r.a = CASE WHEN l.b > 0 THEN l.a / l.b END;

-- block: merge-join
-- otherwise: 500000
SELECT count(*) FROM lhs l JOIN rhs r ON r.bits = l.bits;
SELECT count(*) FROM lhs l FULL JOIN rhs r ON ~r.bits = l.bits << 1;
SELECT count(*) FROM lhs l LEFT JOIN rhs r ON r.a::money = l.a::money AND r.b <> l.b;
SELECT count(*) FROM lhs l WHERE NOT EXISTS (SELECT FROM rhs r WHERE r.bits = l.bits);
SELECT count(*) FROM lhs WHERE bits IN (SELECT bits FROM rhs);
SELECT count(*) FROM lhs l FULL JOIN rhs r ON false;

-- block: merge-join-in-order
SET enable_nestloop = off;
SELECT b.id, c.v FROM big b JOIN kid c ON c.id = b.id ORDER BY b.id DESC LIMIT 5;
SELECT x.id FROM big x JOIN big y ON lower(y.t) = lower(x.t) ORDER BY lower(x.t) LIMIT 5;
SELECT count(*) FROM (SELECT FROM big b FULL JOIN kid c ON c.big_id = b.id LIMIT 5) s;
SELECT b.u FROM few f JOIN big b ON b.id = f.id;

-- block: hash-smaller-side
-- since: 16
-- shows: Right Anti Join
SELECT a FROM lhs l WHERE NOT EXISTS (SELECT FROM big b WHERE b.u = l.a);

-- block: right-semi-join
-- since: 18
-- shows: Right Semi Join
SELECT a FROM lhs l WHERE EXISTS (SELECT FROM big b WHERE b.u = l.a);

-- block: stored-inner
-- otherwise: 500000
SELECT count(*) FROM lhs l LEFT JOIN rhs r ON r.a > l.a AND r.a % 1000 = 0;

-- block: memoize
-- otherwise: 100000
SELECT sum(s.total) FROM lhs l, LATERAL (SELECT sum(v) AS total FROM kid WHERE a = l.b) s;
SELECT count(*) FROM lhs l JOIN big b ON b.id BETWEEN l.b AND l.b + 200 AND b.u % 200 = 0;

-- block: unique-then-join
SELECT id FROM big WHERE id IN (SELECT b FROM lhs);
SELECT id FROM kid c WHERE EXISTS (SELECT FROM lhs l WHERE l.b = c.a AND l.b + 1 = c.b);

-- block: look-up-through-join
SELECT f.id, c.v FROM few f LEFT JOIN (big b JOIN kid c ON c.big_id = b.id) ON b.id = f.big_id;
SELECT id FROM few f WHERE NOT EXISTS (SELECT FROM big b JOIN kid c ON c.big_id = b.id WHERE b.k = f.id AND c.v > 5);
SELECT x.id, c.v FROM big x LEFT JOIN (big b JOIN kid c ON c.id = b.id) ON b.id = x.k ORDER BY x.id LIMIT 5;
SELECT x.id FROM big x WHERE EXISTS (SELECT FROM big b JOIN kid c ON c.big_id = b.id WHERE b.k = x.k AND c.v > x.g)
  ORDER BY x.id LIMIT 5;

-- block: star-look-up
-- otherwise: 850
SELECT c.v FROM few x, few y, kid c WHERE c.a = x.id AND c.b = y.id AND x.name < 'T3' AND y.name < 'T3';

-- block: parallel-join
-- shows: (?s)Gather.*(Join|Nested Loop)
CALL allow_workers();
SELECT count(*) FROM big b JOIN kid c ON c.id = b.u;
SELECT count(*) FROM big b WHERE NOT EXISTS (SELECT FROM kid c WHERE c.v = b.u);
SELECT count(*) FROM big b JOIN lhs l ON l.bits = b.u::bit(16);
SELECT count(*) FROM big b JOIN few f ON b.u < f.id;

-- block: parallel-full-join
-- since: 16
-- shows: Parallel Hash Full Join
CALL allow_workers();
SELECT count(*) FROM big b FULL JOIN kid c ON c.v = b.u;

-- block: join-order
SELECT c.id FROM kid c JOIN big b ON b.id = c.big_id JOIN kid d ON d.id = b.id JOIN few f ON f.big_id = d.big_id;

-- block: outer-join-order
SELECT c.v FROM big b LEFT JOIN kid c ON c.big_id = b.id JOIN few f ON f.big_id = b.id;
SELECT c.v FROM few f LEFT JOIN (big b LEFT JOIN kid c ON c.big_id = b.id) ON b.id = f.big_id;
SELECT b.id FROM (SELECT id FROM big b WHERE NOT EXISTS (SELECT FROM kid WHERE big_id = b.id)) b
  JOIN few f ON b.id = f.big_id * 50;

-- block: many-joins
SELECT m.v FROM kid a JOIN kid b ON b.id = a.big_id JOIN kid c ON c.id = b.big_id JOIN kid d ON d.id = c.big_id
  JOIN kid e ON e.id = d.big_id JOIN kid f ON f.id = e.big_id JOIN kid g ON g.id = f.big_id
  JOIN kid h ON h.id = g.big_id JOIN kid i ON i.id = h.big_id JOIN kid j ON j.id = i.big_id
  JOIN kid k ON k.id = j.big_id JOIN kid l ON l.id = k.big_id JOIN kid m ON m.id = l.big_id WHERE a.id = 9999;

-- block: empty-join
SELECT b.id FROM big b JOIN (SELECT v FROM kid WHERE false) c ON c.v = b.u;
SELECT f.id, b.id FROM few f LEFT JOIN big b ON false;
SELECT b.id FROM big b JOIN ranged r ON r.k = b.u WHERE r.id < 0;
SELECT b.id FROM big b LEFT JOIN kid c ON c.v = b.u WHERE NULL;

-- block: partition-wise-join
-- shows: (?s)Append.*(Join|Nested Loop)
SET enable_partitionwise_join = on;
SET optimizer.force_rules = 'PartitionwiseJoin';
SELECT count(*) FROM ranged x JOIN ranged y ON y.id = x.id WHERE x.k < 500;
SELECT count(y.k) FROM ranged x LEFT JOIN indexed y ON y.id = x.id;

-- block: extended-statistics
-- shows: Hash Join|Merge Join
CREATE STATISTICS same ON b, (b + 1), (b + 2), (b + 3) FROM lhs;
ANALYZE lhs;
SELECT count(*) FROM lhs l JOIN rhs r ON r.a = l.a WHERE l.b + 1 = 2 AND l.b + 2 = 3 AND l.b + 3 = 4;

-- block: disabled-methods
-- lacks: Hash
SET enable_hashjoin = off;
SET enable_hashagg = off;
SELECT l.b, count(*) FROM lhs l JOIN rhs r ON r.a = l.a GROUP BY l.b;
