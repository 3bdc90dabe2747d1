-- A statement too simple to gain goes straight to the stock planner, which is no fallback and so raises no error.
\i sql/include/setup.sql

SET optimizer.bypass = on;
SELECT planner('SELECT 1');
SELECT planner('SELECT tons FROM ships WHERE id = 3');
SELECT tons FROM ships WHERE id = 3;
SELECT planner('SELECT * FROM (SELECT count(*) FROM ships WHERE tons > 5) s');
SELECT planner('SELECT * FROM ships JOIN ports USING (id)');
SELECT planner('SELECT * FROM ships WHERE port_id IN (SELECT id FROM ports)');
CREATE VIEW docked AS SELECT * FROM ships JOIN ports USING (id);
SELECT planner('SELECT * FROM docked');

SET optimizer.bypass = off;
SELECT planner('SELECT 1');
SELECT planner('SELECT tons FROM ships WHERE id = 3');
