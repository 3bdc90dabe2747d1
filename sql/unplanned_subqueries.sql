-- A statement needs rights on the tables that are left once constants are folded and unread outputs are dropped.
\i sql/include/setup.sql

CREATE TABLE admins (name name);
CREATE TABLE docs AS SELECT generate_series(1, 2) AS id;
CREATE TABLE notes (id int);
ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE ROLE regress_optimizer_reader;
GRANT SELECT ON docs, notes TO regress_optimizer_reader;
CREATE POLICY admins ON docs USING (current_user IN (SELECT name FROM admins));
CREATE POLICY readers ON docs FOR SELECT TO regress_optimizer_reader USING (true);
CREATE POLICY admins ON notes USING (current_user IN (SELECT name FROM admins));

CREATE FUNCTION outcome(query text, enabled text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  n bigint;
BEGIN
  PERFORM set_config('optimizer.enabled', enabled, true);
  EXECUTE query;
  GET DIAGNOSTICS n = ROW_COUNT;
  RETURN n || ' rows';
EXCEPTION WHEN insufficient_privilege THEN
  RETURN 'refused';
END $$;

SET ROLE regress_optimizer_reader;
SELECT outcome(query, 'off') AS stock, outcome(query, 'on') AS ours, query FROM unnest(ARRAY[
  'SELECT id, count(*) FROM docs GROUP BY id',
  'SELECT id FROM (SELECT id, (SELECT count(*) FROM admins) FROM docs) s',
  'WITH unread AS (TABLE admins) SELECT count(*) FROM docs',
  'SELECT CASE WHEN false THEN (SELECT count(*) FROM admins) END FROM docs',
  'SELECT id FROM docs WHERE true OR EXISTS (TABLE admins)',
  'SELECT id FROM docs WHERE EXISTS (SELECT (SELECT count(*) FROM admins) FROM docs)',
  'SELECT count(*) FROM notes',
  'SELECT count(*) FROM notes WHERE false',
  'SELECT id FROM docs WHERE false AND id::text::name IN (TABLE admins)',
  'SELECT count(*) FROM (TABLE admins) a WHERE false']) query;

RESET ROLE;
DROP OWNED BY regress_optimizer_reader;
DROP ROLE regress_optimizer_reader;
