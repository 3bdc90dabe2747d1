\echo Use "ALTER EXTENSION optimizer UPDATE" to load this file. \quit

ALTER TABLE override_list REPLICA IDENTITY FULL;

-- Overrides gain hints, a loose form, and the times of their last use.
ALTER TABLE override_list ADD hints text NOT NULL DEFAULT '', ADD loose_shape bigint, ADD tables bigint NOT NULL DEFAULT 0,
  ADD portable_shape bigint, ADD portable_loose_shape bigint, ADD identified_by integer;
SELECT pg_catalog.pg_extension_config_dump('override_list',
  'WHERE false UNION ALL SELECT query_id, shape, use_stock, disabled_rules, query, search_path, hints, loose_shape, '
  'tables, portable_shape, portable_loose_shape, NULL FROM optimizer.override_list');
CREATE OR REPLACE VIEW overrides WITH (security_invoker) AS
SELECT query_id, use_stock, disabled_rules, false AS is_current, query FROM override_list;
CREATE OR REPLACE FUNCTION remove_override(query text) RETURNS void RETURN remove_override(NULL::bigint);
DROP FUNCTION use_stock_planner(text), use_stock_planner(bigint), disable_rules(text, text), disable_rules(bigint, text),
  set_override, find_query, identify_again, identify;

CREATE TYPE query_ids AS (
  query_id bigint, shape bigint, loose_shape bigint, tables bigint, portable_shape bigint, portable_loose_shape bigint);

CREATE FUNCTION identify(query text, search_path text)
RETURNS SETOF query_ids AS 'MODULE_PATHNAME', 'optimizer_identify' LANGUAGE C ROWS 1;

CREATE FUNCTION last_use(shape bigint, hints text, OUT applied_at timestamptz, OUT failed_at timestamptz)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_last_use' LANGUAGE C STRICT ROWS 1;

CREATE FUNCTION identify_again(query text, search_path text)
RETURNS SETOF query_ids AS 'MODULE_PATHNAME', 'optimizer_identify_again' LANGUAGE C STRICT ROWS 1;

CREATE FUNCTION server_major() RETURNS integer STABLE RETURN current_setting('server_version_num')::integer / 10000;

CREATE FUNCTION matches(stored override_list, ids query_ids) RETURNS boolean STABLE
RETURN stored.shape = ids.shape
  OR (stored.identified_by IS DISTINCT FROM server_major() AND stored.portable_shape IN (ids.portable_shape, ids.shape));
CREATE FUNCTION matches_loosely(stored override_list, ids query_ids) RETURNS boolean STABLE
RETURN stored.loose_shape = ids.loose_shape
  OR (stored.identified_by IS DISTINCT FROM server_major() AND stored.portable_loose_shape = ids.portable_loose_shape);

CREATE OR REPLACE FUNCTION identify_row() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  ids optimizer.query_ids;
BEGIN
  NEW.portable_shape := coalesce(NEW.portable_shape, NEW.shape);
  NEW.identified_by := NULL;
  SELECT * INTO ids FROM optimizer.identify_again(NEW.query, NEW.search_path);
  IF NOT FOUND THEN
    RAISE WARNING 'the query of an optimizer override is not valid yet, or no longer' USING DETAIL = NEW.query,
      HINT = 'After the restore, see whether it is current in optimizer.overrides.';
    RETURN NEW;
  END IF;
  IF NEW.shape IS NULL OR NEW.portable_shape IN (ids.portable_shape, ids.shape) THEN
    NEW.portable_shape := ids.portable_shape;
    NEW.portable_loose_shape := CASE WHEN NEW.loose_shape IS NOT NULL THEN ids.portable_loose_shape END;
    NEW.identified_by := optimizer.server_major();
  END IF;
  IF NEW.shape IS NOT NULL THEN
    NEW.query_id := ids.query_id;
  END IF;
  NEW.shape := ids.shape;
  NEW.loose_shape := CASE WHEN NEW.loose_shape IS NOT NULL THEN ids.loose_shape END;
  NEW.tables := CASE WHEN NEW.identified_by IS NOT NULL OR NEW.tables = ids.tables THEN ids.tables ELSE 0 END;
  RETURN NEW;
END $$;

UPDATE override_list o SET (portable_shape, identified_by) = (
  SELECT i.portable_shape, server_major() FROM identify_again(o.query, o.search_path) i WHERE i.shape = o.shape);

