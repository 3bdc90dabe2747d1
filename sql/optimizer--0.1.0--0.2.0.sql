\echo Use "ALTER EXTENSION optimizer UPDATE" to load this file. \quit

ALTER TABLE override_list REPLICA IDENTITY FULL;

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
