-- Foreign tables over this same database.
CREATE TABLE stored_berth (id int PRIMARY KEY, zone int, label text);
CREATE TABLE stored_call (id int PRIMARY KEY, berth_id int, tons int);
INSERT INTO stored_berth SELECT g, nullif(g % 5, 4), CASE WHEN g % 5 = 1 THEN g::text ELSE 'none' END FROM generate_series(1, 40) g;
INSERT INTO stored_call SELECT g, nullif(g % 45, 0), g % 7 FROM generate_series(1, 400) g;
CREATE EXTENSION postgres_fdw;
DO $$ BEGIN
  EXECUTE format('CREATE SERVER loopback FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, port %L, dbname %L)',
                 current_setting('unix_socket_directories'), current_setting('port'), current_database());
END $$;
CREATE USER MAPPING FOR CURRENT_USER SERVER loopback;
CREATE FOREIGN TABLE berth (id int, zone int, label text) SERVER loopback OPTIONS (table_name 'stored_berth');
CREATE FOREIGN TABLE call (id int, berth_id int, tons int) SERVER loopback OPTIONS (table_name 'stored_call');
ANALYZE stored_berth, stored_call, berth, call;
SET optimizer.on_fallback = silent;
