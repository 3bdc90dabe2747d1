-- about: A filter on a grouped subquery over a foreign table reaches the remote server, which is this same database.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, v int);
INSERT INTO big SELECT i, i % 30000, i % 7 FROM generate_series(1, 300000) i;
CREATE INDEX ON big (k);
CREATE EXTENSION postgres_fdw;
DO $$ BEGIN EXECUTE format('CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, port %L, dbname %L)', current_setting('unix_socket_directories'), current_setting('port'), current_database()); END $$;
CREATE USER MAPPING FOR CURRENT_USER SERVER self;
CREATE FOREIGN TABLE ft (id int, k int, v int) SERVER self OPTIONS (table_name 'big');
VACUUM ANALYZE;
ANALYZE ft;
-- connection
-- A kept data directory gets another socket in each run.
DO $$ BEGIN EXECUTE format('ALTER SERVER self OPTIONS (SET host %L)', current_setting('unix_socket_directories')); END $$;
-- query
SELECT * FROM (SELECT k, sum(v) FROM ft GROUP BY k) s WHERE k = 77;
