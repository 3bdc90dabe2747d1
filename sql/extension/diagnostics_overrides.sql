-- The library reads the columns by position.
CREATE TABLE override_list (
  query_id bigint NOT NULL,
  shape bigint NOT NULL,  -- The query id once all values are alike, which any example of the statement shares.
  use_stock boolean NOT NULL,
  disabled_rules text NOT NULL,
  query text NOT NULL,
  search_path text NOT NULL,
  hints text NOT NULL DEFAULT '',
  loose_shape bigint,  -- The shape without OFFSET and the select list. Null unless the override is loose.
  tables bigint NOT NULL DEFAULT 0,  -- A digest of the query's tables, or 0. It spares most statements their shapes.
  portable_shape bigint,  -- Coarser shapes, which neither a restore nor a major upgrade of the server changes.
  portable_loose_shape bigint,
  identified_by integer  -- The server's major version for which the ids hold. Under any other, the portable shapes match too.
);
ALTER TABLE override_list REPLICA IDENTITY FULL;  -- Or a publication of all tables would forbid deleting from it.
SELECT pg_catalog.pg_extension_config_dump('override_list',
  'WHERE false UNION ALL SELECT query_id, shape, use_stock, disabled_rules, query, search_path, hints, loose_shape, '
  'tables, portable_shape, portable_loose_shape, NULL FROM optimizer.override_list');

CREATE TYPE query_ids AS (
  query_id bigint, shape bigint, loose_shape bigint, tables bigint, portable_shape bigint, portable_loose_shape bigint);

CREATE FUNCTION identify(query text, search_path text)
RETURNS SETOF query_ids AS 'MODULE_PATHNAME', 'optimizer_identify' LANGUAGE C ROWS 1;

CREATE FUNCTION last_use(shape bigint, hints text, OUT applied_at timestamptz, OUT failed_at timestamptz)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_last_use' LANGUAGE C STRICT ROWS 1;

CREATE FUNCTION rules_named(list text) RETURNS text AS 'MODULE_PATHNAME', 'optimizer_rules_named' LANGUAGE C STABLE;

CREATE FUNCTION announce_overrides() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_announce_overrides' LANGUAGE C;
REVOKE EXECUTE ON FUNCTION announce_overrides FROM PUBLIC;
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON override_list
EXECUTE FUNCTION announce_overrides();

-- No row, if the text is no longer valid.
CREATE FUNCTION identify_again(query text, search_path text)
RETURNS SETOF query_ids AS 'MODULE_PATHNAME', 'optimizer_identify_again' LANGUAGE C STRICT ROWS 1;

CREATE FUNCTION server_major() RETURNS integer STABLE RETURN current_setting('server_version_num')::integer / 10000;

-- Whether the row is the override of queries with these ids. Null stands for false.
CREATE FUNCTION matches(stored override_list, ids query_ids) RETURNS boolean STABLE
RETURN stored.shape = ids.shape
  OR (stored.identified_by IS DISTINCT FROM server_major() AND stored.portable_shape IN (ids.portable_shape, ids.shape));
CREATE FUNCTION matches_loosely(stored override_list, ids query_ids) RETURNS boolean STABLE
RETURN stored.loose_shape = ids.loose_shape
  OR (stored.identified_by IS DISTINCT FROM server_major() AND stored.portable_loose_shape = ids.portable_loose_shape);

-- Ids rest on object ids, so a restored row needs new ones. But a restore loads it before the triggers, the rules, the
-- primary keys and all that relies on those. So unless the portable shape comes out as it was dumped, the dumped one
-- matches too. A dump of 0.1.0 has none, and its shape stands in. Only set_override's rows come without a shape.
CREATE FUNCTION identify_row() RETURNS trigger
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
CREATE TRIGGER identify BEFORE INSERT ON override_list FOR EACH ROW EXECUTE FUNCTION identify_row();
ALTER TABLE override_list ENABLE ALWAYS TRIGGER announce, ENABLE ALWAYS TRIGGER identify;

CREATE VIEW overrides WITH (security_invoker) AS
SELECT query_id, use_stock, disabled_rules,
       EXISTS (SELECT FROM identify_again(o.query, o.search_path) i WHERE matches(o, i)) AS is_current, query,
       hints, loose_shape IS NOT NULL AS loose, u.applied_at AS last_applied, u.failed_at AS last_failed
FROM override_list o, last_use(o.shape, o.hints) u;
COMMENT ON VIEW overrides IS 'the queries that get the stock planner, or are planned with hints or without some rules';

-- pg_dump has to read the table. Others may not, as the texts may hold private values.
GRANT SELECT ON override_list, overrides TO pg_database_owner;

-- The caller's search path, as it would hold for any user. The functions that need it fix their own, so they are told.
CREATE FUNCTION current_path() RETURNS text STABLE
RETURN (SELECT coalesce(string_agg(quote_ident(name), ', '), '') FROM unnest(current_schemas(false)) name);

-- Takes a query id, or the text of a query. The other is looked up.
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

CREATE FUNCTION remove_override(query_id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  DELETE FROM optimizer.override_list o WHERE o.query_id = remove_override.query_id;
  IF NOT FOUND THEN
    RAISE undefined_object USING MESSAGE = 'that query has no override',
      HINT = 'The view optimizer.overrides lists them.';
  END IF;
END $$;
CREATE FUNCTION remove_override(query text) RETURNS void
RETURN remove_override((
  SELECT o.query_id FROM find_query(NULL, query, current_path()) target
  LEFT JOIN override_list o ON matches(o, target.ids) OR matches_loosely(o, target.ids)
  ORDER BY matches(o, target.ids) IS true DESC, o.query = target.query DESC, o.query_id LIMIT 1));
COMMENT ON FUNCTION remove_override(bigint) IS 'removes the override with this id in optimizer.overrides';
COMMENT ON FUNCTION remove_override(text) IS 'removes the override of queries like this one';
