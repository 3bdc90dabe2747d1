-- Every relation that a query mentions is checked, whether or not the plan reads it.
\i sql/include/setup.sql

CREATE ROLE regress_optimizer_user;
CREATE ROLE regress_optimizer_owner;
GRANT SELECT ON ships, ports TO regress_optimizer_user;
\set removed_join 'SELECT count(*) FROM ships s LEFT JOIN ports p ON p.id = s.port_id'
\set false_filter 'SELECT count(*) FROM ships s JOIN ports p USING (id) WHERE false'
SET ROLE regress_optimizer_user;
SELECT check_plan(:'removed_join', lacks => 'ports'), check_plan(:'false_filter', lacks => 'Scan');
PREPARE cached AS :removed_join;
EXECUTE cached;

RESET ROLE;
REVOKE SELECT ON ports FROM regress_optimizer_user;
SET ROLE regress_optimizer_user;
EXECUTE cached;
:removed_join;
:false_filter;
EXPLAIN :removed_join;
SELECT count(*) FROM ships JOIN ports USING (id);
SELECT count(*) FROM ships WHERE EXISTS (SELECT FROM ports WHERE false);
SELECT id FROM ships UNION ALL SELECT id FROM ports WHERE false;
WITH stored AS MATERIALIZED (SELECT * FROM ports) SELECT count(*) FROM ships, stored WHERE false;

-- Columns.
RESET ROLE;
GRANT SELECT (id) ON ports TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT count(p.id) FROM ships s JOIN ports p ON p.id = s.port_id;
SELECT count(p.zone) FROM ships s JOIN ports p ON p.id = s.port_id;
SELECT count(p) FROM ships s JOIN ports p ON p.id = s.port_id;
SELECT count(*) FROM (SELECT id, zone AS unread FROM ports) p;

-- A view reads with its owner's rights, or with security_invoker the caller's.
RESET ROLE;
CREATE VIEW zones AS SELECT id, zone FROM ports;
CREATE VIEW own_zones WITH (security_invoker) AS SELECT id, zone FROM ports;
CREATE VIEW ungranted AS SELECT id FROM ports;
ALTER VIEW zones OWNER TO regress_optimizer_owner;
GRANT SELECT ON ports TO regress_optimizer_owner;
GRANT SELECT ON zones, own_zones TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT sum(zone) FROM ships JOIN zones USING (id);
SELECT sum(zone) FROM ships JOIN own_zones USING (id);
SELECT count(*) FROM ships LEFT JOIN ungranted USING (id);
RESET ROLE;
REVOKE SELECT ON ports FROM regress_optimizer_owner;
SET ROLE regress_optimizer_user;
SELECT count(*) FROM ships LEFT JOIN zones USING (id);

-- An inlined function brings a table that the query does not name, and needs EXECUTE although it is never called.
RESET ROLE;
CREATE FUNCTION all_ports() RETURNS SETOF ports LANGUAGE sql STABLE AS 'SELECT * FROM ports';
\set inlined 'SELECT count(*) FROM ships LEFT JOIN all_ports() USING (id)'
SELECT check_plan(:'inlined', lacks => 'ports');
SET ROLE regress_optimizer_user;
:inlined;
RESET ROLE;
GRANT SELECT ON ports TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
:inlined;
RESET ROLE;
REVOKE EXECUTE ON FUNCTION all_ports FROM PUBLIC;
SET ROLE regress_optimizer_user;
:inlined;

-- Rights on a partitioned table cover its partitions, but only through it.
RESET ROLE;
CREATE TABLE trips (day int) PARTITION BY LIST (day);
CREATE TABLE trips_1 PARTITION OF trips FOR VALUES IN (1);
INSERT INTO trips VALUES (1);
GRANT SELECT ON trips TO regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT count(*) FROM ships JOIN trips ON day = id;
SELECT count(*) FROM ships JOIN trips_1 ON day = id;

RESET ROLE;
DROP OWNED BY regress_optimizer_user, regress_optimizer_owner;
DROP ROLE regress_optimizer_user, regress_optimizer_owner;
