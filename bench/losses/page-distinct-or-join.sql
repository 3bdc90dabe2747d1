-- about: Django's filter(Q(project__is_public=True) | Q(project__members=u)).distinct(), newest first, walks issue_recent
-- and stops after 25 groups.
-- setup
SELECT setseed(0.1);
-- 500 tenants. Tenant 1 has 900 of 3,000 projects, and about 30% of everything else.
CREATE TABLE project AS SELECT g::bigint id, CASE WHEN g <= 900 THEN 1 ELSE 2 + g % 499 END tenant_id, 'project ' || g AS name, g % 5 = 1 is_public FROM generate_series(1, 3000) g;
CREATE TABLE issue AS SELECT g::bigint id, p.tenant_id, p.id project_id, CASE WHEN r < 0.03 + 0.6 * (g / 200000.0::float8) ^ 12 THEN 'open' ELSE 'done' END status, md5(g::text) title,
  timestamptz '2025-01-01' + g * interval '5 min' updated_at, CASE WHEN g % 33 = 0 THEN timestamptz '2026-01-01' END deleted_at
FROM (SELECT g, random() r, CASE WHEN random() < 0.3 THEN 1 + floor(900 * random() ^ 2.5) ELSE 901 + floor(2100 * random()) END pid FROM generate_series(1, 200000) g) s JOIN project p ON p.id = pid::bigint ORDER BY g;
ALTER TABLE project ADD PRIMARY KEY (id); CREATE INDEX ON project (tenant_id);
ALTER TABLE issue ADD PRIMARY KEY (id); CREATE INDEX ON issue (tenant_id); CREATE INDEX ON issue (project_id);
CREATE INDEX issue_recent ON issue (tenant_id, updated_at DESC, id DESC) WHERE deleted_at IS NULL;
CREATE TABLE project_member AS SELECT tenant_id, id project_id, (id * 7 + g * 131) % 4000 account_id FROM project, generate_series(1, CASE WHEN tenant_id = 1 THEN (8 + 200 / sqrt(id))::int ELSE 10 END) g;
CREATE INDEX ON project_member (project_id); CREATE INDEX ON project_member (tenant_id); CREATE INDEX ON project_member (account_id);
DO $$ BEGIN CREATE ROLE saas_app; EXCEPTION WHEN duplicate_object THEN END $$;
ALTER TABLE project ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON project USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON project TO saas_app;
ALTER TABLE issue ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON issue USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON issue TO saas_app;
ALTER TABLE project_member ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON project_member USING (tenant_id = current_setting('app.tenant_id')::int); GRANT SELECT ON project_member TO saas_app;
VACUUM ANALYZE;
-- connection
SET random_page_cost = 1.1; SET work_mem = '16MB'; SET max_parallel_workers_per_gather = 0; SET jit = off;
SET ROLE saas_app; SET app.tenant_id = 1;
-- query
SELECT DISTINCT issue.* FROM issue JOIN project ON issue.project_id = project.id LEFT JOIN project_member m ON project.id = m.project_id
WHERE issue.deleted_at IS NULL AND issue.tenant_id = 1 AND (project.is_public OR m.account_id = 23) ORDER BY issue.updated_at DESC, issue.id DESC LIMIT 25;
-- reference
SELECT issue.* FROM issue JOIN project ON issue.project_id = project.id
WHERE issue.deleted_at IS NULL AND issue.tenant_id = 1 AND (project.is_public OR project.id IN (SELECT project_id FROM project_member WHERE account_id = 23)) ORDER BY issue.updated_at DESC, issue.id DESC LIMIT 25;
