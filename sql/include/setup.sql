-- Every test starts here: in an empty schema of its own, with the optimizer planning every query.
\set ECHO none
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS test CASCADE;
DROP EXTENSION IF EXISTS optimizer;
CREATE SCHEMA test;
GRANT USAGE ON SCHEMA test TO PUBLIC;
SET search_path = test;
RESET client_min_messages;

CREATE TABLE ports (id int PRIMARY KEY, zone int);
CREATE TABLE ships (id int PRIMARY KEY, port_id int, tons int);
INSERT INTO ports VALUES (1, 10), (2, 10), (3, NULL);
INSERT INTO ships VALUES (1, 1, 50), (2, 1, 50), (3, 2, 70), (4, NULL, NULL);
ANALYZE ports, ships;

-- Plans print differently from one server version to the next, so tests search them instead of showing them.
CREATE FUNCTION plan_text(query text, options text DEFAULT 'COSTS OFF') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  line text;
  plan text := '';
BEGIN
  FOR line IN EXECUTE format('EXPLAIN (%s) %s', options, query) LOOP
    plan := plan || line || E'\n';
  END LOOP;
  RETURN plan;
END $$;

CREATE FUNCTION planner(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN coalesce(substring(plan_text(query) FROM '(?n)^Optimizer: (.*)$'), 'no Optimizer line');
END $$;

-- Says "ok" if the plan is ours, matches one pattern and does not match the other. Otherwise it shows the plan.
CREATE FUNCTION check_plan(query text, has text DEFAULT '', lacks text DEFAULT NULL, options text DEFAULT 'COSTS OFF')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan text := plan_text(query, options);
BEGIN
  RETURN CASE WHEN plan ~ 'Optimizer: cascades' AND plan ~ has AND (plan ~ lacks) IS NOT TRUE THEN 'ok' ELSE plan END;
END $$;

LOAD 'optimizer';
SET optimizer.enabled = on;
SET optimizer.bypass = off;
SET optimizer.autopilot = off;
SET optimizer.on_fallback = error;
\pset format unaligned
\pset tuples_only on
\pset null NULL
\set SHOW_CONTEXT never
\set ECHO all
