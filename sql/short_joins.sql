-- With the bypass on, a join of two tables that starts from one row goes to the stock planner.
\i sql/include/setup.sql
SET optimizer.bypass = on;
SELECT planner('SELECT * FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.id = 3');
SELECT planner('SELECT * FROM ships s, ports p WHERE p.id = s.port_id AND 1 = p.id');

-- No key picks one row here. The bypass's second test, for a cheap plan, is switched off.
SET optimizer.cost_parameters = 'effort.bypass_cost_per_table=0';
SELECT planner('SELECT * FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.tons = 50');
SELECT planner('SELECT * FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.id > 3');
SELECT planner('SELECT * FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.id = p.zone');
