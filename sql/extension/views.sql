
CREATE FUNCTION track_change() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_track_change' LANGUAGE C;
COMMENT ON FUNCTION track_change IS 'notes that a transaction writes to a table of an enabled view';

CREATE FUNCTION is_usable(view regclass, may_lag boolean)
RETURNS boolean AS 'MODULE_PATHNAME', 'optimizer_is_usable' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION is_usable IS 'the test that a plan makes before it reads a view in place of tables';

CREATE FUNCTION why_stale(view regclass)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_why_stale' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION why_stale IS 'null if the view is exactly fresh for this snapshot';

-- Only the library writes to these three tables, and it knows their columns by position.
CREATE TABLE enabled_views (view regclass PRIMARY KEY, max_staleness interval NOT NULL);
SELECT pg_catalog.pg_extension_config_dump('enabled_views', '');

-- Not dumped: a restored view is stale until the REFRESH at the end of the restore.
CREATE TABLE view_states (
  view regclass PRIMARY KEY,
  refreshed_at timestamptz NOT NULL,
  usable_until timestamptz NOT NULL,
  bytes bigint NOT NULL,
  file oid NOT NULL,
  relations bytea NOT NULL,
  functions bytea NOT NULL,
  fingerprint bigint NOT NULL,
  stamps bytea NOT NULL,
  untracked text,
  unmatchable text,
  signature bytea NOT NULL,
  constants text NOT NULL
);

-- Its rows are updated over and over. Nearly empty pages are pruned early, and so need no VACUUM.
CREATE TABLE table_changes (relation regclass NOT NULL, writer bigint NOT NULL, generation bigint NOT NULL)
WITH (fillfactor = 10, vacuum_truncate = false);
CREATE INDEX table_changes_relation_idx ON table_changes (relation);
ALTER TABLE table_changes REPLICA IDENTITY FULL;

CREATE VIEW views AS
SELECT view, reason IS NULL AS fresh, max_staleness, refreshed_at, coalesce(reason, unmatchable) AS reason
FROM enabled_views LEFT JOIN view_states USING (view), why_stale(view) AS reason;
COMMENT ON VIEW views IS 'the materialized views that may answer queries, and whether each is exactly fresh';

GRANT SELECT ON enabled_views, views TO PUBLIC;

CREATE FUNCTION enable_view(view regclass, max_staleness interval DEFAULT '0')
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_enable_view' LANGUAGE C;
COMMENT ON FUNCTION enable_view IS 'lets a materialized view answer queries: puts triggers on its tables, and refreshes it';

CREATE FUNCTION disable_view(view regclass)
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_disable_view' LANGUAGE C;
COMMENT ON FUNCTION disable_view IS 'undoes enable_view';

CREATE FUNCTION explain_views(
  query text, OUT view regclass, OUT used boolean, OUT reason text, OUT rule_set text, OUT compensations text[])
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_explain_views' LANGUAGE C;
COMMENT ON FUNCTION explain_views IS 'a row for each enabled view: how the plan of the query uses it, or why not';

CREATE FUNCTION note_refresh() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_note_refresh' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_note_refresh ON ddl_command_end
WHEN tag IN ('REFRESH MATERIALIZED VIEW') EXECUTE FUNCTION note_refresh();

-- Whoever adds a partition need not have the right to put triggers on the rest of its family.
CREATE FUNCTION follow_tables() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_follow_tables'
LANGUAGE C SECURITY DEFINER;
CREATE EVENT TRIGGER optimizer_follow_tables ON ddl_command_end
WHEN tag IN ('CREATE TABLE', 'ALTER TABLE', 'CREATE VIEW') EXECUTE FUNCTION follow_tables();

CREATE FUNCTION note_subscription() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_note_subscription' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_note_subscription ON ddl_command_end
WHEN tag IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION') EXECUTE FUNCTION note_subscription();

CREATE FUNCTION forget_dropped() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_forget_dropped' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_forget_dropped ON sql_drop EXECUTE FUNCTION forget_dropped();

-- In replica mode too.
ALTER EVENT TRIGGER optimizer_note_refresh ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_follow_tables ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_note_subscription ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_forget_dropped ENABLE ALWAYS;
