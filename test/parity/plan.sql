-- The rows of docs/stock-planner.md for the stock planner's plan/.

-- block: having-to-where
SELECT k, count(*) FROM big GROUP BY k HAVING k = 5 AND count(*) > 1;
SELECT lower(t), count(*) FROM big GROUP BY 1 HAVING lower(t) = 't5';
SELECT k, count(*) FROM big GROUP BY k HAVING k = 10 / current_setting('extra_float_digits')::int;
SELECT count(*) FROM big HAVING now() < '2000-01-01';

-- block: having-below-grouping-sets
-- since: 18
SELECT k, g, count(*) FROM big GROUP BY k, ROLLUP (g) HAVING k = 5;

-- block: needless-group-keys
SELECT id, u, count(*) FROM big GROUP BY u, id ORDER BY id LIMIT 5;
SELECT b.id, b.u, count(*) FROM big b JOIN kid c ON c.big_id = b.id GROUP BY b.u, b.id ORDER BY b.id LIMIT 5;

-- block: sorted-grouping
SELECT k, sum(u) FROM big GROUP BY k ORDER BY k DESC LIMIT 5;
SELECT a, b, sum(v) FROM kid GROUP BY b, a ORDER BY a, b LIMIT 5;
SELECT lower(t), sum(u) FROM big GROUP BY 1 ORDER BY 1 LIMIT 5;
SELECT k, count(DISTINCT u) FROM big GROUP BY k HAVING sum(u) > 0 ORDER BY k LIMIT 5;

-- block: reorder-group-keys
-- since: 17
DROP INDEX kid_b_idx;
SELECT count(*) FROM (SELECT sum(v) FROM kid GROUP BY b, a LIMIT 5) s;

-- block: hash-grouping
-- shows: HashAggregate
SELECT v, count(*) FROM kid GROUP BY v;
SELECT x, count(*) FROM lhs GROUP BY x;

-- block: grouping-sets
-- lacks: (?s)Scan on public.lhs.*Scan on public.lhs
SELECT b, a % 3, count(*) FROM lhs GROUP BY CUBE (b, a % 3);
SELECT bits, x, count(*) FROM lhs GROUP BY GROUPING SETS (bits, x, ());

-- block: rollup-in-order
SET enable_hashagg = off;
SELECT count(*) FROM (SELECT sum(v) FROM kid GROUP BY ROLLUP (a, b) LIMIT 5) s;

-- block: degenerate-grouping
SELECT 1 FROM big HAVING now() > '2000-01-01';
SELECT 1 FROM big JOIN kid ON big_id = big.id GROUP BY ();

-- block: presorted-aggregate
-- since: 16
-- shows: Index Only Scan using kid_a_b_idx
SELECT a, array_agg(b ORDER BY b) FROM kid GROUP BY a;
SELECT array_agg(b ORDER BY a, b) FROM kid;

-- block: distinct
SELECT DISTINCT k FROM big ORDER BY k LIMIT 5;
SELECT DISTINCT lower(t) FROM big ORDER BY 1 LIMIT 5;
SELECT DISTINCT ON (a) a, b, v FROM kid ORDER BY a, b LIMIT 3;

-- block: distinct-by-prefix
-- since: 16
SELECT DISTINCT ON (big_id) big_id, id FROM kid ORDER BY big_id, id DESC LIMIT 5;
SELECT DISTINCT k, u FROM big ORDER BY k, u LIMIT 5;

-- block: distinct-as-limit
-- since: 16
SELECT DISTINCT state FROM big WHERE state = 'done';
SELECT DISTINCT 1 FROM big;
SELECT DISTINCT ON (state) state, id FROM big WHERE state = 'done' ORDER BY state, id;
SELECT DISTINCT b.state FROM big b JOIN kid c ON c.big_id = b.id WHERE b.state = 'done';

-- block: reorder-distinct-keys
-- since: 18
DROP INDEX kid_b_idx;
SELECT count(*) FROM (SELECT DISTINCT b, a FROM kid LIMIT 5) s;

