-- An index supplies extremes, orders and lookups, so that a query for a few rows reads a few rows.
\i sql/include/setup.sql

CREATE TABLE crates (id int PRIMARY KEY, ship_id int, kilos int, label text);
INSERT INTO crates SELECT g, g / 100, g % 7, repeat('x', 50) FROM generate_series(1, 20000) g;
CREATE INDEX ON crates (ship_id);
ANALYZE crates;
SET max_parallel_workers_per_gather = 0;

SELECT check_plan('SELECT min(id), max(ship_id) FROM crates', 'Limit.*Backward', 'Seq Scan|Aggregate');
SELECT min(id), max(ship_id) FROM crates;
SELECT check_plan('SELECT * FROM crates ORDER BY id DESC LIMIT 3', 'Index Scan Backward', 'Sort');
SET optimizer.adaptive = off;  -- A second plan may sort.
SELECT check_plan('SELECT * FROM crates a JOIN crates b ON b.id = a.ship_id ORDER BY a.id LIMIT 3', 'Nested Loop|Merge Join', 'Sort|Seq Scan');
RESET optimizer.adaptive;
SELECT check_plan('SELECT * FROM crates ORDER BY ship_id, kilos LIMIT 3', 'Incremental Sort');
SELECT check_plan('SELECT * FROM ships s JOIN crates c ON c.id = s.tons', 'Index Cond: \(id = s.tons\)');
SELECT check_plan('SELECT id FROM crates UNION ALL SELECT ship_id FROM crates ORDER BY 1 LIMIT 3', 'Merge Append', '->  Sort');

-- A look-up finds the pages of its own row's neighbours in the cache, which it would not in another table.
CREATE TABLE copies (LIKE crates INCLUDING INDEXES);
INSERT INTO copies SELECT * FROM crates;
ANALYZE copies;
CREATE FUNCTION cost_of_look_ups(name text) RETURNS float LANGUAGE sql
SET enable_memoize = off SET enable_hashjoin = off SET enable_mergejoin = off
AS $$ SELECT (plan_text(format('SELECT FROM crates a LEFT JOIN %I b ON b.ship_id = a.ship_id AND b.kilos > a.kilos', name),
                        'FORMAT JSON')::json -> 0 -> 'Plan' ->> 'Total Cost')::float $$;
SELECT cost_of_look_ups('crates') < 0.8 * cost_of_look_ups('copies');

CREATE TABLE buoys AS SELECT g AS id, point(g, g % 100) AS at FROM generate_series(1, 10000) g;
CREATE INDEX ON buoys USING gist (at);
CREATE INDEX negated ON buoys ((-id));
ANALYZE buoys;
SELECT check_plan('SELECT id FROM buoys ORDER BY at <-> point(50.2, 50) LIMIT 2', 'Order By: ', 'Sort');
SELECT id FROM buoys ORDER BY at <-> point(50.2, 50) LIMIT 2;
SELECT check_plan('SELECT id FROM buoys ORDER BY -id LIMIT 2', 'negated', 'Sort');

-- The rows of an OR lie on few pages if the table is stored in the order of the index, and on most pages if it is not.
CREATE TABLE leases AS SELECT g AS ends, g * 7919 % 60000 AS shuffled, repeat('x', 80) AS note FROM generate_series(1, 60000) g;
CREATE INDEX ON leases (ends);
CREATE INDEX ON leases (shuffled);
ANALYZE leases;
CREATE FUNCTION cost_of_or(name text) RETURNS float LANGUAGE sql AS $$
  SELECT (plan_text(format('SELECT note FROM leases WHERE %1$I < 500 OR %1$I > 59500', name), 'FORMAT JSON')::json
          -> 0 -> 'Plan' ->> 'Total Cost')::float
$$;
SET optimizer.disabled_rules = 'OrToUnion';
SELECT cost_of_or('ends') < cost_of_or('shuffled') / 3;
RESET optimizer.disabled_rules;
