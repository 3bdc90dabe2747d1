-- An issue tracker for many tenants, with an index for each page. Tenant 1 is large and tenant 300 is small.
CREATE TABLE account (id bigint PRIMARY KEY, tenant_id int NOT NULL, name text NOT NULL, is_active bool NOT NULL);
CREATE TABLE project (id bigint PRIMARY KEY, tenant_id int NOT NULL, owner_id bigint NOT NULL REFERENCES account,
  name text NOT NULL, archived bool NOT NULL);
CREATE TABLE label (id bigint PRIMARY KEY, tenant_id int NOT NULL, name text NOT NULL, UNIQUE (tenant_id, name));
CREATE TABLE issue (id bigint PRIMARY KEY, tenant_id int NOT NULL, project_id bigint NOT NULL REFERENCES project,
  reporter_id bigint NOT NULL REFERENCES account, assignee_id bigint REFERENCES account, status text NOT NULL,
  priority smallint NOT NULL, title text NOT NULL, updated_at timestamptz NOT NULL, deleted_at timestamptz);
CREATE TABLE issue_label (issue_id bigint REFERENCES issue, label_id bigint REFERENCES label, PRIMARY KEY (issue_id, label_id));
CREATE TABLE comment (id bigint PRIMARY KEY, issue_id bigint NOT NULL REFERENCES issue,
  author_id bigint NOT NULL REFERENCES account, body text NOT NULL, created_at timestamptz NOT NULL);
CREATE TABLE event (tenant_id int NOT NULL, account_id bigint NOT NULL, issue_id bigint NOT NULL, kind text NOT NULL,
  created_at timestamptz NOT NULL) PARTITION BY RANGE (created_at);
CREATE TABLE event_2022 PARTITION OF event FOR VALUES FROM ('2022-01-01') TO ('2023-01-01');
CREATE TABLE event_2023 PARTITION OF event FOR VALUES FROM ('2023-01-01') TO ('2024-01-01');
CREATE INDEX ON account (tenant_id);
CREATE INDEX ON project (tenant_id);
CREATE INDEX ON issue (project_id);
CREATE INDEX ON issue (assignee_id);
CREATE INDEX ON issue (reporter_id);
CREATE INDEX issue_recent ON issue (tenant_id, updated_at DESC, id DESC) WHERE deleted_at IS NULL;
CREATE INDEX ON issue_label (label_id);
CREATE INDEX ON comment (issue_id, created_at);
CREATE INDEX ON comment (created_at);
CREATE INDEX ON event (tenant_id, created_at);
CREATE INDEX ON event (issue_id);
