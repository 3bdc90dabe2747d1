-- A row for each statement, role and class of values. A user sees their own, and a member of pg_read_all_stats all.
CREATE FUNCTION statement_history(
  OUT query_id bigint, OUT role oid, OUT query text, OUT planner text, OUT plan_id bigint, OUT calls bigint,
  OUT optimizer_ms double precision, OUT postgres_ms double precision, OUT saved_ms double precision,
  OUT is_corrected boolean, OUT reason text, OUT last_seen timestamptz, OUT sample text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_statement_history' LANGUAGE C;

CREATE FUNCTION plan_history(
  OUT query_id bigint, OUT role oid, OUT plan_id bigint, OUT planner text, OUT first_seen timestamptz,
  OUT last_seen timestamptz, OUT calls bigint, OUT total_ms double precision, OUT plan text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_plan_history' LANGUAGE C;

-- The plan, the times and the reason are those of the class of values that ran last.
CREATE VIEW statements WITH (security_invoker) AS
SELECT DISTINCT ON (query_id, role)
  query_id, max(query) OVER classes AS query, planner, plan_id, (sum(calls) OVER classes)::bigint AS calls,
  optimizer_ms, postgres_ms, sum(saved_ms) OVER classes AS saved_ms, reason,
  role::regrole, count(*) OVER classes AS classes, last_seen
FROM statement_history() WINDOW classes AS (PARTITION BY query_id, role)
ORDER BY query_id, role, last_seen DESC;
COMMENT ON VIEW statements IS 'the statements that autopilot follows, and who plans each';

CREATE VIEW plans WITH (security_invoker) AS
SELECT query_id, plan_id, min(planner) AS planner, min(first_seen) AS first_seen, max(last_seen) AS last_seen,
  sum(calls)::bigint AS calls, round((sum(total_ms) / nullif(sum(calls), 0))::numeric, 3)::double precision AS mean_ms,
  max(plan) AS plan, role::regrole
FROM plan_history() GROUP BY query_id, role, plan_id;
COMMENT ON VIEW plans IS 'the plans that those statements have had';
GRANT SELECT ON statements, plans TO PUBLIC;

CREATE FUNCTION reset_statements(query_id bigint DEFAULT NULL) RETURNS void
AS 'MODULE_PATHNAME', 'optimizer_reset_statements' LANGUAGE C;
REVOKE EXECUTE ON FUNCTION reset_statements FROM PUBLIC;
COMMENT ON FUNCTION reset_statements IS 'forgets what was measured in this database, of one statement or of all';

CREATE FUNCTION history_is_shared() RETURNS boolean AS 'MODULE_PATHNAME', 'optimizer_history_is_shared' LANGUAGE C;

CREATE FUNCTION workload_report() RETURNS text AS 'MODULE_PATHNAME', 'optimizer_workload_report' LANGUAGE C;
COMMENT ON FUNCTION workload_report IS 'a self-contained HTML page on what autopilot has measured and corrected';