CREATE OR REPLACE VIEW overrides WITH (security_invoker) AS
SELECT query_id, use_stock, disabled_rules,
       EXISTS (SELECT FROM identify_again(o.query, o.search_path) i WHERE matches(o, i)) AS is_current, query,
       hints, loose_shape IS NOT NULL AS loose, u.applied_at AS last_applied, u.failed_at AS last_failed
FROM override_list o, last_use(o.shape, o.hints) u;
COMMENT ON VIEW overrides IS 'the queries that get the stock planner, or are planned with hints or without some rules';

CREATE FUNCTION find_query(INOUT query_id bigint, INOUT query text, path text, OUT ids query_ids)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted CONSTANT bigint := query_id;
BEGIN
  IF wanted IS NOT NULL THEN
    SELECT optimizer.parsable(h.query) INTO query FROM optimizer.statement_history() h
    WHERE h.query_id = wanted AND h.query IS NOT NULL LIMIT 1;
  END IF;
  IF wanted IS NOT NULL AND query IS NULL THEN
    SELECT s.query INTO query FROM optimizer.recorded_statements() s WHERE s.query_id = wanted LIMIT 1;
    IF NOT FOUND THEN
      RAISE undefined_object USING MESSAGE = format('pg_stat_statements has no query with id %s', wanted),
        HINT = 'Give the text of the query instead.';
    END IF;
  END IF;
  SELECT * INTO ids FROM optimizer.identify(query, path);
  query_id := coalesce(wanted, ids.query_id);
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
  DELETE FROM optimizer.override_list o
  WHERE query_id = target.query_id OR optimizer.matches(o, target.ids) OR (loose AND optimizer.matches_loosely(o, target.ids));
  INSERT INTO optimizer.override_list
  VALUES (target.query_id, NULL, stock, rules, target.query, path, hints, CASE WHEN loose THEN (target.ids).loose_shape END);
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
  LEFT JOIN override_list o ON matches(o, target.ids) OR matches_loosely(o, target.ids)
  ORDER BY matches(o, target.ids) IS true DESC, o.query = target.query DESC, o.query_id LIMIT 1));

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

COMMENT ON FUNCTION is_usable IS 'whether the view may stand in for its tables under this snapshot';

ALTER TABLE view_states ADD objects bytea, ADD settings text, ADD definition text, ADD live boolean;

CREATE FUNCTION log_change() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_log_change' LANGUAGE C;
COMMENT ON FUNCTION log_change IS 'appends a written row to the log of a live view';

-- For each live view: its last fold, the changes since, and the states of its groups. None is dumped, because the REFRESH
-- at the end of a restore builds them again. Nobody is granted them, as they hold values from the views' tables.
CREATE TABLE live_views (
  view regclass PRIMARY KEY,
  folded_at timestamptz NOT NULL,
  first_later_writer bigint NOT NULL,
  open_writers bytea NOT NULL,
  layout bigint NOT NULL
) WITH (fillfactor = 10, vacuum_truncate = false);

