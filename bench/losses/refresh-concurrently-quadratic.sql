-- about: The server's check for duplicates in REFRESH ... CONCURRENTLY, a semi join on `*=`, is merged.
-- setup
CREATE TABLE src AS SELECT g id, g % 50 tenant_id, md5(g::text) kind FROM generate_series(1, 3000) g;
CREATE MATERIALIZED VIEW m AS TABLE src; CREATE UNIQUE INDEX ON m (id);
VACUUM ANALYZE;
-- query
REFRESH MATERIALIZED VIEW CONCURRENTLY m;
