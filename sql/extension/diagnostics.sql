-- Creating the first function loads the library into this connection.
CREATE FUNCTION list_rules(
  OUT name text, OUT class text, OUT kind text, OUT description text, OUT optional boolean, OUT enabled boolean)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_rules' LANGUAGE C STABLE;

CREATE VIEW rules AS SELECT * FROM list_rules();
COMMENT ON VIEW rules IS 'the rules of both planners, and whether optimizer.disabled_rules has turned each off';

-- Functions that take a query are not strict, so that a null gets an error instead of an empty answer.
CREATE FUNCTION trace(
  query text, OUT step integer, OUT phase text, OUT rule text, OUT before text, OUT after text, OUT in_plan boolean)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_trace' LANGUAGE C;
COMMENT ON FUNCTION trace IS 'a row for each rule that fires while the query is planned';

CREATE FUNCTION memo(
  query text, OUT group_id integer, OUT expression text, OUT inputs integer[], OUT rows double precision,
  OUT cost double precision, OUT required text, OUT is_best boolean, OUT in_plan boolean, OUT rule text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_memo' LANGUAGE C;
COMMENT ON FUNCTION memo IS 'the alternatives that the search weighed for the query, with their costs';

CREATE FUNCTION logical_plan(query text)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_logical_plan' LANGUAGE C;
COMMENT ON FUNCTION logical_plan IS 'the query as the heuristic planner leaves it';

CREATE FUNCTION physical_plan(query text)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_physical_plan' LANGUAGE C;
COMMENT ON FUNCTION physical_plan IS 'the plan that the cost-based search chooses';

CREATE FUNCTION relation_keys(
  query text, OUT node_id integer, OUT key text, OUT operator text, OUT rows double precision)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_relation_keys' LANGUAGE C;
COMMENT ON FUNCTION relation_keys IS 'the relation that each node of the query''s plan returns, by a key that lasts';

CREATE FUNCTION compare(
  query text, run boolean DEFAULT false,
  OUT planner text, OUT planning_ms double precision, OUT cost double precision, OUT plan text,
  OUT execution_ms double precision, OUT rows bigint, OUT same_result boolean, OUT planned_by text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_compare' LANGUAGE C ROWS 2;
COMMENT ON FUNCTION compare IS 'the query under both planners; with run, also run read-only under both';

CREATE FUNCTION report(query text, run boolean DEFAULT false)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_report' LANGUAGE C;
COMMENT ON FUNCTION report IS 'a self-contained HTML page on how the query is planned';

CREATE FUNCTION built_in_program()
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_built_in_program' LANGUAGE C STABLE;
COMMENT ON FUNCTION built_in_program IS 'the built-in heuristic program, in the form of optimizer.rewrite_program';

CREATE FUNCTION list_stats(
  OUT outcome text, OUT reason text, OUT statements bigint, OUT planning_ms double precision, OUT scope text,
  OUT since timestamptz)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_stats' LANGUAGE C ROWS 10;

CREATE VIEW stats AS SELECT * FROM list_stats();
COMMENT ON VIEW stats IS 'statements planned, bypassed and fallen back while optimizer.enabled was on';

CREATE FUNCTION reset_stats() RETURNS void AS 'MODULE_PATHNAME', 'optimizer_reset_stats' LANGUAGE C;
COMMENT ON FUNCTION reset_stats IS 'sets the counts of optimizer.stats to zero';
REVOKE EXECUTE ON FUNCTION reset_stats FROM PUBLIC;

GRANT SELECT ON rules, stats TO PUBLIC;