-- block: window-in-order
SELECT id, sum(u) OVER (ORDER BY id) FROM big ORDER BY id LIMIT 5;
SELECT a, b, lag(v) OVER (PARTITION BY a ORDER BY b) FROM kid ORDER BY a, b LIMIT 5;
SELECT a, b, rank() OVER (PARTITION BY a ORDER BY b) FROM kid WHERE a = 3 ORDER BY b LIMIT 5;
SELECT id, row_number() OVER (ORDER BY lower(t)) FROM big ORDER BY lower(t) LIMIT 5;

-- block: windows-share-a-sort
-- lacks: (?s)Sort Key.*Sort Key
SELECT sum(a) OVER (PARTITION BY b), rank() OVER (PARTITION BY b ORDER BY a) FROM lhs;
SELECT sum(a) OVER (ORDER BY b), sum(a) OVER (ORDER BY b, a), count(*) OVER () FROM lhs;

-- block: window-frames
-- since: 16
-- lacks: (?s)WindowAgg.*WindowAgg
SELECT row_number() OVER (ORDER BY a), rank() OVER (ORDER BY a ROWS UNBOUNDED PRECEDING) FROM lhs;

-- block: window-without-peers
-- since: 16
SELECT row_number() OVER (ORDER BY flag) FROM big LIMIT 5;

-- block: incremental-sort
SELECT id FROM big ORDER BY k, u LIMIT 5;
SELECT b.id, c.id FROM big b JOIN kid c ON c.big_id = b.id ORDER BY b.id, c.v LIMIT 5;
SELECT k, u, count(*) FROM big GROUP BY k, u ORDER BY k, u LIMIT 5;
SELECT k, rank() OVER (PARTITION BY k ORDER BY u) FROM big ORDER BY k, u LIMIT 5;
SELECT k, sum(u) FROM big GROUP BY k ORDER BY k, sum(u) LIMIT 5;
SELECT id FROM big ORDER BY lower(t), u LIMIT 5;
SELECT id FROM big ORDER BY k, u / 7, id LIMIT 5;

-- block: late-projection
SELECT costly(a) FROM lhs ORDER BY b, a LIMIT 5;
SELECT restless(a) FROM lhs ORDER BY b, a LIMIT 5;
SELECT (SELECT count(*) FROM rhs r WHERE r.a < l.a) FROM lhs l ORDER BY b, a LIMIT 1;
SELECT costly(b) FROM lhs GROUP BY b ORDER BY b;

-- block: project-set
SELECT a, generate_series(1, 100) FROM lhs ORDER BY a LIMIT 5;
SELECT id, unnest(tags) FROM big ORDER BY id LIMIT 5;

-- block: fast-start
SELECT count(*) FROM (SELECT FROM big b JOIN kid c ON c.big_id = b.id LIMIT 5) s;
SELECT c.id, b.t FROM kid c JOIN big b ON c.big_id = b.id ORDER BY c.id LIMIT (SELECT 5);
SELECT c.id FROM kid c JOIN big b ON c.big_id = b.id ORDER BY c.big_id FETCH FIRST 2 ROWS WITH TIES;
SELECT EXISTS (SELECT FROM big b JOIN kid c ON c.big_id = b.id);
SELECT * FROM big LIMIT 0;

-- block: partial-aggregation
-- shows: (?s)Gather.*(Aggregate|Unique)
CALL allow_workers();
SELECT g, avg(u) FROM big GROUP BY g;
SELECT count(*) FROM big b JOIN kid c ON c.v = b.u;
SELECT DISTINCT state FROM big;

-- block: partition-wise-aggregate
-- shows: (?s)Append.*Aggregate
SET enable_partitionwise_aggregate = on;
SET optimizer.force_rules = 'PartitionwiseAggregate';
SELECT g, sum(id) FROM listed GROUP BY g;
SELECT g, count(*) FROM listed WHERE id > 5 GROUP BY g HAVING sum(id) > 0;

