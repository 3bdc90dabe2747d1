-- No table has more rows than ANALYZE samples, so the statistics are the same in each run.
SET jit = off;
SET max_parallel_workers_per_gather = 0;
SET random_page_cost = 1.1;

-- `u` equals `id`, and has no index. Each `k` has ten rows, and each `g` a thousand.
CREATE TABLE big (id int PRIMARY KEY, k int NOT NULL, g int NOT NULL, u int NOT NULL, n int, t text, flag bool,
                  state text, tags int[], p point);
INSERT INTO big
SELECT i, i % 2000, i % 20, i, CASE WHEN i % 2000 <> 7 THEN i END, 'T' || i, i % 1999 = 0,
       CASE WHEN i % 1001 = 0 THEN 'open' ELSE 'done' END, ARRAY[i % 2000], point(i, i % 7)
FROM generate_series(1, 20000) i;
CREATE INDEX ON big (k);
CREATE INDEX ON big (g, id);
CREATE INDEX ON big (n);
CREATE INDEX ON big (t);
CREATE INDEX ON big (lower(t));
CREATE INDEX ON big (flag, id);
CREATE INDEX big_open ON big (u) WHERE state = 'open';
CREATE INDEX big_low ON big (u) WHERE u < 50;
CREATE INDEX ON big USING gin (tags);
CREATE INDEX ON big USING gist (p);

CREATE TABLE kid (id int PRIMARY KEY, big_id int NOT NULL, a int NOT NULL, b int NOT NULL, v int);
INSERT INTO kid SELECT i, (i + 1) / 2, i % 141, i / 141, i * 7 % 1000 FROM generate_series(1, 20000) i;
ALTER TABLE kid ADD FOREIGN KEY (big_id) REFERENCES big;
CREATE INDEX ON kid (big_id);
CREATE INDEX ON kid (a, b);
CREATE INDEX ON kid (b);

CREATE TABLE few (id int PRIMARY KEY, big_id int, name text);
INSERT INTO few SELECT i, i * 37, 'T' || i FROM generate_series(1, 10) i;

-- Without indexes. `bits` can be sorted but not hashed, and `x` hashed but not sorted.
CREATE TABLE lhs AS SELECT i AS a, i % 10 AS b, i::bit(16) AS bits, i::text::xid AS x FROM generate_series(1, 1000) i;
CREATE TABLE rhs AS
SELECT 2 * i AS a, i % 10 AS b, (2 * i)::bit(16) AS bits, (2 * i)::text::xid AS x FROM generate_series(1, 1000) i;

-- Twenty parts each. Only `indexed` has indexes.
CREATE TABLE ranged (id int, k int) PARTITION BY RANGE (id);
CREATE TABLE indexed (id int PRIMARY KEY, k int) PARTITION BY RANGE (id);
CREATE TABLE listed (id int, g int) PARTITION BY LIST (g);
CREATE TABLE hashed (id int, k int) PARTITION BY HASH (id);
CREATE TABLE heirs (id int, k int);
DO $$
BEGIN
  FOR i IN 0..19 LOOP
    EXECUTE format('CREATE TABLE ranged_%s PARTITION OF ranged FOR VALUES FROM (%s) TO (%s)',
                   i, 1000 * i + 1, 1000 * i + 1001);
    EXECUTE format('CREATE TABLE indexed_%s PARTITION OF indexed FOR VALUES FROM (%s) TO (%s)',
                   i, 1000 * i + 1, 1000 * i + 1001);
    EXECUTE format('CREATE TABLE listed_%s PARTITION OF listed FOR VALUES IN (%L)', i, nullif(i, 0));
    EXECUTE format('CREATE TABLE hashed_%s PARTITION OF hashed FOR VALUES WITH (MODULUS 20, REMAINDER %s)', i, i);
    EXECUTE format('CREATE TABLE heirs_%s (CHECK (id BETWEEN %s AND %s)) INHERITS (heirs)',
                   i, 1000 * i + 1, 1000 * i + 1000);
    EXECUTE format('INSERT INTO heirs_%s SELECT id, k FROM big WHERE (id - 1) / 1000 = %s', i, i);
  END LOOP;
END $$;
INSERT INTO ranged SELECT id, k FROM big;
INSERT INTO indexed SELECT id, k FROM big;
INSERT INTO listed SELECT id, nullif(g, 0) FROM big;
INSERT INTO hashed SELECT id, k FROM big;
CREATE INDEX ON indexed (k, id);

