# What every file of specs/ starts with, after setup.sql. Only the reader has the optimizer on.

teardown { DROP EXTENSION optimizer; DROP SCHEMA public CASCADE; CREATE SCHEMA public; }

session reader
setup { LOAD 'optimizer'; SET optimizer.enabled = on; SET optimizer.bypass = off; SET optimizer.on_fallback = error; }
step force { SET optimizer.force_rules = MatchJoinView; }
step read { SELECT * FROM answer(); }
step read_prepared { SELECT * FROM answer(prepared => true); }
step r_begin { BEGIN; }
step r_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM regions; }
step r_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step r_write { INSERT INTO sales VALUES (1, 7); }
step r_savepoint { SAVEPOINT s; }
step r_undo { ROLLBACK TO s; }
step r_refresh { REFRESH MATERIALIZED VIEW totals; }
step r_fold { SELECT optimizer.fold_view('totals'); }
step r_commit { COMMIT; }

session writer
step w_begin { BEGIN; }
step w_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM regions; }
step write { INSERT INTO sales VALUES (1, 100); }
step write_partition { UPDATE sales_2 SET amount = 2; }
step write_replica { SET session_replication_role = replica; DELETE FROM sales_2; RESET session_replication_role; }
step write_dimension { DELETE FROM regions WHERE id = 2; }
step write_detached { INSERT INTO sales_2 VALUES (2, 5); }
step write_attached { INSERT INTO sales_3 VALUES (3, 5); }
step copy { COPY sales FROM PROGRAM 'echo 2,400' (FORMAT csv); }
step truncate { TRUNCATE sales_2; }
step attach { ALTER TABLE sales ATTACH PARTITION sales_3 FOR VALUES IN (3); }
step detach { ALTER TABLE sales DETACH PARTITION sales_2; }
step reattach { ALTER TABLE sales ATTACH PARTITION sales_2 FOR VALUES IN (2); }
step write_untracked { ALTER TABLE sales DISABLE TRIGGER ALL; INSERT INTO sales VALUES (1, 9); ALTER TABLE sales ENABLE TRIGGER ALL; }
step w_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step w_small_log { SET optimizer.max_backlog = 3; }
step w_usual_log { RESET optimizer.max_backlog; }
step w_commit { COMMIT; }
step w_rollback { ROLLBACK; }

session other_writer
step o_begin { BEGIN; }
step o_write { INSERT INTO sales VALUES (2, 2000); }
step o_fold { SELECT optimizer.fold_view('totals'); }
step o_commit { COMMIT; }
# Holds a REFRESH up after it has taken its snapshot.
step o_hold { BEGIN; LOCK regions; }

session refresher
step f_begin { BEGIN; }
step f_snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM regions; }
step refresh { REFRESH MATERIALIZED VIEW totals; }
step refresh_concurrently { REFRESH MATERIALIZED VIEW CONCURRENTLY totals; }
step disable { SELECT optimizer.disable_view('totals'); }
step enable { SET client_min_messages = warning; SELECT optimizer.enable_view('totals'); }
step live { SET client_min_messages = error; SELECT optimizer.enable_view('totals', live => true); }
step fold { SELECT optimizer.fold_view('totals'); }
step f_commit { COMMIT; }
step f_rollback { ROLLBACK; }
