-- optimizer.stats counts statements by their fate, and optimizer.status() tells whether the library is at work.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
SET optimizer.bypass = on;
SET optimizer.on_fallback = silent;
SELECT optimizer.use_stock_planner('SELECT count(*) FROM ports a, ports b') AS id, now() AS before \gset
SELECT optimizer.reset_stats();
SELECT count(*) FROM ships JOIN ports USING (id);
SELECT count(*) FROM ships JOIN ports USING (id) WHERE zone = 10;
SELECT count(*) FROM ships;
SELECT count(*) FROM ports a, ports b;
SELECT count(*) FROM ships TABLESAMPLE BERNOULLI ((SELECT 100));
UPDATE ships SET tons = tons;
-- Nothing counts while it is off, nor does a comparison.
SET optimizer.enabled = off;
SELECT count(*) FROM optimizer.compare('SELECT FROM ships, ports', true);
SELECT outcome, reason, statements, planning_ms > 0, (scope = 'server') = (current_setting('shared_preload_libraries') ~ 'optimizer'), since >= :'before'
FROM optimizer.stats ORDER BY outcome, reason COLLATE "C";
SELECT optimizer.reset_stats();
SELECT outcome, statements, planning_ms FROM optimizer.stats ORDER BY 1;

CREATE ROLE regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT count(*) FROM optimizer.stats;
SELECT optimizer.reset_stats();
SELECT loaded, enabled FROM optimizer.status();
RESET ROLE;
SET optimizer.enabled = on;
SELECT loaded, enabled FROM optimizer.status();
DROP ROLE regress_optimizer_user;