-- block: min-max
SELECT min(id), max(k), max(n) - min(n) FROM big;
SELECT max(lower(t)) FROM big;
SELECT max(id) FROM big WHERE g = 3 HAVING min(id) > 0;
SELECT bool_or(flag), bool_and(flag) FROM big;
SELECT max(DISTINCT id) FROM big WHERE 100 / u < 5;
SELECT max(u) FROM big WHERE state = 'open';
SELECT f.id, (SELECT max(id) FROM big WHERE id < f.big_id * 50) FROM few f;
SELECT max(id) FROM big WHERE u NOT IN (SELECT id FROM few);

-- block: min-max-of-parts
SELECT min(id), max(k) FROM indexed;
SELECT max(id) FROM (SELECT id FROM big UNION ALL SELECT big_id FROM kid) s;
SELECT min(l) FROM (SELECT lower(t) AS l FROM big UNION ALL SELECT t FROM big) s;

-- block: remove-left-join
SELECT f.id FROM few f LEFT JOIN (SELECT u, count(*) FROM big GROUP BY u) s ON s.u = f.id;
SELECT f.id FROM few f LEFT JOIN (SELECT DISTINCT ON (u) u, k FROM big) s ON s.u = f.id;
SELECT f.id FROM few f LEFT JOIN (SELECT u FROM big UNION SELECT v FROM kid) s ON s.u = f.id;
SELECT f.id FROM few f LEFT JOIN (SELECT sum(u) AS total FROM big) s ON s.total = f.id;
SELECT f.id FROM few f LEFT JOIN (SELECT DISTINCT u, g FROM big) s ON s.u = f.id + 1 AND s.g = f.id;

-- block: remove-left-join-by-index
-- lacks: on public.big
SELECT c.v FROM kid c LEFT JOIN big b ON b.id = c.big_id LEFT JOIN big x ON x.id = b.k;
SELECT c.v FROM kid c LEFT JOIN big b ON b.id = 100 / c.id AND b.u > c.v;
SELECT c.v FROM kid c LEFT JOIN big b ON b.id = c.v::bigint;
SELECT c.v FROM kid c LEFT JOIN big b ON b.id = 5;

-- block: remove-partitioned-join
-- since: 16
-- lacks: on public.indexed
SELECT f.id FROM few f LEFT JOIN indexed i ON i.id = f.big_id;

-- block: remove-self-join
-- since: 18
-- lacks: (?s)on public.big.*on public.big
SELECT x.u, y.k FROM big x JOIN big y ON y.id = x.id WHERE y.g = 3;
SELECT u FROM big WHERE id IN (SELECT id FROM big WHERE g = 3);
SELECT x.u, f.id FROM big x JOIN few f ON f.big_id = x.id JOIN big y ON y.id = f.big_id WHERE y.u > 5;

-- block: unique-inner
-- shows: Inner Unique: true
SELECT sum(c.v + b.u) FROM kid c LEFT JOIN big b ON b.id = c.big_id;
SELECT sum(a) FROM lhs WHERE b IN (SELECT id FROM few);

-- block: distribute-conditions
SELECT b.id, c.id FROM big b LEFT JOIN kid c ON c.big_id = b.id WHERE b.k = 5;
SELECT f.id, c.id FROM few f LEFT JOIN kid c ON c.v = f.id AND c.id < 20;
SELECT b.id FROM big b JOIN kid c ON c.big_id = b.id WHERE b.id = (SELECT max(id) FROM few);
SELECT b.id FROM big b JOIN kid c ON c.big_id = b.id WHERE b.id = current_setting('extra_float_digits')::int;
SELECT b.id FROM big b JOIN kid c ON c.big_id = b.id WHERE b.k = 5 AND restless(b.u) > 0;

-- block: volatile-filter
-- otherwise: 200000
SELECT count(*) FROM few f JOIN big b ON b.g = f.id WHERE restless(f.id) = 3;

