-- optimizer.trace and optimizer.memo tell of the search that chose the plan.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.

CREATE EXTENSION optimizer;
CREATE TABLE cargo (ship_id int, tons int);
INSERT INTO cargo SELECT g % 500, g FROM generate_series(1, 5000) g;
CREATE TABLE hulls AS SELECT g AS id, g % 7 AS kind FROM generate_series(1, 500) g;
ANALYZE cargo, hulls;

\set query 'SELECT h.id FROM hulls h WHERE EXISTS (SELECT FROM cargo c WHERE c.ship_id = h.id) AND h.kind = 3'
CREATE TABLE firings AS SELECT * FROM optimizer.trace(:'query');
SELECT min(step), max(step) = count(*), bool_and(rule IN (SELECT name FROM optimizer.rules)) FROM firings;
SELECT phase, bool_or(in_plan) FROM firings WHERE phase <> 'explore' GROUP BY 1 ORDER BY 1;
SELECT before ~ 'exists\(subquery\)', after ~ 'semi-apply.*scan hulls h.*c\.ship_id = h\.id', in_plan
FROM firings WHERE rule = 'ExistsToApply';

-- Of the join algorithms, only the one in the plan is marked.
\set join 'SELECT * FROM hulls h LEFT JOIN cargo c ON c.ship_id = h.id'
\set algorithms 'SELECT rule, bool_or(in_plan) FROM optimizer.trace(:''join'') WHERE rule ~ ''^Implement.*(Join|Loop)'' GROUP BY 1 ORDER BY 1'
SET enable_mergejoin = off;
SET enable_nestloop = off;
:algorithms;
RESET enable_mergejoin;
SET enable_hashjoin = off;
:algorithms;
RESET enable_hashjoin;
RESET enable_nestloop;

-- An exploration is marked when it wins, and so are the rewrites that finished its result. They fire either way.
CREATE FUNCTION inlining(query text, OUT inlined bool, OUT fired bool, OUT marked bool, OUT rewrites_marked bool) LANGUAGE sql AS $$
  WITH firings AS (SELECT * FROM optimizer.trace(query)), inline AS (SELECT * FROM firings WHERE rule = 'InlineCte')
  SELECT plan_text(query) !~ 'CTE Scan', count(*) > 0, bool_or(in_plan),
    (SELECT bool_or(in_plan) FROM firings WHERE phase = 'heuristic' AND step > (SELECT min(step) FROM inline))
  FROM inline $$;
CREATE INDEX ON cargo (tons);
SELECT * FROM inlining('WITH c AS (SELECT * FROM cargo) SELECT * FROM c a, c b WHERE a.tons = 1 AND b.tons = 2');
SELECT * FROM inlining('WITH c AS (SELECT ship_id % 3 k, sum(tons) s FROM cargo GROUP BY 1) SELECT * FROM c a, c b, c d WHERE a.s > 5');

-- The memo says which rule each alternative came from.
SELECT substring(expression FROM '^[a-z]+'), bool_or(rule IS NULL), bool_or(rule = 'InlineCte') IS TRUE
FROM optimizer.memo('WITH c AS (SELECT * FROM cargo) SELECT * FROM c a, c b WHERE a.tons = 1 AND b.tons = 2')
WHERE expression ~ '^(with c|scan cargo.* where cargo.tons = 1$)' GROUP BY 1 ORDER BY 1;

CREATE TABLE memo AS SELECT * FROM optimizer.memo(:'join' || ' ORDER BY h.kind');
-- Each requirement has one winner, and nothing that lost is cheaper.
SELECT count(*) > 3, bool_and(winners = 1), bool_and(best = cheapest) FROM (
  SELECT count(*) FILTER (WHERE is_best) winners, min(cost) FILTER (WHERE is_best) best, min(cost) cheapest
  FROM memo WHERE required IS NOT NULL GROUP BY group_id, required) contests;
SELECT bool_and(inputs <@ ARRAY(SELECT group_id FROM memo)), bool_and(is_best OR NOT in_plan) FROM memo;
SELECT DISTINCT expression, rows FROM memo WHERE expression ~ '^scan' AND in_plan ORDER BY 1;
SELECT count(*) > 0 FROM memo WHERE required = 'order by h.kind' AND in_plan;
-- The top of the plan costs what EXPLAIN says.
SELECT abs(cost - substring(plan_text(:'join' || ' ORDER BY h.kind', 'COSTS') FROM '\.\.([\d.]+)')::float8) < 0.02
FROM memo WHERE expression ~ '^output' AND in_plan;

-- A loser's cost is the one that it has when it is made to win.
SET optimizer.cost_parameters = 'promise.rows_to_hash=1e9';
\set loop_cost 'SELECT min(cost) AS cost, bool_or(in_plan) AS chosen FROM optimizer.memo(:''join'') WHERE expression ~ ''^nested-loop: left-join'' AND required = ''any'''
:loop_cost \gset lost_
SET enable_hashjoin = off;
SET enable_mergejoin = off;
:loop_cost \gset won_
SELECT :'lost_chosen', :'won_chosen', :lost_cost = :won_cost;
