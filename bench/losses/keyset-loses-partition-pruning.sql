-- about: A keyset page that is written with OR prunes partitions.
-- setup
CREATE TABLE pt (id int, k int, v int) PARTITION BY RANGE (k);
DO $$ BEGIN FOR i IN 0..499 LOOP EXECUTE format('CREATE TABLE pt_%s PARTITION OF pt FOR VALUES FROM (%s) TO (%s)', i, i * 40, (i + 1) * 40); END LOOP; END $$;
INSERT INTO pt SELECT i, i % 20000, i % 50 FROM generate_series(1, 300000) i;
CREATE INDEX ON pt (k, id);
VACUUM ANALYZE;
-- query
SELECT * FROM pt WHERE k > 19990 OR (k = 19990 AND id > 5) ORDER BY k, id LIMIT 20;
