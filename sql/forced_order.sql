-- A collapse limit of 1 fixes the order that it fixes for the stock planner, and no other.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.
CREATE TABLE a AS SELECT g AS id, g % 10 AS kind FROM generate_series(1, 5000) g;
CREATE TABLE b AS SELECT g AS id, g % 10 AS kind FROM generate_series(1, 5000) g;
CREATE TABLE c AS SELECT 1 AS a_id, 1 AS b_id;
ANALYZE a, b, c;

-- Joining a with b first matches them by kind alone, and makes millions of rows.
\set a_with_b '(Cond|Filter): \\([ab].kind = [ab].kind\\)\n *->  Seq Scan on [ab]\n *->  (Hash|Materialize)\n *->  Seq Scan on [ab]'
\set explicit 'SELECT FROM a JOIN b ON a.kind = b.kind JOIN c ON c.a_id = a.id AND c.b_id = b.id'
\set listed 'SELECT FROM a, b, c WHERE a.kind = b.kind AND c.a_id = a.id AND c.b_id = b.id'
\set nested 'SELECT FROM (SELECT a.id AS x, b.id AS y FROM a, b WHERE a.kind = b.kind) ab, c WHERE a_id = x AND b_id = y'
SET join_collapse_limit = 2;
SET from_collapse_limit = 2;
SELECT check_plan(:'explicit', lacks => :'a_with_b'), check_plan(:'nested', lacks => :'a_with_b');
SET join_collapse_limit = 1;
SELECT check_plan(:'explicit', has => :'a_with_b'), check_plan(:'listed', lacks => :'a_with_b');
RESET join_collapse_limit;
SET from_collapse_limit = 1;
SELECT check_plan(:'nested', has => :'a_with_b'), check_plan(:'explicit', lacks => :'a_with_b');
RESET from_collapse_limit;
SET optimizer.join_reorder = off;
SELECT check_plan(:'listed', has => :'a_with_b');
