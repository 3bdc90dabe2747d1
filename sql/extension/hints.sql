CREATE FUNCTION plan_hints(query text) RETURNS text AS 'MODULE_PATHNAME', 'optimizer_plan_hints' LANGUAGE C;
COMMENT ON FUNCTION plan_hints IS 'the hints that bring back the query''s present plan';

-- Raises an error for a hint that no statement could use.
CREATE FUNCTION checked_hints(hints text) RETURNS text AS 'MODULE_PATHNAME', 'optimizer_checked_hints' LANGUAGE C STABLE;

CREATE FUNCTION set_hints(query text, hints text, loose boolean DEFAULT false) RETURNS bigint
RETURN set_override(NULL, query, current_path(), false, '', checked_hints(hints), loose);
CREATE FUNCTION set_hints(query_id bigint, hints text, loose boolean DEFAULT false) RETURNS bigint
RETURN set_override(query_id, NULL, current_path(), false, '', checked_hints(hints), loose);
COMMENT ON FUNCTION set_hints(text, text, boolean) IS 'plans every query like this one with these hints';
COMMENT ON FUNCTION set_hints(bigint, text, boolean) IS 'plans this query of pg_stat_statements with these hints';

CREATE FUNCTION pin_plan(query text, loose boolean DEFAULT false) RETURNS bigint
RETURN set_hints(query, plan_hints(query), loose);
COMMENT ON FUNCTION pin_plan IS 'gives every query like this one its present plan, whatever the statistics come to say';
