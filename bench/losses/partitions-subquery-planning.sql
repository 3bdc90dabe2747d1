-- about: A correlated subquery for the latest row over 27 partitions is planned quickly.
-- setup
CREATE TABLE account AS SELECT g::bigint id, 1 + g % 100 tenant_id, md5(g::text) AS name FROM generate_series(1, 5000) g;
ALTER TABLE account ADD PRIMARY KEY (id); CREATE INDEX ON account (tenant_id);
CREATE TABLE event (id bigint, tenant_id int, account_id bigint, issue_id bigint, created_at timestamptz, PRIMARY KEY (id, created_at)) PARTITION BY RANGE (created_at);
DO $$ DECLARE m timestamptz; BEGIN FOR m IN SELECT generate_series(timestamptz '2025-01-01', '2027-03-01', '1 month') LOOP
  EXECUTE format('CREATE TABLE event_%s PARTITION OF event FOR VALUES FROM (%L) TO (%L)', to_char(m, 'YYYY_MM'), m, m + interval '1 month'); END LOOP; END $$;
INSERT INTO event SELECT g, 1 + (1 + g % 5000) % 100, 1 + g % 5000, g / 3, timestamptz '2025-01-01' + g * interval '300 s' FROM generate_series(1, 200000) g;
CREATE INDEX ON event (tenant_id, created_at); CREATE INDEX ON event (account_id, created_at); CREATE INDEX ON event (issue_id);
DO $$ BEGIN CREATE ROLE saas_app; EXCEPTION WHEN duplicate_object THEN END $$;
ALTER TABLE account ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON account USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON account TO saas_app;
ALTER TABLE event ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON event USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON event TO saas_app;
VACUUM ANALYZE;
-- connection
SET random_page_cost = 1.1; SET work_mem = '16MB'; SET max_parallel_workers_per_gather = 0; SET jit = off;
SET ROLE saas_app; SET app.tenant_id = 12;
-- query
SELECT a.*, (SELECT created_at FROM event WHERE account_id = a.id ORDER BY created_at DESC LIMIT 1) FROM account a WHERE tenant_id = 12 ORDER BY name, id LIMIT 25;