-- block: one-time-filter
SELECT count(*) FROM big b JOIN kid c ON c.v = b.u WHERE costly(1) = 2;
SELECT count(*) FROM big WHERE EXISTS (SELECT FROM few WHERE id = 99);
SELECT count(*) FROM lhs WHERE costly(1) = 1;
SELECT f.id, (SELECT sum(u) FROM big WHERE f.id > 99) FROM few f;
SELECT id FROM (SELECT u AS id, 1 AS arm FROM big UNION ALL SELECT id, 2 FROM few) s WHERE arm = costly(2);

-- block: null-test-of-not-null
-- since: 17
SELECT id FROM big WHERE u IS NULL;
SELECT b.id FROM big b JOIN kid c ON c.v = b.u WHERE b.u IS NULL OR c.a IS NULL;

-- block: policy-conditions
CREATE POLICY own ON kid USING (v <> (SELECT 3));
SET ROLE parity_reader;
SELECT c.id FROM few f JOIN kid c ON c.big_id = f.big_id;
SELECT max(id) FROM kid;
SELECT id FROM kid WHERE v::text LIKE '1%' ORDER BY id LIMIT 5;

-- block: init-plan
SELECT count(*) FROM few x, few y WHERE x.id + y.id > (SELECT avg(b) FROM lhs);
SELECT id FROM big WHERE id = ANY (ARRAY(SELECT big_id FROM few));
SELECT CASE WHEN id > 99 THEN (SELECT sum(u) FROM big) END FROM few;
SELECT id FROM big WHERE (g, id) = (SELECT 5, 25);
SELECT id FROM big WHERE id = (SELECT restless(5));

-- block: correlated-subplan
SELECT (SELECT sum(v) FROM kid WHERE big_id = f.big_id) FROM few f;
SELECT (SELECT id FROM big WHERE lower(t) = lower(f.name)) FROM few f;
SELECT s.* FROM few f, LATERAL (SELECT k, sum(u) FROM big GROUP BY k HAVING k = f.id + 1) s;
SELECT (SELECT count(*) FROM (SELECT DISTINCT k FROM big) s WHERE s.k = 100 / f.id) FROM few f;
SELECT ARRAY(SELECT id FROM kid WHERE id > f.big_id ORDER BY id LIMIT 2) FROM few f;
SELECT coalesce(f.big_id, (SELECT sum(u) FROM big WHERE u > f.id)) FROM few f;
SELECT CASE WHEN f.id > 99 THEN (SELECT sum(u) FROM big WHERE u > f.id) END FROM few f;
SELECT coalesce(f.big_id, (SELECT max(u) FROM big WHERE u = f.id)) FROM few f;
SELECT id FROM few f WHERE id > 0 OR EXISTS (SELECT FROM big WHERE u = -f.id);
SELECT (SELECT u FROM big WHERE id = (SELECT max(id) FROM kid WHERE big_id = f.id)) FROM few f;

-- block: hashed-subplan
-- otherwise: 500000
SELECT count(*) FROM lhs WHERE a NOT IN (SELECT a FROM rhs);
SELECT count(*) FROM lhs WHERE b = 3 OR (a, b) IN (SELECT a, b FROM rhs);
SELECT a / 2 IN (SELECT a FROM rhs) FROM lhs;
SELECT count(*) FILTER (WHERE x IN (SELECT x FROM rhs)) FROM lhs;

-- block: exists-to-hashed
-- otherwise: 500000
SELECT count(*) FROM lhs l WHERE b = 3 OR EXISTS (SELECT FROM rhs r WHERE r.a = l.a);
SELECT CASE WHEN b > 0 THEN EXISTS (SELECT FROM rhs r WHERE r.a / 2 = l.a / 3 AND r.b = l.b) END FROM lhs l;
SELECT count(*) FILTER (WHERE NOT EXISTS (SELECT FROM rhs r WHERE r.a = l.a + 1)) FROM lhs l;
SELECT count(*) FROM lhs l WHERE b = 3 OR EXISTS (SELECT FROM rhs r WHERE r.a = l.a + 1);

