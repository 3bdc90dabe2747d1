\echo Use "ALTER EXTENSION optimizer UPDATE" to load this file. \quit

ALTER TABLE override_list REPLICA IDENTITY FULL;

-- Overrides gain hints, a loose form, and the times of their last use.
ALTER TABLE override_list ADD hints text NOT NULL DEFAULT '', ADD loose_shape bigint, ADD tables bigint NOT NULL DEFAULT 0;
CREATE OR REPLACE VIEW overrides WITH (security_invoker) AS
SELECT query_id, use_stock, disabled_rules, false AS is_current, query FROM override_list;
CREATE OR REPLACE FUNCTION remove_override(query text) RETURNS void RETURN remove_override(NULL::bigint);
DROP FUNCTION use_stock_planner(text), use_stock_planner(bigint), disable_rules(text, text), disable_rules(bigint, text),
  set_override, find_query, identify_again, identify;

CREATE FUNCTION identify(
  query text, search_path text, OUT query_id bigint, OUT shape bigint, OUT loose_shape bigint, OUT tables bigint)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_identify' LANGUAGE C ROWS 1;

CREATE FUNCTION last_use(shape bigint, hints text, OUT applied_at timestamptz, OUT failed_at timestamptz)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_last_use' LANGUAGE C STRICT ROWS 1;

