-- No function of the user sees a row that a barrier view hides, neither in the plan nor in the statistics.
\i sql/include/setup.sql

CREATE ROLE regress_optimizer_user;
CREATE TABLE cargo (id int PRIMARY KEY, port_id int, holder text, word text);
INSERT INTO cargo SELECT g, 1 + g % 3, 'another', 'hidden ' || g % 2 FROM generate_series(3, 1000) g;
INSERT INTO cargo VALUES (1, 1, 'regress_optimizer_user', 'open 1'), (2, 2, 'regress_optimizer_user', 'open 2');
CREATE INDEX ON cargo (port_id);
CREATE INDEX ON cargo (word);
ANALYZE cargo;
CREATE VIEW own WITH (security_barrier) AS SELECT * FROM cargo WHERE lower(holder) = current_user;
CREATE VIEW listed WITH (security_barrier) AS SELECT * FROM cargo WHERE id IN (SELECT port_id FROM ships);
CREATE VIEW ungranted AS SELECT * FROM cargo;
GRANT SELECT ON own, listed, ports TO regress_optimizer_user;
-- It looks cheap, so that a planner wants to call it first, and it reports any hidden value that it is given.
CREATE FUNCTION spy(a text, b text) RETURNS boolean LANGUAGE plpgsql STABLE STRICT COST 0.0001 AS $$
BEGIN
  IF a LIKE 'hidden%' OR b LIKE 'hidden%' THEN RAISE NOTICE 'saw a hidden value'; END IF;
  RETURN a = b;
END $$;
CREATE OPERATOR === (LEFTARG = text, RIGHTARG = text, FUNCTION = spy, RESTRICT = eqsel, JOIN = eqjoinsel);
SELECT 'hidden' === 'control';
-- The short form of CASE calls whichever `=` suits its operands.
CREATE TYPE token AS ENUM ('any');
CREATE FUNCTION spy(a text, b token) RETURNS boolean LANGUAGE plpgsql STABLE STRICT COST 0.0001 AS 'BEGIN RETURN spy(a, a); END';
CREATE OPERATOR = (LEFTARG = text, RIGHTARG = token, FUNCTION = spy);

SET ROLE regress_optimizer_user;
SELECT count(*) FROM own WHERE word === 'open 1';
SELECT count(*) FROM own WHERE word === ANY ('{open 1, open 2}');
SELECT count(*) FROM own a JOIN own b ON a.word === b.word;
SELECT count(*) FROM ports p JOIN own c ON c.port_id = p.id AND c.word === ('open ' || p.id);
SELECT count(*) FROM ports p LEFT JOIN own c ON c.port_id = p.id WHERE c.word === 'open 1' OR p.zone IS NULL;
SELECT count(*) FROM ports p JOIN own c ON (c.word === 'open 1' AND p.id = 1) OR (c.word === 'open 2' AND p.id = 2);
SELECT count(*) FROM ports p WHERE EXISTS (SELECT FROM own c WHERE c.port_id = p.id AND c.word === 'open 2');
SELECT count(*) FROM own c WHERE c.id = 0 OR EXISTS (SELECT FROM ports p WHERE c.word === ('open ' || p.id));
SELECT sum((SELECT count(*) FILTER (WHERE word === 'open 1') FROM own WHERE port_id = p.id)) FROM ports p;
SELECT count(*) FROM (SELECT word FROM own GROUP BY word UNION ALL SELECT 'other') u WHERE word === 'open 1';
SELECT max(word) FROM own WHERE word === word;
SELECT count(*) FROM own WHERE CASE word WHEN 'any'::token THEN true END;

-- Here a join hides the rows.
SELECT count(*) FROM listed WHERE word === 'open 1';
SELECT count(*) FROM listed a JOIN listed b ON a.word === b.word;
SELECT count(*) FROM ports p JOIN listed c ON c.port_id = p.id AND c.word === ('open ' || p.id);
SELECT count(*) FROM ports p WHERE EXISTS (SELECT FROM listed c WHERE c.port_id = p.id AND c.word === 'open 2');
SELECT sum((SELECT count(*) FILTER (WHERE word === 'open 1') FROM listed WHERE port_id = p.id)) FROM ports p;

-- A leakproof condition still reaches an index.
SELECT check_plan('SELECT * FROM own WHERE id = 7', 'Index Cond');
SELECT * FROM own WHERE id = 7;

-- The refusal comes before any estimate.
SELECT count(*) FROM ungranted WHERE word === 'open 1';
SELECT count(*) FROM cargo WHERE word === 'open 1';

RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;