CREATE TABLE live_log (
  view regclass NOT NULL, writer bigint NOT NULL, member smallint NOT NULL, relation regclass NOT NULL,
  removed bytea, added bytea
) WITH (vacuum_truncate = false, toast.vacuum_truncate = false, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX live_log_view_writer_idx ON live_log (view, writer);

CREATE TABLE live_ledger (
  view regclass NOT NULL, hash bigint NOT NULL, section smallint NOT NULL, view_row tid NOT NULL, packed bytea
) WITH (fillfactor = 85, vacuum_truncate = false, toast.vacuum_truncate = false);
CREATE INDEX live_ledger_view_hash_idx ON live_ledger (view, hash);

CREATE FUNCTION backlog(view regclass)
RETURNS bigint AS 'MODULE_PATHNAME', 'optimizer_backlog' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION backlog IS 'the number of changes that this snapshot sees in the log of a live view';

-- Enabled views go by id, and keep a name for dumps.
ALTER TABLE enabled_views ADD id regclass UNIQUE, ADD live boolean NOT NULL DEFAULT false;
UPDATE enabled_views SET id = view;
CREATE OR REPLACE VIEW views AS
SELECT e.id AS view, reason IS NULL AS fresh, max_staleness, refreshed_at, coalesce(reason, unmatchable) AS reason,
  e.live, CASE WHEN e.live THEN backlog(e.id) END AS backlog, folded_at
FROM enabled_views e LEFT JOIN view_states s ON s.view = e.id LEFT JOIN live_views l ON l.view = e.id,
  why_stale(e.id) AS reason
WHERE e.id IS NOT NULL;
ALTER TABLE enabled_views DROP CONSTRAINT enabled_views_pkey, ALTER view TYPE text;
ALTER TABLE enabled_views REPLICA IDENTITY FULL;
SELECT pg_catalog.pg_extension_config_dump('enabled_views',
  'WHERE id IS NULL UNION ALL SELECT id::text, max_staleness, NULL, live FROM optimizer.enabled_views WHERE id IS NOT NULL');

CREATE FUNCTION adopt_loaded_rows() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_adopt_restored_views' LANGUAGE C;
CREATE TRIGGER adopt AFTER INSERT ON enabled_views EXECUTE FUNCTION adopt_loaded_rows();
ALTER TABLE enabled_views ENABLE ALWAYS TRIGGER adopt;

DROP FUNCTION enable_view, build_tiles, replace_tiles, add_tile, enable_tile;

CREATE FUNCTION enable_view(view regclass, max_staleness interval DEFAULT '0', live boolean DEFAULT false)
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_enable_view' LANGUAGE C;
COMMENT ON FUNCTION enable_view IS 'lets a materialized view answer queries: puts triggers on its tables, and refreshes it';

CREATE FUNCTION fold_view(view regclass) RETURNS void AS 'MODULE_PATHNAME', 'optimizer_fold_view' LANGUAGE C;
COMMENT ON FUNCTION fold_view IS 'folds the pending changes of a live view into it now';

CREATE FUNCTION enable_tile(view regclass, max_staleness interval DEFAULT '0', live boolean DEFAULT false)
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_enable_tile' LANGUAGE C
SET optimizer.enabled = on SET optimizer.on_fallback = silent;

CREATE FUNCTION add_tile(lattice text, in_schema name, definition text, max_staleness interval DEFAULT '0',
  live boolean DEFAULT false) RETURNS regclass LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  stem text := lattice;
  number integer := 0;
  tile text;
BEGIN
  IF in_schema IS NULL THEN
    RAISE invalid_schema_name USING MESSAGE = 'no schema has been selected to create in';
  END IF;
  WHILE octet_length(stem) > 50 LOOP
    stem := left(stem, -1);
  END LOOP;
  LOOP
    number := number + 1;
    tile := format('%I.%I', in_schema, stem || '_tile_' || number);
    EXIT WHEN to_regclass(tile) IS NULL;
  END LOOP;
  EXECUTE format('CREATE MATERIALIZED VIEW %s AS %s WITH NO DATA', tile, definition);
  EXECUTE format('ALTER MATERIALIZED VIEW %s DEPENDS ON EXTENSION optimizer', tile);
  INSERT INTO optimizer.own_tiles VALUES (tile::regclass, lattice);
  PERFORM optimizer.enable_tile(tile::regclass, max_staleness, live);
  RETURN tile::regclass;
END $$;

CREATE FUNCTION replace_tiles(name text, budget text, in_schema name, definitions text[],
  max_staleness interval DEFAULT '0', live boolean DEFAULT false) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  total integer := cardinality(definitions);
  room bigint := pg_size_bytes(budget);
  tile regclass;
BEGIN
  IF total = 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = format('no tile that would save work fits in %s', budget);
  END IF;
  PERFORM optimizer.drop_tiles(name);
  FOR i IN 1 .. total LOOP
    tile := optimizer.add_tile(name, in_schema, definitions[i], max_staleness, live);
    IF pg_total_relation_size(tile) <= room THEN
      room := room - pg_total_relation_size(tile);
      RAISE NOTICE 'built tile % of %: %, % rows', i, total, tile, (SELECT reltuples::bigint FROM pg_class WHERE oid = tile);
    ELSE
      RAISE NOTICE 'left out tile % of %: it is larger than estimated, and does not fit', i, total;
      EXECUTE format('DROP MATERIALIZED VIEW %s', tile);
    END IF;
  END LOOP;
END $$;

CREATE FUNCTION build_tiles(name text, budget text, queries text[] DEFAULT NULL, max_staleness interval DEFAULT '0',
  live boolean DEFAULT false) RETURNS void
BEGIN ATOMIC
  SELECT lock_lattice(name);
  SELECT replace_tiles(name, budget, current_schema(),
                       ARRAY(SELECT definition FROM suggest_tiles(name, budget, queries) ORDER BY rows DESC, tile),
                       max_staleness, live);
END;
COMMENT ON FUNCTION build_tiles IS 'replaces the tiles of a lattice by the suggested ones, and enables them';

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

-- A row for each statement, role and class of values. A user sees their own, and a member of pg_read_all_stats all.
CREATE FUNCTION statement_history(
  OUT query_id bigint, OUT role oid, OUT query text, OUT planner text, OUT plan_id bigint, OUT calls bigint,
  OUT optimizer_ms double precision, OUT postgres_ms double precision, OUT saved_ms double precision,
  OUT is_corrected boolean, OUT reason text, OUT last_seen timestamptz, OUT sample text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_statement_history' LANGUAGE C;

CREATE FUNCTION plan_history(
  OUT query_id bigint, OUT role oid, OUT plan_id bigint, OUT planner text, OUT first_seen timestamptz,
  OUT last_seen timestamptz, OUT calls bigint, OUT total_ms double precision, OUT plan text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_plan_history' LANGUAGE C;

-- The plan, the times and the reason are those of the class of values that ran last.
CREATE VIEW statements WITH (security_invoker) AS
SELECT DISTINCT ON (query_id, role)
  query_id, max(query) OVER classes AS query, planner, plan_id, (sum(calls) OVER classes)::bigint AS calls,
  optimizer_ms, postgres_ms, sum(saved_ms) OVER classes AS saved_ms, reason,
  role::regrole, count(*) OVER classes AS classes, last_seen
FROM statement_history() WINDOW classes AS (PARTITION BY query_id, role)
ORDER BY query_id, role, last_seen DESC;
COMMENT ON VIEW statements IS 'the statements that autopilot follows, and who plans each';

CREATE VIEW plans WITH (security_invoker) AS
SELECT query_id, plan_id, min(planner) AS planner, min(first_seen) AS first_seen, max(last_seen) AS last_seen,
  sum(calls)::bigint AS calls, round((sum(total_ms) / nullif(sum(calls), 0))::numeric, 3)::double precision AS mean_ms,
  max(plan) AS plan, role::regrole
FROM plan_history() GROUP BY query_id, role, plan_id;
COMMENT ON VIEW plans IS 'the plans that those statements have had';
GRANT SELECT ON statements, plans TO PUBLIC;

CREATE FUNCTION reset_statements(query_id bigint DEFAULT NULL) RETURNS void
AS 'MODULE_PATHNAME', 'optimizer_reset_statements' LANGUAGE C;
REVOKE EXECUTE ON FUNCTION reset_statements FROM PUBLIC;
COMMENT ON FUNCTION reset_statements IS 'forgets what was measured in this database, of one statement or of all';

CREATE FUNCTION history_is_shared() RETURNS boolean AS 'MODULE_PATHNAME', 'optimizer_history_is_shared' LANGUAGE C;

CREATE FUNCTION workload_report() RETURNS text AS 'MODULE_PATHNAME', 'optimizer_workload_report' LANGUAGE C;
COMMENT ON FUNCTION workload_report IS 'a self-contained HTML page on what autopilot has measured and corrected';

ALTER TYPE checked_statement ADD ATTRIBUTE measured boolean;
DROP FUNCTION measure_statement, check_statement, workload;

CREATE FUNCTION parsable(normalized text) RETURNS text IMMUTABLE
RETURN regexp_replace(
  regexp_replace(normalized, '\m(interval|date|time|timestamp|timestamptz)\s+(\$\d+)', '\2::\1', 'gi'),
  '\mextract\s*\(\s*(\$\d+)\s+from\M', 'pg_catalog.extract(\1,', 'gi');

CREATE FUNCTION measure_statement(
  query text, run boolean, time_limit_ms integer, role oid, path text, rules_beyond_stock text,
  settings text[] DEFAULT NULL,
  OUT planned_by text, OUT ran boolean, OUT cost double precision, OUT expected_speedup double precision,
  OUT postgres_planning_ms double precision, OUT optimizer_planning_ms double precision,
  OUT postgres_execution_ms double precision, OUT optimizer_execution_ms double precision,
  OUT same_result boolean, OUT note text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_measure_statement' LANGUAGE C ROWS 1;

CREATE FUNCTION check_statement(
  query text, run boolean, time_limit_ms integer, role oid, path text, mean_ms double precision,
  settings jsonb DEFAULT NULL)
RETURNS checked_statement
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  clear_margin CONSTANT double precision := 1.3;
  jitter_ms CONSTANT double precision := 1;
  m record;
  result optimizer.checked_statement;
  stock_ms double precision;
  our_ms double precision;
  ratio double precision;
  context text;
BEGIN
  SELECT * INTO m
  FROM optimizer.measure_statement(query, run, time_limit_ms, role, path, optimizer.rules_beyond_stock(),
                                   ARRAY(SELECT key || '=' || value FROM jsonb_each_text(settings)));
  stock_ms := m.postgres_planning_ms
    + CASE WHEN m.ran THEN coalesce(m.postgres_execution_ms, time_limit_ms) ELSE mean_ms END;
  our_ms := m.optimizer_planning_ms
    + CASE WHEN m.ran THEN coalesce(m.optimizer_execution_ms, time_limit_ms) ELSE mean_ms / m.expected_speedup END;
  ratio := coalesce((stock_ms + jitter_ms) / (our_ms + jitter_ms), m.expected_speedup);

  result.verdict := CASE
    WHEN m.planned_by LIKE 'postgres%' THEN 'stock planner'
    WHEN NOT m.same_result THEN 'differs'
    WHEN m.ran AND m.optimizer_execution_ms IS NULL AND m.postgres_execution_ms IS NULL THEN 'timed out'
    WHEN m.ran AND (m.optimizer_execution_ms IS NULL OR ratio < 1 / clear_margin) THEN 'slower'
    WHEN m.ran AND (m.postgres_execution_ms IS NULL OR ratio > clear_margin) THEN 'faster'
    WHEN ratio < 1 / clear_margin THEN 'may be slower'
    WHEN ratio > clear_margin THEN 'may be faster'
    ELSE 'about equal' END;
  IF result.verdict NOT IN ('stock planner', 'timed out') THEN
    result.speedup := round(coalesce(stock_ms / nullif(our_ms, 0), m.expected_speedup)::numeric, 2);
    result.gain_ms := stock_ms - our_ms;
  END IF;
  result.postgres_ms := round((m.postgres_planning_ms + m.postgres_execution_ms)::numeric, 3);
  result.optimizer_ms := round((m.optimizer_planning_ms + m.optimizer_execution_ms)::numeric, 3);
  result.cost := m.cost;
  result.same_result := m.same_result;
  result.planned_by := m.planned_by;
  result.measured := m.ran;
  result.note := CASE WHEN m.ran AND result.postgres_ms + result.optimizer_ms IS NULL THEN 'reached the time limit'
                      WHEN m.ran OR result.verdict = 'stock planner' THEN m.note
                      ELSE 'only a guess from estimated costs: ' || coalesce(m.note, 'not run') END;
  RETURN result;
EXCEPTION WHEN OTHERS OR assert_failure THEN
  GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
  -- The stock planner has each turn first, so it got further than this.
  result.verdict := CASE WHEN context LIKE '%with planner "optimizer"%' THEN 'fails' ELSE 'error' END;
  result.measured := false;
  result.note := SQLERRM;
  RETURN result;
END $$;

CREATE FUNCTION known_statements()
RETURNS TABLE (query_id bigint, query text, role oid, calls bigint, total_ms double precision, runnable text, settings jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  has_samples boolean;
BEGIN
  RETURN QUERY
    SELECT h.query_id, h.query, h.role, h.calls, h.ms, h.sample::jsonb ->> 'query', h.sample::jsonb -> 'settings'
    FROM (SELECT *, row_number() OVER (PARTITION BY s.query_id, s.role ORDER BY ms DESC) AS place
          FROM optimizer.statement_history() s,
            LATERAL (SELECT s.calls * coalesce(s.postgres_ms, s.optimizer_ms)) total (ms)
          WHERE s.sample IS NOT NULL AND s.calls > 0) h
    WHERE place <= 3;
  has_samples := FOUND;
  IF has_samples AND NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_stat_statements') THEN
    RETURN;
  END IF;
  RETURN QUERY
    SELECT r.*, r.query, NULL::jsonb FROM optimizer.recorded_statements() r
    WHERE (r.query_id, r.role) NOT IN (
      SELECT s.query_id, s.role FROM optimizer.statement_history() s WHERE s.sample IS NOT NULL AND s.calls > 0);
END $$;

CREATE FUNCTION workload(queries text[], top integer)
RETURNS TABLE (query_id bigint, query text, role oid, calls bigint, total_ms double precision, runnable text,
               settings jsonb, place bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF queries IS NOT NULL THEN
    RETURN QUERY SELECT NULL::bigint, given, NULL::oid, NULL::bigint, NULL::double precision, given, NULL::jsonb, number
                 FROM unnest(queries) WITH ORDINALITY q (given, number);
    RETURN;
  END IF;
  RETURN QUERY
    SELECT * FROM (
      SELECT s.query_id, s.query, s.role, s.calls, s.total_ms, s.runnable, s.settings,
        dense_rank() OVER (ORDER BY s.whole_ms DESC, s.query_id, s.role) AS place
      FROM (SELECT *, sum(k.total_ms) OVER (PARTITION BY k.query_id, k.role) AS whole_ms
            FROM optimizer.known_statements() k) s
      WHERE s.query ~* '^(\s|\(|--[^\n]*|/\*([^*]|\*+[^*/])*\*+/)*(select|with|values|table)\M'
        AND s.query !~* '\m(insert\s+into|delete\s+from|merge\s+into|update\s.*\sset)\M'
        AND s.query !~* '\mfor\s+(no\s+)?(key\s+)?(update|share)\M'
        AND s.query !~* '\m(optimizer\.|pg_stat_statements)'
        AND s.role IN (SELECT oid FROM pg_roles) AND pg_has_role(s.role, 'MEMBER') AND s.calls > 0) ranked
    WHERE ranked.place <= top ORDER BY ranked.place;
END $$;

CREATE OR REPLACE FUNCTION recorded_statements()
RETURNS TABLE (query_id bigint, query text, role oid, calls bigint, total_ms double precision)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home CONSTANT text := extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_stat_statements';
BEGIN
  IF home IS NULL THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'pg_stat_statements is not installed in this database',
      HINT = 'Turn on optimizer.observe, run CREATE EXTENSION pg_stat_statements, or give the queries as text.';
  END IF;
  FOR query_id, query, role, calls, total_ms IN EXECUTE format(
    'SELECT queryid, min(query), userid, sum(calls), sum(total_exec_time) FROM %s.pg_stat_statements
     WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND queryid IS NOT NULL
     GROUP BY queryid, userid', home)
  LOOP
    query := optimizer.parsable(query);
    RETURN NEXT;
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION rank_workload(queries text[], run boolean, time_limit interval, top integer, path text)
RETURNS SETOF checked_statement
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET optimizer.autopilot = off SET optimizer.observe = off AS $$
DECLARE
  item record;
  checked optimizer.checked_statement;
  results optimizer.checked_statement[] := '{}';
  place integer := 0;
BEGIN
  IF (time_limit BETWEEN '1ms' AND '24h') IS NOT TRUE THEN
    RAISE invalid_parameter_value USING MESSAGE = '"time_limit" must be between 1 ms and 24 hours';
  ELSIF (top > 0) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING MESSAGE = '"top" must be at least 1';
  ELSIF run IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = '"run" is null';
  END IF;

  FOR item IN SELECT *, count(*) OVER () AS total FROM optimizer.workload(queries, top) LOOP
    IF run THEN
      RAISE NOTICE 'checking % of %: %', cardinality(results) + 1, item.total,
        left(btrim(regexp_replace(item.query, '\s+', ' ', 'g')), 60);
    END IF;
    checked := optimizer.check_statement(item.runnable, run, (extract(epoch FROM time_limit) * 1000)::integer, item.role,
                                         path, item.total_ms / item.calls, item.settings);
    checked.flagged := checked.verdict IN ('differs', 'fails', 'slower', 'may be slower');
    checked.gain_ms := round((checked.gain_ms * coalesce(item.calls, 1))::numeric, 1);
    checked.calls := item.calls;
    checked.query_id := item.query_id;
    checked.query := item.query;
    checked.rank := item.place;
    results := results || checked;
  END LOOP;

  FOR checked IN
    -- A statement's worst sample stands for it.
    SELECT * FROM (SELECT DISTINCT ON (s.rank) * FROM unnest(results) s ORDER BY s.rank, s.flagged DESC, s.speedup) r
    ORDER BY r.planned_by IS NULL, coalesce(r.gain_ms, 0) DESC, coalesce(r.cost * (r.speedup - 1), 0) DESC,
      r.query COLLATE "C"
  LOOP
    place := place + 1;
    checked.rank := place;
    RETURN NEXT checked;
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION check_workload(
  queries text[] DEFAULT NULL, run boolean DEFAULT false, time_limit interval DEFAULT '10s', top integer DEFAULT 20)
RETURNS SETOF checked_statement BEGIN ATOMIC
  SELECT * FROM rank_workload(queries, run, time_limit, top, current_setting('search_path'));
END;
COMMENT ON FUNCTION check_workload IS 'ranks these queries, or the heaviest that have run, by what they gain';
