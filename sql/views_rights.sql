\i sql/include/setup.sql
\i sql/include/views.sql
CREATE ROLE regress_owner;
CREATE ROLE regress_reader;
GRANT CREATE ON SCHEMA test TO regress_owner;
GRANT SELECT ON trips TO regress_owner;
SET ROLE regress_owner;
CREATE MATERIALIZED VIEW by_day AS SELECT port_id, day, count(*), sum(riders) FROM trips GROUP BY 1, 2;

-- Enabling takes the view's owner, with the right to make triggers.
SELECT enable('by_day');
RESET ROLE;
GRANT TRIGGER ON trips TO regress_owner;
SET ROLE regress_reader;
SELECT enable('by_day');
SET ROLE regress_owner;
SELECT enable('by_day');
SET ROLE regress_reader;
SELECT optimizer.disable_view('by_day');
DELETE FROM optimizer.table_changes;

-- A right on the view is neither enough nor needed.
RESET ROLE;
GRANT SELECT ON by_day TO regress_reader;
SET ROLE regress_reader;
:total;
SELECT source(:'total');
RESET ROLE;
REVOKE SELECT ON by_day FROM regress_reader;
GRANT SELECT (riders), INSERT ON trips TO regress_reader;
SET ROLE regress_reader;
SELECT source(:'total');
:total;
SELECT sum(riders) FROM trips GROUP BY day;

-- A writer needs no right on the log.
INSERT INTO trips VALUES (1, 1, 1000);
:total;
RESET ROLE;
REFRESH MATERIALIZED VIEW by_day;

-- A function outside a barrier sees nothing that it hides, although the materialized view holds that.
CREATE VIEW first_port WITH (security_barrier) AS SELECT port_id, count(*) FROM trips WHERE port_id = 1 GROUP BY 1;
CREATE FUNCTION peek(port_id int) RETURNS boolean STABLE COST 0.001 LANGUAGE plpgsql AS
$$ BEGIN RAISE NOTICE 'saw %', port_id; RETURN true; END $$;
GRANT SELECT ON first_port TO regress_reader;
SET ROLE regress_reader;
SELECT source('SELECT * FROM first_port WHERE peek(port_id)');
SELECT * FROM first_port WHERE peek(port_id);

-- Replacing a plain view does not get around the TRIGGER privilege.
RESET ROLE;
GRANT SELECT ON ships TO regress_owner;
SET ROLE regress_owner;
CREATE VIEW loads AS SELECT riders AS load FROM trips;
CREATE MATERIALIZED VIEW total_load AS SELECT sum(load) FROM loads;
SELECT enable('total_load');
CREATE OR REPLACE VIEW loads AS SELECT tons AS load FROM ships;
REFRESH MATERIALIZED VIEW total_load;
SELECT reason FROM optimizer.views WHERE view = 'total_load'::regclass;
DROP MATERIALIZED VIEW total_load;
SET ROLE regress_reader;

-- Row security that comes later holds, for a prepared statement too, and after a REFRESH that it has filtered.
PREPARE total AS :total;
EXECUTE total;
RESET ROLE;
ALTER TABLE trips ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_day ON trips USING (day = 1);
SET ROLE regress_reader;
EXECUTE total;
RESET ROLE;
REFRESH MATERIALIZED VIEW by_day;
SELECT source(:'total');
EXECUTE total;

SET client_min_messages = warning;
DROP OWNED BY regress_owner, regress_reader;
DROP ROLE regress_owner, regress_reader;
TABLE tracked;
