-- Folding and estimation run functions whose own queries enter the planner while it is at work.
\i sql/include/setup.sql

CREATE FUNCTION nested(depth int) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  result bigint := 0;
BEGIN
  IF depth > 0 THEN
    EXECUTE format('SELECT count(*) + nested(%s) FROM ships JOIN ports USING (id)', depth - 1) INTO result;
  END IF;
  RETURN result;
END $$;
\set query 'SELECT count(*) FROM ships s JOIN ports p ON p.id = s.port_id'
SELECT check_plan(:'query' || ' WHERE tons > nested(20)', 'tons > ''60''');
:query WHERE tons > nested(20);

CREATE FUNCTION lightest() RETURNS int LANGUAGE plpgsql STABLE
  AS 'BEGIN RETURN (SELECT min(tons) FROM ships JOIN ports USING (id)); END';
:query WHERE tons > lightest();

-- The inner planning fails or falls back, and the outer goes on.
CREATE FUNCTION recovers() RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  EXECUTE 'SELECT FROM ships JOIN ports USING (id) WHERE tons > 1 / 0';
EXCEPTION WHEN division_by_zero THEN
  RETURN 60;
END $$;
:query WHERE tons > recovers();

CREATE FUNCTION falls_back() RETURNS bigint LANGUAGE plpgsql IMMUTABLE SET optimizer.on_fallback = silent
  AS 'BEGIN RETURN (SELECT 15 * count(*) FROM ships TABLESAMPLE BERNOULLI ((SELECT 100))); END';
SELECT planner(:'query' || ' WHERE tons > falls_back()');
:query WHERE tons > falls_back();

-- Endless re-entry ends in the server's stack check.
CREATE FUNCTION endless() RETURNS int LANGUAGE plpgsql IMMUTABLE
  AS $$BEGIN EXECUTE 'SELECT endless() FROM ships, ports'; RETURN 1; END$$;
SET optimizer.on_fallback = silent;
\set VERBOSITY sqlstate
SELECT endless();
SELECT planner(:'query');
