-- The stock planner avoids some work in each of these queries, and so do we.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.

CREATE TABLE crates (id int PRIMARY KEY, ship_id int, kilos int, label text);
INSERT INTO crates SELECT g, g / 100, g % 7, repeat('x', 50) FROM generate_series(1, 20000) g;
CREATE INDEX ON crates (ship_id);
ANALYZE crates;
SET max_parallel_workers_per_gather = 0;

SELECT check_plan('SELECT * FROM (SELECT row_number() OVER (ORDER BY id) n FROM crates) s WHERE n <= 3', 'Run Condition');
SELECT check_plan('SELECT count(*) FROM crates WHERE kilos NOT IN (SELECT tons FROM ships)', 'hashed SubPlan');
SELECT check_plan('SELECT count(*) FROM crates a WHERE kilos + id = 1 OR EXISTS (SELECT FROM crates b WHERE b.kilos = a.ship_id)', 'Hash Left Join|hashed SubPlan');
SELECT check_plan('SELECT c.id FROM crates c LEFT JOIN ships s ON s.id = c.ship_id', lacks => 'ships');
SELECT check_plan('SELECT c.id FROM crates c LEFT JOIN ships s ON s.port_id = c.ship_id', has => 'ships');

-- Seven values of kilos, and a dear subquery for each.
SELECT check_plan('SELECT * FROM crates a, LATERAL (SELECT id FROM crates b WHERE b.kilos > a.kilos ORDER BY label LIMIT 1) l', 'Memoize');

CREATE FUNCTION successor(n int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT n + 1';
CREATE FUNCTION all_crates() RETURNS SETOF crates LANGUAGE sql STABLE AS 'SELECT * FROM crates';
SELECT check_plan('SELECT successor(kilos) FROM all_crates() WHERE id = 5', 'crates_pkey', 'successor|all_crates', 'VERBOSE');

SET jit = on;
SET jit_above_cost = 0;
SELECT (plan_text('SELECT sum(tons + zone) FROM ships, ports', 'COSTS') ~ 'JIT:') = pg_jit_available();
SET jit_above_cost = 1e9;
SELECT check_plan('SELECT sum(tons + zone) FROM ships, ports', lacks => 'JIT:', options => 'COSTS');
