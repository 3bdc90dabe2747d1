-- No C function is called here unless the library is loaded: the call would load it, and hide the very fault looked for.

-- A setting as the next connection of this user to this database will have it.
CREATE FUNCTION next_setting(setting_name text, OUT value text, OUT set_for_role boolean)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT value, set_for_role FROM (
    SELECT substr(item, length(setting_name) + 2), setrole <> 0, 2 + (setdatabase <> 0)::int + 2 * (setrole <> 0)::int
    FROM pg_db_role_setting, unnest(setconfig) item
    WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
      AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
      AND lower(split_part(item, '=', 1)) = setting_name
    UNION ALL
    SELECT reset_val, false, 1 FROM pg_settings
    WHERE name = setting_name AND source IN ('default', 'configuration file', 'command line')
    UNION ALL
    -- The files decide only where this connection's own value hides the server's.
    SELECT setting, false, -1.0 / seqno FROM pg_file_settings WHERE lower(name) = setting_name
    UNION ALL
    SELECT '', false, -2
  ) candidates (value, set_for_role, precedence)
  ORDER BY precedence DESC LIMIT 1
$$;
REVOKE EXECUTE ON FUNCTION next_setting FROM PUBLIC;

-- With its owner's rights, because the lists of libraries are hidden from other users.
CREATE FUNCTION status(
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
  IF loaded AND (enabled AND current_setting('optimizer.autopilot') = 'on' OR current_setting('optimizer.observe') = 'on') THEN
    summary := summary || CASE
      WHEN NOT optimizer.history_is_shared() THEN ' The history of statements is this connection''s own.'
      WHEN current_setting('shared_preload_libraries') ~ names_us THEN ' The history of statements is server-wide.'
      ELSE ' The history of statements is server-wide, until the server stops.' END;
  END IF;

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
COMMENT ON FUNCTION status IS 'whether this and new connections use the optimizer, and what would make them';
