-- about: A shared hash table's unmatched rows come out exactly once, in each run and in each batch.
-- setup
CREATE TABLE ports AS SELECT nullif(g, 7) AS id, repeat('p', 200) AS name FROM generate_series(1, 1500) g;
CREATE TABLE ships AS SELECT nullif(g * 3 % 2000, 9) AS port_id FROM generate_series(1, 15000) g WHERE g % 5 > 0;
ANALYZE ports, ships;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET enable_material = off;
SET enable_mergejoin = off;
CREATE VIEW runs AS SELECT generate_series(1, 2) AS run;
CREATE VIEW full_joined AS SELECT count(*) n, count(name) a, count(port_id) b FROM ports FULL JOIN ships ON id = port_id;
CREATE VIEW left_joined AS SELECT count(name) n, count(port_id) b FROM ports LEFT JOIN ships ON id = port_id;
CREATE VIEW unvisited AS SELECT count(name) n FROM ports WHERE NOT EXISTS (SELECT FROM ships WHERE id = port_id);
-- query
SELECT * FROM runs LEFT JOIN full_joined ON n > run;
SELECT * FROM runs LEFT JOIN left_joined ON n > run;
SELECT * FROM runs LEFT JOIN unvisited ON n > run;
-- The first run is abandoned midway.
SELECT run, count(*) FROM runs, LATERAL (SELECT FROM ports FULL JOIN ships ON id = port_id LIMIT 9 ^ (run * run)) j GROUP BY run;
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT * FROM runs LEFT JOIN full_joined ON n > run;
SELECT * FROM runs LEFT JOIN left_joined ON n > run;
SELECT * FROM runs LEFT JOIN unvisited ON n > run;
SELECT run, count(*) FROM runs, LATERAL (SELECT FROM ports FULL JOIN ships ON id = port_id LIMIT 9 ^ (run * run)) j GROUP BY run;