-- block: stored-subplan
-- otherwise: 200000
SELECT count(*) FROM lhs l WHERE l.a::text NOT LIKE ALL (SELECT a::text FROM rhs WHERE a % 500 = 0);
SELECT count(*) FROM lhs l WHERE l.a > ALL (SELECT a FROM rhs WHERE a % 500 = 0);

-- block: simplify-exists
SELECT id FROM big b WHERE EXISTS (SELECT DISTINCT costly(f.id) FROM few f WHERE f.big_id = b.id ORDER BY 1 LIMIT 1);
SELECT id FROM big b WHERE EXISTS (SELECT name FROM few f WHERE f.big_id = b.id GROUP BY name);
SELECT EXISTS (SELECT DISTINCT u FROM big ORDER BY u);
SELECT id, EXISTS (SELECT u FROM big WHERE u > f.id GROUP BY u) FROM few f;

-- block: inline-cte
WITH c AS (SELECT * FROM big) SELECT u FROM c WHERE id = 5;
WITH c AS NOT MATERIALIZED (SELECT * FROM big) SELECT y.u FROM c x JOIN c y ON y.id = x.k WHERE x.id = 5;
WITH c AS (SELECT * FROM big) SELECT (SELECT u FROM c WHERE c.id = f.id) FROM few f;

-- block: stored-cte
WITH c AS MATERIALIZED (SELECT id FROM big) SELECT count(*) FROM (SELECT FROM c LIMIT 5) s;
WITH c AS (SELECT sum(u) FROM big) SELECT 1;
WITH c AS MATERIALIZED (SELECT sum(a) AS s FROM lhs) SELECT (SELECT s + f.id FROM c) FROM few f, few g;

-- block: cte-order
-- since: 17
WITH c AS MATERIALIZED (SELECT id FROM big ORDER BY id) SELECT id FROM c ORDER BY id LIMIT 5;

-- block: values-to-array
-- since: 18
SELECT id FROM big WHERE id IN (VALUES (1), (2), (3));
SELECT count(*) FROM ranged WHERE id IN (VALUES (1), (2), (3));

-- block: order-conditions
SELECT a FROM lhs WHERE costly(a) > 0 AND a % 100 = 0;
SELECT f.id FROM few f JOIN (SELECT a FROM lhs LIMIT 100) l ON costly(l.a + f.id) > 0 AND l.a + f.id < 5;
SELECT a FROM (SELECT a FROM lhs OFFSET 0) s WHERE costly(a) > 0 AND a < 5;
SELECT a FROM lhs GROUP BY a HAVING costly(sum(b)::int) > 0 AND sum(a) < 5;
SELECT a FROM lhs WHERE costly(a) > 0 AND nullif(a, 0) NOT IN (SELECT nullif(a, 0) FROM lhs WHERE a > 5);
SELECT a FROM lhs WHERE costly(a) > 0 AND a NOT IN (SELECT a FROM lhs WHERE a > 5);
SELECT a FROM lhs WHERE costly(a) > 0 AND a IS NOT NULL AND a NOT IN (SELECT a FROM lhs WHERE a > 5);
SELECT a FROM lhs l WHERE (SELECT count(*) FROM rhs r WHERE r.a < l.a) >= 0 AND a % 1000 = 0;

-- block: asynchronous-append
-- shows: Async Foreign Scan
SELECT id FROM shards WHERE k = 5;
SELECT s.id FROM shards s JOIN few f ON f.id = s.k;
SELECT id FROM far_big WHERE k = 5 UNION ALL SELECT id FROM far_kid WHERE big_id = 5;

-- block: needless-nodes
-- lacks: Subquery Scan|Append
SELECT * FROM (SELECT id FROM ranged WHERE id < 5 OFFSET 0) s;