CREATE FUNCTION identify_again(
  stored override_list, OUT query_id bigint, OUT shape bigint, OUT loose_shape bigint, OUT tables bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  SELECT * INTO query_id, shape, loose_shape, tables FROM optimizer.identify(stored.query, stored.search_path);
EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception OR invalid_schema_name THEN
  RETURN;
END $$;

CREATE OR REPLACE FUNCTION identify_row() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  ids CONSTANT record := optimizer.identify_again(NEW);
BEGIN
  IF ids.shape IS NULL THEN
    RAISE WARNING 'the query of an optimizer override is no longer valid' USING DETAIL = NEW.query;
    RETURN NEW;
  END IF;
  IF NEW.shape IS NOT NULL THEN
    NEW.query_id := ids.query_id;
  END IF;
  NEW.shape := ids.shape;
  NEW.loose_shape := CASE WHEN NEW.loose_shape IS NOT NULL THEN ids.loose_shape END;
  NEW.tables := ids.tables;
  RETURN NEW;
END $$;

CREATE OR REPLACE VIEW overrides WITH (security_invoker) AS
SELECT query_id, use_stock, disabled_rules, coalesce((identify_again(o)).shape = shape, false) AS is_current, query,
       hints, loose_shape IS NOT NULL AS loose, u.applied_at AS last_applied, u.failed_at AS last_failed
FROM override_list o, last_use(o.shape, o.hints) u;
COMMENT ON VIEW overrides IS 'the queries that get the stock planner, or are planned with hints or without some rules';

CREATE FUNCTION find_query(INOUT query_id bigint, INOUT query text, path text, OUT shape bigint, OUT loose_shape bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted CONSTANT bigint := query_id;
BEGIN
  IF wanted IS NOT NULL THEN
    SELECT s.query INTO query FROM optimizer.recorded_statements() s WHERE s.query_id = wanted LIMIT 1;
    IF NOT FOUND THEN
      RAISE undefined_object USING MESSAGE = format('pg_stat_statements has no query with id %s', wanted),
        HINT = 'Give the text of the query instead.';
    END IF;
  END IF;
  SELECT coalesce(wanted, i.query_id), i.shape, i.loose_shape INTO query_id, shape, loose_shape
  FROM optimizer.identify(query, path) i;
END $$;

CREATE FUNCTION set_override(id bigint, example text, path text, stock boolean, rules text, hints text, loose boolean)
RETURNS bigint LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  target CONSTANT record := optimizer.find_query(id, example, path);
BEGIN
  IF loose IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = '"loose" is null';
  END IF;
  LOCK optimizer.override_list IN SHARE ROW EXCLUSIVE MODE;
  DELETE FROM optimizer.override_list
  WHERE query_id = target.query_id OR shape = target.shape OR (loose AND loose_shape = target.loose_shape);
  INSERT INTO optimizer.override_list
  VALUES (target.query_id, NULL, stock, rules, target.query, path, hints, CASE WHEN loose THEN target.loose_shape END);
  RETURN target.query_id;
END $$;

CREATE FUNCTION use_stock_planner(query text, loose boolean DEFAULT false) RETURNS bigint
RETURN set_override(NULL, query, current_path(), true, '', '', loose);
CREATE FUNCTION use_stock_planner(query_id bigint, loose boolean DEFAULT false) RETURNS bigint
RETURN set_override(query_id, NULL, current_path(), true, '', '', loose);
COMMENT ON FUNCTION use_stock_planner(text, boolean) IS 'leaves every query like this one to the stock planner';
COMMENT ON FUNCTION use_stock_planner(bigint, boolean) IS 'leaves this query of pg_stat_statements to the stock planner';

CREATE FUNCTION disable_rules(query text, rules text, loose boolean DEFAULT false) RETURNS bigint
RETURN set_override(NULL, query, current_path(), false, rules_named(rules), '', loose);
CREATE FUNCTION disable_rules(query_id bigint, rules text, loose boolean DEFAULT false) RETURNS bigint
RETURN set_override(query_id, NULL, current_path(), false, rules_named(rules), '', loose);
COMMENT ON FUNCTION disable_rules(text, text, boolean) IS 'plans every query like this one without these rules';
COMMENT ON FUNCTION disable_rules(bigint, text, boolean) IS 'plans this query of pg_stat_statements without these rules';

CREATE OR REPLACE FUNCTION remove_override(query text) RETURNS void
RETURN remove_override((
  SELECT o.query_id FROM find_query(NULL, query, current_path()) target
  LEFT JOIN override_list o ON o.shape = target.shape OR o.loose_shape = target.loose_shape
  ORDER BY o.shape = target.shape DESC, o.query_id LIMIT 1));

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

CREATE OR REPLACE FUNCTION status(
  OUT loaded boolean, OUT enabled boolean, OUT loads_on_connect boolean, OUT enabled_on_connect boolean,
  OUT summary text, OUT fix text)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  names_us CONSTANT text := '(^|[,/"\s])optimizer(\.so)?\s*("|,|$)';
  libraries CONSTANT record := optimizer.next_setting('session_preload_libraries');
  switch CONSTANT record := optimizer.next_setting('optimizer.enabled');
  for_database CONSTANT text := format('ALTER DATABASE %I', current_database());
  for_role CONSTANT text := format('ALTER ROLE %I IN DATABASE %I', session_user, current_database());
  others text;
  hooks text;
BEGIN
  -- Without the library the server accepts the setting all the same, but does not list it.
  loaded := EXISTS (SELECT FROM pg_settings WHERE name = 'optimizer.enabled');
  enabled := loaded AND current_setting('optimizer.enabled', true) = 'on';
  loads_on_connect := current_setting('shared_preload_libraries') ~ names_us OR libraries.value ~ names_us;
  enabled_on_connect := loads_on_connect AND switch.value ~* '^(on|t|tr|tru|true|y|ye|yes|1)$';

  hooks := CASE WHEN loaded THEN nullif(current_setting('optimizer.incompatible_hooks', true), '') END;
  summary := CASE WHEN enabled AND hooks IS NULL THEN 'The optimizer plans in this connection. '
                  WHEN enabled THEN 'The optimizer is on in this connection. '
                  WHEN loaded THEN 'The library is loaded in this connection, but optimizer.enabled is off. '
                  ELSE 'The library is NOT LOADED in this connection, so optimizer.enabled does nothing. ' END ||
             coalesce('It STEPS ASIDE for the planner hook of ' || hooks || ': see optimizer.compatible_hooks. ', '') ||
             CASE WHEN enabled_on_connect THEN 'New connections will use it.'
                  WHEN loads_on_connect THEN 'New connections will load it, and start with it off.'
                  ELSE 'New connections will NOT LOAD it.' END;

  SELECT string_agg(quote_literal(btrim(library, ' "')) || ', ', '') INTO others
  FROM string_to_table(libraries.value, ',') library WHERE btrim(library, ' "') <> '';
  fix := nullif(concat_ws(E'\n',
    CASE WHEN loads_on_connect THEN NULL
         WHEN others IS NOT NULL AND NOT pg_has_role(session_user, 'pg_read_all_settings', 'MEMBER')
           THEN '-- Ask a superuser to add optimizer to session_preload_libraries.'
         ELSE format('%s SET session_preload_libraries = %s''optimizer'';',
                     CASE WHEN libraries.set_for_role THEN for_role ELSE for_database END, others) END,
    CASE WHEN NOT enabled_on_connect
           THEN CASE WHEN switch.set_for_role THEN for_role ELSE for_database END || ' SET optimizer.enabled = on;' END,
    CASE WHEN NOT loaded THEN 'LOAD ''optimizer'';  -- Or connect again.' END,
    CASE WHEN NOT enabled THEN 'SET optimizer.enabled = on;' END), '');
END $$;

COMMENT ON FUNCTION is_usable IS 'whether the view may stand in for its tables under this snapshot';

ALTER TABLE view_states ADD objects bytea, ADD settings text, ADD definition text;

-- Enabled views go by id, and keep a name for dumps.
ALTER TABLE enabled_views ADD id regclass UNIQUE;
UPDATE enabled_views SET id = view;
CREATE OR REPLACE VIEW views AS
SELECT e.id AS view, reason IS NULL AS fresh, max_staleness, refreshed_at, coalesce(reason, unmatchable) AS reason
FROM enabled_views e LEFT JOIN view_states s ON s.view = e.id, why_stale(e.id) AS reason
WHERE e.id IS NOT NULL;
ALTER TABLE enabled_views DROP CONSTRAINT enabled_views_pkey, ALTER view TYPE text;
ALTER TABLE enabled_views REPLICA IDENTITY FULL;
SELECT pg_catalog.pg_extension_config_dump('enabled_views',
  'WHERE id IS NULL UNION ALL SELECT id::text, max_staleness, NULL FROM optimizer.enabled_views WHERE id IS NOT NULL');

CREATE FUNCTION adopt_loaded_rows() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_adopt_restored_views' LANGUAGE C;
CREATE TRIGGER adopt AFTER INSERT ON enabled_views EXECUTE FUNCTION adopt_loaded_rows();
ALTER TABLE enabled_views ENABLE ALWAYS TRIGGER adopt;

CREATE FUNCTION begin_refresh() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_begin_refresh' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_begin_refresh ON ddl_command_start
WHEN tag IN ('REFRESH MATERIALIZED VIEW') EXECUTE FUNCTION begin_refresh();

CREATE FUNCTION adopt_new_view() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_adopt_restored_views' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_adopt_new_view ON ddl_command_end
WHEN tag IN ('CREATE MATERIALIZED VIEW') EXECUTE FUNCTION adopt_new_view();

ALTER EVENT TRIGGER optimizer_begin_refresh ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_adopt_new_view ENABLE ALWAYS;

-- A refresh by 0.1.0 proves less than it now has to. So the views that were fresh are refreshed again, and go on
-- answering. The others wait for their next refresh, as they did.
DO $$
DECLARE
  fresh regclass;
BEGIN
  FOREACH fresh IN ARRAY ARRAY(
    SELECT view FROM optimizer.views WHERE reason = 'it was last refreshed by another version' ORDER BY view)
  LOOP
    BEGIN
      EXECUTE pg_catalog.format('REFRESH MATERIALIZED VIEW %s', fresh);
    EXCEPTION WHEN OTHERS THEN
      RAISE WARNING 'materialized view % will answer no query until it is refreshed', fresh USING DETAIL = SQLERRM;
    END;
  END LOOP;
END $$;

CREATE FUNCTION relation_keys(
  query text, OUT node_id integer, OUT key text, OUT operator text, OUT rows double precision)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_relation_keys' LANGUAGE C;
COMMENT ON FUNCTION relation_keys IS 'the relation that each node of the query''s plan returns, by a key that lasts';
