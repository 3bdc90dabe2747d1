-- about: An ordered scan uses the partitions' indexes, though an empty default partition has none.
-- setup
CREATE TABLE pt (id int, k int, v int) PARTITION BY RANGE (k);
DO $$ BEGIN FOR i IN 0..9 LOOP EXECUTE format('CREATE TABLE pt_%s PARTITION OF pt FOR VALUES FROM (%s) TO (%s)', i, i * 2000, (i + 1) * 2000); END LOOP; END $$;
INSERT INTO pt SELECT i, i % 20000, i % 50 FROM generate_series(1, 300000) i;
DO $$ BEGIN FOR i IN 0..9 LOOP EXECUTE format('CREATE INDEX ON pt_%s (id)', i); END LOOP; END $$;
CREATE TABLE pt_default PARTITION OF pt DEFAULT;
VACUUM ANALYZE;
-- query
SELECT id FROM pt WHERE v >= 0 ORDER BY id LIMIT 10;
