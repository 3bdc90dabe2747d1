-- The functions that take a query refuse bad text clearly, plan with the rights of their caller, and run nothing.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
-- What each function makes of a text. They should all agree, and give one line.
CREATE FUNCTION outcomes(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  name text;
  seen text[];
BEGIN
  FOREACH name IN ARRAY '{trace, memo, logical_plan, physical_plan, compare, report}'::text[] LOOP
    BEGIN
      EXECUTE format('SELECT FROM optimizer.%I($1)', name) USING query;
      seen := array_append(seen, 'ok');
    EXCEPTION WHEN OTHERS THEN
      seen := array_append(seen, SQLSTATE || ' ' || SQLERRM);
    END;
  END LOOP;
  RETURN QUERY SELECT DISTINCT unnest(seen) ORDER BY 1;
END $$;

\set query 'SELECT s.id FROM ships s WHERE EXISTS (SELECT FROM ports p WHERE p.zone = s.tons)'
SELECT outcomes(:'query');
SELECT outcomes(:'query' || '; -- and a comment');
SELECT outcomes('SELECT * FROM ships WHERE tons > $1');
SELECT optimizer.logical_plan(:'query') ~ 'ships.*ports', optimizer.physical_plan(:'query') ~ 'ships';

CREATE SEQUENCE counter;
SELECT outcomes('SELECT nextval(''counter'') FROM ships');
SELECT is_called FROM counter;

SET optimizer.enabled = off;
SELECT outcomes(:'query');
SET optimizer.enabled = on;

SELECT outcomes(NULL);
SELECT outcomes('');
SELECT outcomes(' /* nothing */ ;');
SELECT outcomes('SELECT 1; SELECT 2');
SELECT outcomes('DROP TABLE ships');
SELECT outcomes('SELECT * INTO copied FROM ships');
SELECT outcomes('DELETE FROM ships');
SELECT outcomes('SELECT * FROM nowhere');
SELECT outcomes('SELECT $2');
SELECT outcomes('SELECT 1 / 0');
-- The position is within the query.
SELECT optimizer.memo('SELECT id FORM ships');
-- Only compare and report have something to say about a query that falls back.
SELECT outcomes('DELETE FROM ships WHERE CURRENT OF any_cursor');
-- A write is planned, and never run.
SELECT outcomes('WITH gone AS (DELETE FROM ships RETURNING id) SELECT * FROM gone');
SELECT outcomes('SELECT * FROM ships FOR UPDATE');
SELECT optimizer.report('UPDATE ships SET tons = 0', run => true);
SELECT count(*) FROM ships;

CREATE ROLE regress_optimizer_user;
GRANT SELECT ON ships TO regress_optimizer_user;
-- The statistics hold a value from rows that the user cannot see.
CREATE TABLE logs (ship_id int, entry text);
INSERT INTO logs SELECT g % 4, CASE WHEN g % 4 = 1 THEN 'plain' ELSE 'classified' END FROM generate_series(1, 100) g;
ANALYZE logs;
ALTER TABLE logs ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON logs USING (ship_id = 1);
GRANT SELECT ON logs TO regress_optimizer_user;
CREATE FUNCTION leak(text, text) RETURNS bool LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  IF $1 = 'classified' THEN RAISE 'leaked'; END IF;
  RETURN $1 = $2;
END $$;
CREATE OPERATOR === (FUNCTION = leak, LEFTARG = text, RIGHTARG = text, RESTRICT = eqsel, JOIN = eqjoinsel);
\set logs 'SELECT entry, count(*) FROM logs JOIN ships ON id = ship_id WHERE entry === ''plain'' GROUP BY 1'
-- A user who may read it all does get that value passed to the operator.
SELECT outcomes(:'logs');

SET ROLE regress_optimizer_user;
SELECT count(*) > 0 FROM optimizer.rules;
SELECT outcomes('SELECT * FROM ships');
SELECT outcomes(:'query');
SELECT outcomes('SELECT s.id FROM ships s LEFT JOIN ports USING (id)');
SELECT outcomes(:'logs');
SELECT concat(optimizer.report(:'logs', true), ARRAY(SELECT optimizer.trace(:'logs')), ARRAY(SELECT optimizer.memo(:'logs'))) ~ 'classified';
RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;
