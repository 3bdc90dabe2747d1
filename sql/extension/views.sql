
CREATE FUNCTION track_change() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_track_change' LANGUAGE C;
COMMENT ON FUNCTION track_change IS 'notes that a transaction writes to a table of an enabled view';

CREATE FUNCTION log_change() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_log_change' LANGUAGE C;
COMMENT ON FUNCTION log_change IS 'appends a written row to the log of a live view';

CREATE FUNCTION is_usable(view regclass, may_lag boolean)
RETURNS boolean AS 'MODULE_PATHNAME', 'optimizer_is_usable' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION is_usable IS 'whether the view may stand in for its tables under this snapshot';

CREATE FUNCTION why_stale(view regclass)
RETURNS text AS 'MODULE_PATHNAME', 'optimizer_why_stale' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION why_stale IS 'null if the view is exactly fresh for this snapshot';

-- The library knows the columns of these tables by position.
-- `view` is the name that it had when it was enabled or dumped. A restore may load the row before it creates the view,
-- so a dump has the present name and no id.
CREATE TABLE enabled_views (
  view text NOT NULL, max_staleness interval NOT NULL, id regclass UNIQUE, live boolean NOT NULL DEFAULT false);
ALTER TABLE enabled_views REPLICA IDENTITY FULL;
SELECT pg_catalog.pg_extension_config_dump('enabled_views',
  'WHERE id IS NULL UNION ALL SELECT id::text, max_staleness, NULL, live FROM optimizer.enabled_views WHERE id IS NOT NULL');

CREATE FUNCTION adopt_loaded_rows() RETURNS trigger AS 'MODULE_PATHNAME', 'optimizer_adopt_restored_views' LANGUAGE C;
CREATE TRIGGER adopt AFTER INSERT ON enabled_views EXECUTE FUNCTION adopt_loaded_rows();
ALTER TABLE enabled_views ENABLE ALWAYS TRIGGER adopt;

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
  constants text NOT NULL,
  objects bytea,
  settings text,
  definition text,
  live boolean
);

-- Its rows are updated over and over. Nearly empty pages are pruned early, and so need no VACUUM.
CREATE TABLE table_changes (relation regclass NOT NULL, writer bigint NOT NULL, generation bigint NOT NULL)
WITH (fillfactor = 10, vacuum_truncate = false);
CREATE INDEX table_changes_relation_idx ON table_changes (relation);
ALTER TABLE table_changes REPLICA IDENTITY FULL;

-- For each live view: its last fold, the changes since, and the states of its groups. None is dumped, because the REFRESH
-- at the end of a restore builds them again. Nobody is granted them, as they hold values from the views' tables.
CREATE TABLE live_views (
  view regclass PRIMARY KEY,
  folded_at timestamptz NOT NULL,
  first_later_writer bigint NOT NULL,
  open_writers bytea NOT NULL,
  layout bigint NOT NULL
) WITH (fillfactor = 10, vacuum_truncate = false);

CREATE TABLE live_log (
  view regclass NOT NULL, writer bigint NOT NULL, member smallint NOT NULL, relation regclass NOT NULL,
  removed bytea, added bytea
) WITH (vacuum_truncate = false, toast.vacuum_truncate = false, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX live_log_view_writer_idx ON live_log (view, writer);

CREATE TABLE live_ledger (
  view regclass NOT NULL, hash bigint NOT NULL, section smallint NOT NULL, view_row tid NOT NULL, packed bytea
) WITH (fillfactor = 85, vacuum_truncate = false, toast.vacuum_truncate = false);
CREATE INDEX live_ledger_view_hash_idx ON live_ledger (view, hash);

CREATE FUNCTION backlog(view regclass)
RETURNS bigint AS 'MODULE_PATHNAME', 'optimizer_backlog' LANGUAGE C STABLE STRICT PARALLEL RESTRICTED;
COMMENT ON FUNCTION backlog IS 'the number of changes that this snapshot sees in the log of a live view';

CREATE VIEW views AS
SELECT e.id AS view, reason IS NULL AS fresh, max_staleness, refreshed_at, coalesce(reason, unmatchable) AS reason,
  e.live, CASE WHEN e.live THEN backlog(e.id) END AS backlog, folded_at
FROM enabled_views e LEFT JOIN view_states s ON s.view = e.id LEFT JOIN live_views l ON l.view = e.id,
  why_stale(e.id) AS reason
WHERE e.id IS NOT NULL;
COMMENT ON VIEW views IS 'the materialized views that may answer queries, and whether each is exactly fresh';

GRANT SELECT ON enabled_views, views TO PUBLIC;

CREATE FUNCTION enable_view(view regclass, max_staleness interval DEFAULT '0', live boolean DEFAULT false)
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_enable_view' LANGUAGE C;
COMMENT ON FUNCTION enable_view IS 'lets a materialized view answer queries: puts triggers on its tables, and refreshes it';

CREATE FUNCTION fold_view(view regclass) RETURNS void AS 'MODULE_PATHNAME', 'optimizer_fold_view' LANGUAGE C;
COMMENT ON FUNCTION fold_view IS 'folds the pending changes of a live view into it now';

CREATE FUNCTION disable_view(view regclass)
RETURNS void AS 'MODULE_PATHNAME', 'optimizer_disable_view' LANGUAGE C;
COMMENT ON FUNCTION disable_view IS 'undoes enable_view';

CREATE FUNCTION explain_views(
  query text, OUT view regclass, OUT used boolean, OUT reason text, OUT rule_set text, OUT compensations text[])
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_explain_views' LANGUAGE C;
COMMENT ON FUNCTION explain_views IS 'a row for each enabled view: how the plan of the query uses it, or why not';

CREATE FUNCTION begin_refresh() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_begin_refresh' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_begin_refresh ON ddl_command_start
WHEN tag IN ('REFRESH MATERIALIZED VIEW') EXECUTE FUNCTION begin_refresh();

CREATE FUNCTION adopt_new_view() RETURNS event_trigger AS 'MODULE_PATHNAME', 'optimizer_adopt_restored_views' LANGUAGE C;
CREATE EVENT TRIGGER optimizer_adopt_new_view ON ddl_command_end
WHEN tag IN ('CREATE MATERIALIZED VIEW') EXECUTE FUNCTION adopt_new_view();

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
ALTER EVENT TRIGGER optimizer_begin_refresh ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_adopt_new_view ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_note_refresh ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_follow_tables ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_note_subscription ENABLE ALWAYS;
ALTER EVENT TRIGGER optimizer_forget_dropped ENABLE ALWAYS;
