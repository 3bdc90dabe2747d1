-- Creating the first function loads the library into this connection.
CREATE FUNCTION list_rules(
  OUT name text, OUT class text, OUT kind text, OUT description text, OUT optional boolean, OUT enabled boolean)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_rules' LANGUAGE C STABLE;

CREATE VIEW rules AS SELECT * FROM list_rules();
COMMENT ON VIEW rules IS 'the rules of both planners, and whether optimizer.disabled_rules has turned each off';

CREATE FUNCTION trace(query text, OUT step integer, OUT phase text, OUT rule text, OUT before text, OUT after text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_trace' LANGUAGE C STRICT;
COMMENT ON FUNCTION trace IS 'a row for each rule that fires while the query is planned';

CREATE FUNCTION logical_plan(query text)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_logical_plan' LANGUAGE C STRICT;
COMMENT ON FUNCTION logical_plan IS 'the query as the heuristic planner leaves it';

CREATE FUNCTION physical_plan(query text)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_physical_plan' LANGUAGE C STRICT;
COMMENT ON FUNCTION physical_plan IS 'the plan that the cost-based search chooses';

GRANT SELECT ON rules TO PUBLIC;