-- One partition is unlike the others: it is the first, it is empty, and it has no index.
CREATE TABLE uneven (id int, k int) PARTITION BY RANGE (id);
CREATE TABLE uneven_0 PARTITION OF uneven FOR VALUES FROM (MINVALUE) TO (1);
CREATE TABLE uneven_1 PARTITION OF uneven FOR VALUES FROM (1) TO (10001);
CREATE TABLE uneven_2 PARTITION OF uneven FOR VALUES FROM (10001) TO (MAXVALUE);
INSERT INTO uneven SELECT id, k FROM big;
CREATE INDEX ON uneven_1 (k);
CREATE INDEX ON uneven_2 (k);

CREATE TABLE checked (id int NOT NULL, v int CHECK (v >= 0));
INSERT INTO checked SELECT id, k FROM big;
CREATE INDEX ON checked USING brin (id) WITH (pages_per_range = 1);

CREATE VIEW barrier WITH (security_barrier) AS SELECT id, k, u FROM big WHERE g <> 0;
CREATE ROLE parity_reader;
GRANT SELECT ON big, kid, few TO parity_reader;
ALTER TABLE kid ENABLE ROW LEVEL SECURITY;

-- Each call of these counts as work.
CREATE SEQUENCE calls;
SELECT nextval('calls');
GRANT SELECT, USAGE ON calls TO parity_reader;
CREATE FUNCTION costly(x int) RETURNS int STABLE STRICT COST 10000 LANGUAGE plpgsql
  AS $$ BEGIN PERFORM nextval('calls'); RETURN x; END $$;
CREATE FUNCTION pure(x int) RETURNS int IMMUTABLE STRICT LANGUAGE plpgsql
  AS $$ BEGIN PERFORM nextval('calls'); RETURN x; END $$;
CREATE FUNCTION restless(x int) RETURNS int VOLATILE LANGUAGE plpgsql
  AS $$ BEGIN PERFORM nextval('calls'); RETURN x; END $$;
CREATE FUNCTION counted_add(x int, y int) RETURNS int IMMUTABLE STRICT LANGUAGE plpgsql
  AS $$ BEGIN PERFORM nextval('calls'); RETURN x + y; END $$;
CREATE FUNCTION counted_equal(x int, y int) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql
  AS $$ BEGIN PERFORM nextval('calls'); RETURN x = y; END $$;
CREATE OPERATOR === (LEFTARG = int, RIGHTARG = int, FUNCTION = counted_equal, HASHES);
CREATE OPERATOR CLASS counted_ops FOR TYPE int USING hash AS OPERATOR 1 ===, FUNCTION 1 hashint4(int);

-- Aggregates that share their state.
DO $$
BEGIN
  FOR i IN 1..10 LOOP
    EXECUTE format('CREATE FUNCTION times_%s(x int) RETURNS int IMMUTABLE LANGUAGE sql RETURN x * %s', i, i);
    EXECUTE format('CREATE AGGREGATE sum_%s(int) (SFUNC = counted_add, STYPE = int, FINALFUNC = times_%s)', i, i);
  END LOOP;
END $$;

-- These can be inlined.
CREATE FUNCTION has_key(x int, wanted int DEFAULT 5) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT x = wanted';
CREATE FUNCTION all_big() RETURNS SETOF big STABLE LANGUAGE sql AS 'SELECT * FROM big';
CREATE FUNCTION kids_of(parent int) RETURNS SETOF kid STABLE LANGUAGE sql AS 'SELECT * FROM kid WHERE big_id = parent';

-- The foreign servers are this same database.
CREATE EXTENSION postgres_fdw;
CREATE SERVER east FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :folder, dbname 'scratch', async_capable 'true');
CREATE SERVER west FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host :folder, dbname 'scratch', async_capable 'true');
CREATE USER MAPPING FOR CURRENT_USER SERVER east;
CREATE USER MAPPING FOR CURRENT_USER SERVER west;
CREATE FOREIGN TABLE far_big (id int, k int, g int) SERVER east OPTIONS (table_name 'big', use_remote_estimate 'true');
CREATE FOREIGN TABLE far_kid (id int, big_id int) SERVER east OPTIONS (table_name 'kid', use_remote_estimate 'true');
CREATE TABLE shards (id int, k int) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE shards_1 PARTITION OF shards FOR VALUES FROM (1) TO (10001)
  SERVER east OPTIONS (table_name 'uneven_1');
CREATE FOREIGN TABLE shards_2 PARTITION OF shards FOR VALUES FROM (10001) TO (MAXVALUE)
  SERVER west OPTIONS (table_name 'uneven_2');

CREATE PROCEDURE allow_workers() LANGUAGE sql AS $$
  SET max_parallel_workers_per_gather = 2;
  SET parallel_setup_cost = 0;
  SET parallel_tuple_cost = 0.001;
  SET min_parallel_table_scan_size = 0;
  SET min_parallel_index_scan_size = 0;
$$;
