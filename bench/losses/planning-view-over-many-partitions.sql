-- about: A look-up in one of 500 partitions is planned quickly, though an enabled view covers them all.
-- setup
CREATE EXTENSION IF NOT EXISTS optimizer;
CREATE TABLE pt (id int, k int, v int) PARTITION BY RANGE (k);
DO $$ BEGIN FOR i IN 0..499 LOOP EXECUTE format('CREATE TABLE pt_%s PARTITION OF pt FOR VALUES FROM (%s) TO (%s)', i, i * 40, (i + 1) * 40); END LOOP; END $$;
INSERT INTO pt SELECT i, i % 20000, i % 50 FROM generate_series(1, 300000) i;
VACUUM ANALYZE;
CREATE MATERIALIZED VIEW mv AS SELECT k, count(*) FROM pt GROUP BY k;
SELECT optimizer.enable_view('mv');
-- query
SELECT count(*) FROM pt WHERE k = 77;
