-- about: Drizzle's findMany({with: ...}) is planned in a time that suits its short run.
-- setup
SELECT setseed(0.1);
-- 500 tenants. Tenant 1 has 900 of 3,000 projects, and about 30% of everything else.
CREATE TABLE project AS SELECT g::bigint id, CASE WHEN g <= 900 THEN 1 ELSE 2 + floor(499 * random() ^ 2)::int END tenant_id, 'project ' || g AS name, g % 5 = 1 is_public FROM generate_series(1, 3000) g;
CREATE TABLE issue AS SELECT g::bigint id, p.tenant_id, p.id project_id, CASE WHEN r < 0.03 + 0.6 * (g / 200000.0::float8) ^ 12 THEN 'open' ELSE 'done' END status, md5(g::text) title, p.id * 5 + g % 5 assignee_id,
  timestamptz '2025-01-01' + g * interval '5 min' updated_at, CASE WHEN g % 33 = 0 THEN timestamptz '2026-01-01' END deleted_at
FROM (SELECT g, random() r, CASE WHEN random() < 0.3 THEN 1 + floor(900 * random() ^ 2.5) ELSE 901 + floor(2100 * random()) END pid FROM generate_series(1, 200000) g) s JOIN project p ON p.id = pid::bigint ORDER BY g;
ALTER TABLE project ADD PRIMARY KEY (id); CREATE INDEX ON project (tenant_id);
ALTER TABLE issue ADD PRIMARY KEY (id); CREATE INDEX ON issue (tenant_id); CREATE INDEX ON issue (project_id);
CREATE INDEX issue_recent ON issue (tenant_id, updated_at DESC, id DESC) WHERE deleted_at IS NULL;
CREATE TABLE account AS SELECT id * 5 + g id, tenant_id, md5(id || ' ' || g) AS name FROM project, generate_series(0, 4) g;
ALTER TABLE account ADD PRIMARY KEY (id); CREATE INDEX ON account (tenant_id);
CREATE TABLE label AS SELECT (t * 100 + g)::bigint id, t tenant_id, (CASE g WHEN 7 THEN 'wontfix' ELSE 'label ' || g END)::varchar(40) AS name FROM generate_series(1, 500) t, generate_series(0, CASE t WHEN 1 THEN 96 ELSE 7 END) g;
CREATE TABLE issue_label AS SELECT row_number() OVER () id, tenant_id, id issue_id, (tenant_id * 100 + floor(CASE tenant_id WHEN 1 THEN 97 ELSE 8 END * random() ^ 3))::bigint label_id FROM issue, generate_series(1, id % 3);
ALTER TABLE label ADD PRIMARY KEY (id); CREATE INDEX ON label (tenant_id);
CREATE INDEX ON issue_label (issue_id); CREATE INDEX ON issue_label (label_id); CREATE INDEX ON issue_label (tenant_id);
DO $$ BEGIN CREATE ROLE saas_app; EXCEPTION WHEN duplicate_object THEN END $$;
ALTER TABLE account ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON account USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON account TO saas_app;
ALTER TABLE project ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON project USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON project TO saas_app;
ALTER TABLE issue ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON issue USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON issue TO saas_app;
ALTER TABLE label ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON label USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON label TO saas_app;
ALTER TABLE issue_label ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON issue_label USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON issue_label TO saas_app;
VACUUM ANALYZE;
-- connection
SET random_page_cost = 1.1; SET work_mem = '16MB'; SET max_parallel_workers_per_gather = 0; SET jit = off;
SET ROLE saas_app; SET app.tenant_id = 1;
-- query
SELECT i.*, p.data, a.data, l.data FROM issue i
LEFT JOIN LATERAL (SELECT json_build_array(p.id, p.name) data FROM (SELECT * FROM project p WHERE p.id = i.project_id LIMIT 1) p) p ON true
LEFT JOIN LATERAL (SELECT json_build_array(a.id, a.name) data FROM (SELECT * FROM account a WHERE a.id = i.assignee_id LIMIT 1) a) a ON true
LEFT JOIN LATERAL (SELECT coalesce(json_agg(json_build_array(il.id, l.data) ORDER BY il.id), '[]'::json) data FROM (SELECT * FROM issue_label il WHERE il.issue_id = i.id ORDER BY il.id) il
  LEFT JOIN LATERAL (SELECT json_build_array(l.id, l.name) data FROM (SELECT * FROM label l WHERE l.id = il.label_id LIMIT 1) l) l ON true) l ON true
WHERE i.tenant_id = 1 AND i.deleted_at IS NULL ORDER BY i.updated_at DESC, i.id DESC LIMIT 25;
