-- No function of the user sees a row that a policy hides, neither in the plan nor in the statistics.
\i sql/include/setup.sql

CREATE ROLE regress_optimizer_user;
CREATE TABLE cargo (id int PRIMARY KEY, port_id int, holder text, word text);
INSERT INTO cargo SELECT g, 1 + g % 3, 'another', 'hidden ' || g % 2 FROM generate_series(3, 1000) g;
INSERT INTO cargo VALUES (1, 1, 'regress_optimizer_user', 'open 1'), (2, 2, 'regress_optimizer_user', 'open 2');
CREATE INDEX ON cargo (port_id);
CREATE INDEX ON cargo (word);
ANALYZE cargo;
ALTER TABLE cargo ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON cargo USING (lower(holder) = current_user);
GRANT SELECT ON cargo, ports TO regress_optimizer_user;
-- It looks cheap, so that a planner wants to call it first, and it reports any hidden value that it is given.
CREATE FUNCTION spy(a text, b text) RETURNS boolean LANGUAGE plpgsql STABLE STRICT COST 0.0001 AS $$
BEGIN
  IF a LIKE 'hidden%' OR b LIKE 'hidden%' THEN RAISE NOTICE 'saw a hidden value'; END IF;
  RETURN a = b;
END $$;
CREATE OPERATOR === (LEFTARG = text, RIGHTARG = text, FUNCTION = spy, RESTRICT = eqsel, JOIN = eqjoinsel);
SELECT 'hidden' === 'control';

PREPARE cached AS SELECT count(*) FROM cargo JOIN ports ON ports.id = port_id;
EXECUTE cached;
SET ROLE regress_optimizer_user;
EXECUTE cached;
SELECT count(*) FROM cargo WHERE word === 'open 1';
SELECT count(*) FROM cargo WHERE word === ANY ('{open 1, open 2}');
SELECT count(*) FROM cargo a JOIN cargo b ON a.word === b.word;
SELECT count(*) FROM ports p JOIN cargo c ON c.port_id = p.id AND c.word === ('open ' || p.id);
SELECT count(*) FROM ports p LEFT JOIN cargo c ON c.port_id = p.id WHERE c.word === 'open 1' OR p.zone IS NULL;
SELECT count(*) FROM ports p JOIN cargo c ON (c.word === 'open 1' AND p.id = 1) OR (c.word === 'open 2' AND p.id = 2);
SELECT count(*) FROM ports p WHERE EXISTS (SELECT FROM cargo c WHERE c.port_id = p.id AND c.word === 'open 2');
SELECT count(*) FROM cargo c WHERE c.id = 0 OR EXISTS (SELECT FROM ports p WHERE c.word === ('open ' || p.id));
SELECT sum((SELECT count(*) FILTER (WHERE word === 'open 1') FROM cargo WHERE port_id = p.id)) FROM ports p;
SELECT count(*) FROM (SELECT word FROM cargo GROUP BY word UNION ALL SELECT 'other') u WHERE word === 'open 1';
SELECT max(word) FROM cargo WHERE word === word;

-- A leakproof condition still reaches an index.
SELECT check_plan('SELECT * FROM cargo WHERE id = 7', 'Index Cond');
SELECT * FROM cargo WHERE id = 7;

-- A policy with a subquery, which reads its table with the caller's rights.
RESET ROLE;
CREATE POLICY docked ON cargo AS RESTRICTIVE USING (port_id IN (SELECT port_id FROM ships WHERE tons > 60));
SET ROLE regress_optimizer_user;
EXECUTE cached;
RESET ROLE;
GRANT SELECT ON ships TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
EXECUTE cached;
SELECT count(*) FROM cargo a JOIN cargo b ON a.word === b.word;
SET row_security = off;
EXECUTE cached;
RESET row_security;

-- The plan of an inlined function belongs to the role that it was made for.
RESET ROLE;
CREATE FUNCTION all_cargo() RETURNS SETOF cargo LANGUAGE sql STABLE AS 'SELECT * FROM cargo';
PREPARE inlined AS SELECT count(*) FROM all_cargo();
EXECUTE inlined;
SET ROLE regress_optimizer_user;
EXECUTE inlined;

-- A policy may lock rows.
RESET ROLE;
CREATE POLICY pinned ON cargo AS RESTRICTIVE USING (EXISTS (SELECT FROM ports WHERE id = port_id FOR SHARE));
GRANT UPDATE ON ports TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
EXECUTE cached;
SELECT xmax <> 0 FROM ports WHERE id = 2;

RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;
