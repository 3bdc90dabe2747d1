-- A scan under row security runs in workers if its policy's subqueries allow that.
\i sql/include/setup.sql
SET optimizer.batch = off;  -- The checks name the executor's own nodes.

CREATE ROLE regress_optimizer_user;
CREATE TABLE crates (id int PRIMARY KEY, port_id int, kilos int);
INSERT INTO crates SELECT g, g % 4, g % 3 FROM generate_series(1, 20000) g;
CREATE TABLE loads (port_id int, kilos int) PARTITION BY LIST (port_id);
CREATE TABLE loads_1 PARTITION OF loads FOR VALUES IN (1);
CREATE TABLE loads_rest PARTITION OF loads DEFAULT;
INSERT INTO loads SELECT port_id, kilos FROM crates;
ANALYZE crates, loads;
ALTER TABLE crates ENABLE ROW LEVEL SECURITY;
ALTER TABLE loads ENABLE ROW LEVEL SECURITY;
GRANT SELECT ON crates, loads, ports TO regress_optimizer_user;
CREATE FUNCTION own_port() RETURNS int LANGUAGE plpgsql STABLE PARALLEL RESTRICTED AS
  $$BEGIN RETURN current_setting('test.port'); END$$;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET min_parallel_index_scan_size = 0;
SET max_parallel_workers_per_gather = 2;
SET cpu_operator_cost = 0.1;
SET test.port = 1;
\set grouped 'SELECT kilos, count(*) FROM crates GROUP BY kilos ORDER BY kilos'
\set joined 'SELECT count(*) FROM loads l JOIN crates c ON c.id = l.kilos + 1'

-- The leader runs an InitPlan, even one that a worker could not, and passes on its result.
CREATE POLICY own ON crates USING (port_id = (SELECT own_port()));
CREATE POLICY own ON loads USING (port_id = (SELECT own_port()));
SET ROLE regress_optimizer_user;
SELECT check_plan(:'grouped', 'InitPlan.*Gather.*Parallel Seq Scan');
SELECT check_plan(:'joined', 'Gather.*(Join|Loop)');
PREPARE grouped AS :grouped;
EXECUTE grouped;
:joined;
SET test.port = 2;
SET parallel_leader_participation = off;
EXECUTE grouped;
:joined;

-- Each worker runs a hashed SubPlan.
RESET ROLE;
ALTER POLICY own ON crates USING (port_id IN (SELECT id FROM ports WHERE zone = 10));
SET ROLE regress_optimizer_user;
SELECT check_plan(:'grouped', 'Gather.*Parallel Seq Scan.*hashed');
:grouped;

-- No worker can run a correlated SubPlan.
RESET ROLE;
ALTER POLICY own ON crates USING (10 = (SELECT zone FROM ports WHERE ports.id = port_id));
SET ROLE regress_optimizer_user;
SELECT check_plan(:'grouped', lacks => 'Parallel Seq Scan on crates');
:grouped;

-- A Gather would run this InitPlan although the CASE never asks for it.
RESET ROLE;
ALTER POLICY own ON crates USING (CASE WHEN kilos < 9 THEN port_id = 1 ELSE port_id = (SELECT own_port()) END);
SET ROLE regress_optimizer_user;
SET test.port = 'none';
:grouped;

RESET ROLE;
DROP OWNED BY regress_optimizer_user;
DROP ROLE regress_optimizer_user;
