
-- These functions run with the caller's rights, and reach the two tables through views that show only the caller's rows.
-- Those that read the caller's SQL keep its search_path, and have bodies that are bound when they are created.
CREATE TABLE lattices (name text PRIMARY KEY, owner name NOT NULL DEFAULT current_user, star text NOT NULL);
CREATE TABLE tiles (view regclass PRIMARY KEY, lattice text NOT NULL);
SELECT pg_catalog.pg_extension_config_dump('lattices', '');
SELECT pg_catalog.pg_extension_config_dump('tiles', '');

CREATE VIEW own_lattices AS
SELECT * FROM lattices
WHERE coalesce(pg_has_role(to_regrole(quote_ident(owner)), 'USAGE'), current_setting('is_superuser')::boolean)
WITH CHECK OPTION;

CREATE VIEW own_tiles AS
SELECT * FROM tiles
WHERE lattice IN (SELECT name FROM own_lattices) AND pg_has_role((SELECT relowner FROM pg_class WHERE oid = view), 'USAGE')
WITH CHECK OPTION;

GRANT SELECT ON lattices, tiles TO PUBLIC;
GRANT SELECT, INSERT, UPDATE, DELETE ON own_lattices TO PUBLIC;
GRANT SELECT, INSERT ON own_tiles TO PUBLIC;

CREATE FUNCTION checked_star(star text) RETURNS text AS 'MODULE_PATHNAME', 'optimizer_checked_star' LANGUAGE C;

CREATE FUNCTION choose_tiles(star text, budget text, queries text[],
  OUT tile integer, OUT columns text[], OUT rows bigint, OUT bytes bigint, OUT benefit double precision, OUT definition text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_choose_tiles' LANGUAGE C;

-- As enable_view and REFRESH, but the tile's own query may be answered from a finer tile.
CREATE FUNCTION enable_tile(view regclass, max_staleness interval DEFAULT '0', live boolean DEFAULT false)
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_enable_tile' LANGUAGE C
SET optimizer.enabled = on SET optimizer.on_fallback = silent;
CREATE FUNCTION refresh_tile(view regclass) RETURNS void AS 'MODULE_PATHNAME', 'optimizer_refresh_tile' LANGUAGE C
SET optimizer.enabled = on SET optimizer.on_fallback = silent;

CREATE FUNCTION star_of(name text) RETURNS text LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  star text := (SELECT l.star FROM optimizer.lattices l WHERE l.name = star_of.name);
BEGIN
  IF star IS NULL THEN
    RAISE undefined_object USING MESSAGE = format('lattice "%s" does not exist', name);
  END IF;
  RETURN star;
END $$;

CREATE FUNCTION lock_lattice(name text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM FROM optimizer.own_lattices l WHERE l.name = lock_lattice.name FOR UPDATE;
  IF NOT FOUND THEN
    PERFORM optimizer.star_of(name);
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of lattice "%s"', name);
  END IF;
END $$;

-- Dropping a view removes its row from `tiles`.
CREATE FUNCTION drop_tiles(name text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  views text;
BEGIN
  PERFORM optimizer.lock_lattice(name);
  views := (SELECT string_agg(view::text, ', ') FROM optimizer.tiles WHERE lattice = name);
  IF views IS NOT NULL THEN
    EXECUTE 'DROP MATERIALIZED VIEW ' || views;
  END IF;
END $$;

CREATE FUNCTION add_lattice(name text, star text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF coalesce(name, '') = '' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'a lattice needs a name';
  END IF;
  IF EXISTS (SELECT FROM optimizer.lattices l WHERE l.name = add_lattice.name) THEN
    RAISE duplicate_object USING MESSAGE = format('lattice "%s" already exists', name);
  END IF;
  INSERT INTO optimizer.own_lattices VALUES (name, current_user, star);
END $$;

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

CREATE FUNCTION create_lattice(name text, star text) RETURNS void
BEGIN ATOMIC
  SELECT add_lattice(name, checked_star(star));
END;
COMMENT ON FUNCTION create_lattice IS 'declares a star or a snowflake, for which tiles can then be built';

CREATE FUNCTION drop_lattice(name text) RETURNS void
BEGIN ATOMIC
  SELECT drop_tiles(name);
  DELETE FROM own_lattices l WHERE l.name = drop_lattice.name;
END;
COMMENT ON FUNCTION drop_lattice IS 'drops a lattice and its tiles';

CREATE FUNCTION suggest_tiles(name text, budget text, queries text[] DEFAULT NULL)
RETURNS TABLE (tile integer, columns text[], rows bigint, bytes bigint, benefit double precision, definition text)
BEGIN ATOMIC
  SELECT * FROM choose_tiles(star_of(name), budget, queries);
END;
COMMENT ON FUNCTION suggest_tiles IS 'the summary tables with the most benefit per byte, from a sample of the star';

-- The finest first, so that the coarser ones can be computed from them.
CREATE FUNCTION build_tiles(name text, budget text, queries text[] DEFAULT NULL, max_staleness interval DEFAULT '0',
  live boolean DEFAULT false) RETURNS void
BEGIN ATOMIC
  SELECT lock_lattice(name);
  SELECT replace_tiles(name, budget, current_schema(),
                       ARRAY(SELECT definition FROM suggest_tiles(name, budget, queries) ORDER BY rows DESC, tile),
                       max_staleness, live);
END;
COMMENT ON FUNCTION build_tiles IS 'replaces the tiles of a lattice by the suggested ones, and enables them';

CREATE FUNCTION refresh_tiles(name text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  tile regclass;
BEGIN
  PERFORM optimizer.lock_lattice(name);
  FOREACH tile IN ARRAY ARRAY(SELECT t.view FROM optimizer.tiles t JOIN pg_class c ON c.oid = t.view
                              WHERE t.lattice = name ORDER BY c.reltuples DESC, c.relnatts DESC, c.oid) LOOP
    PERFORM optimizer.refresh_tile(tile);
    RAISE NOTICE 'refreshed %', tile;
  END LOOP;
END $$;
COMMENT ON FUNCTION refresh_tiles IS 'refreshes the tiles of a lattice, the coarse ones from finer ones';
