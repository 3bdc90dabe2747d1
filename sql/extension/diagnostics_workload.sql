-- Mends the placeholders that the parser refuses, as in `interval $1` and `extract($1 FROM ...)`.
CREATE FUNCTION parsable(normalized text) RETURNS text IMMUTABLE
RETURN regexp_replace(
  regexp_replace(normalized, '\m(interval|date|time|timestamp|timestamptz)\s+(\$\d+)', '\2::\1', 'gi'),
  '\mextract\s*\(\s*(\$\d+)\s+from\M', 'pg_catalog.extract(\1,', 'gi');

-- This database's rows of pg_stat_statements, wherever that is installed.
CREATE FUNCTION recorded_statements()
RETURNS TABLE (query_id bigint, query text, role oid, calls bigint, total_ms double precision)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home CONSTANT text := extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_stat_statements';
BEGIN
  IF home IS NULL THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'pg_stat_statements is not installed in this database',
      HINT = 'Turn on optimizer.observe, run CREATE EXTENSION pg_stat_statements, or give the queries as text.';
  END IF;
  FOR query_id, query, role, calls, total_ms IN EXECUTE format(
    'SELECT queryid, min(query), userid, sum(calls), sum(total_exec_time) FROM %s.pg_stat_statements
     WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) AND queryid IS NOT NULL
     GROUP BY queryid, userid', home)
  LOOP
    query := optimizer.parsable(query);
    RETURN NEXT;
  END LOOP;
END $$;

-- The rewrites that the stock planner has nothing like, and whatever is disabled already.
CREATE FUNCTION rules_beyond_stock() RETURNS text STABLE
RETURN (
  SELECT string_agg(name, ',') FROM rules
  WHERE NOT enabled OR optional AND (kind = 'exploration' OR name = 'ValueSubqueryToApply') AND name NOT IN (
    'AssociateJoin', 'CommuteJoin', 'ExistsToHashedIn', 'JoinToIndexLoop', 'MinMaxByIndex', 'ProjectIntoScan',
    'SemiToDistinctJoin', 'SplitAggregate'));

CREATE FUNCTION measure_statement(
  query text, run boolean, time_limit_ms integer, role oid, path text, rules_beyond_stock text,
  settings text[] DEFAULT NULL,
  OUT planned_by text, OUT ran boolean, OUT cost double precision, OUT expected_speedup double precision,
  OUT postgres_planning_ms double precision, OUT optimizer_planning_ms double precision,
  OUT postgres_execution_ms double precision, OUT optimizer_execution_ms double precision,
  OUT same_result boolean, OUT note text)
RETURNS SETOF record AS 'MODULE_PATHNAME', 'optimizer_measure_statement' LANGUAGE C ROWS 1;

CREATE TYPE checked_statement AS (
  rank integer, verdict text, flagged boolean, speedup double precision, gain_ms double precision, calls bigint,
  postgres_ms double precision, optimizer_ms double precision, cost double precision,
  same_result boolean, planned_by text, note text, query_id bigint, query text, measured boolean);

-- `mean_ms` is what the statement has taken so far, if that is known.
CREATE FUNCTION check_statement(
  query text, run boolean, time_limit_ms integer, role oid, path text, mean_ms double precision,
  settings jsonb DEFAULT NULL)
RETURNS checked_statement
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  clear_margin CONSTANT double precision := 1.3;
  jitter_ms CONSTANT double precision := 1;
  m record;
  result optimizer.checked_statement;
  stock_ms double precision;
  our_ms double precision;
  ratio double precision;
  context text;
BEGIN
  SELECT * INTO m
  FROM optimizer.measure_statement(query, run, time_limit_ms, role, path, optimizer.rules_beyond_stock(),
                                   ARRAY(SELECT key || '=' || value FROM jsonb_each_text(settings)));
  stock_ms := m.postgres_planning_ms
    + CASE WHEN m.ran THEN coalesce(m.postgres_execution_ms, time_limit_ms) ELSE mean_ms END;
  our_ms := m.optimizer_planning_ms
    + CASE WHEN m.ran THEN coalesce(m.optimizer_execution_ms, time_limit_ms) ELSE mean_ms / m.expected_speedup END;
  ratio := coalesce((stock_ms + jitter_ms) / (our_ms + jitter_ms), m.expected_speedup);

  result.verdict := CASE
    WHEN m.planned_by LIKE 'postgres%' THEN 'stock planner'
    WHEN NOT m.same_result THEN 'differs'
    WHEN m.ran AND m.optimizer_execution_ms IS NULL AND m.postgres_execution_ms IS NULL THEN 'timed out'
    WHEN m.ran AND (m.optimizer_execution_ms IS NULL OR ratio < 1 / clear_margin) THEN 'slower'
    WHEN m.ran AND (m.postgres_execution_ms IS NULL OR ratio > clear_margin) THEN 'faster'
    WHEN ratio < 1 / clear_margin THEN 'may be slower'
    WHEN ratio > clear_margin THEN 'may be faster'
    ELSE 'about equal' END;
  IF result.verdict NOT IN ('stock planner', 'timed out') THEN
    result.speedup := round(coalesce(stock_ms / nullif(our_ms, 0), m.expected_speedup)::numeric, 2);
    result.gain_ms := stock_ms - our_ms;
  END IF;
  result.postgres_ms := round((m.postgres_planning_ms + m.postgres_execution_ms)::numeric, 3);
  result.optimizer_ms := round((m.optimizer_planning_ms + m.optimizer_execution_ms)::numeric, 3);
  result.cost := m.cost;
  result.same_result := m.same_result;
  result.planned_by := m.planned_by;
  result.measured := m.ran;
  result.note := CASE WHEN m.ran AND result.postgres_ms + result.optimizer_ms IS NULL THEN 'reached the time limit'
                      WHEN m.ran OR result.verdict = 'stock planner' THEN m.note
                      ELSE 'only a guess from estimated costs: ' || coalesce(m.note, 'not run') END;
  RETURN result;
EXCEPTION WHEN OTHERS OR assert_failure THEN
  GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
  -- The stock planner has each turn first, so it got further than this.
  result.verdict := CASE WHEN context LIKE '%with planner "optimizer"%' THEN 'fails' ELSE 'error' END;
  result.measured := false;
  result.note := SQLERRM;
  RETURN result;
END $$;

-- What autopilot has sampled, up to three classes of values for each statement, and then what only pg_stat_statements
-- knows. `runnable` is the statement with its values, if there are any.
CREATE FUNCTION known_statements()
RETURNS TABLE (query_id bigint, query text, role oid, calls bigint, total_ms double precision, runnable text, settings jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  has_samples boolean;
BEGIN
  RETURN QUERY
    SELECT h.query_id, h.query, h.role, h.calls, h.ms, h.sample::jsonb ->> 'query', h.sample::jsonb -> 'settings'
    FROM (SELECT *, row_number() OVER (PARTITION BY s.query_id, s.role ORDER BY ms DESC) AS place
          FROM optimizer.statement_history() s,
            LATERAL (SELECT s.calls * coalesce(s.postgres_ms, s.optimizer_ms)) total (ms)
          WHERE s.sample IS NOT NULL AND s.calls > 0) h
    WHERE place <= 3;
  has_samples := FOUND;
  IF has_samples AND NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_stat_statements') THEN
    RETURN;
  END IF;
  RETURN QUERY
    SELECT r.*, r.query, NULL::jsonb FROM optimizer.recorded_statements() r
    WHERE (r.query_id, r.role) NOT IN (
      SELECT s.query_id, s.role FROM optimizer.statement_history() s WHERE s.sample IS NOT NULL AND s.calls > 0);
END $$;

-- The queries, or else the heaviest known ones that only read and whose roles the caller may take. The samples of one
-- statement have the same `place`.
CREATE FUNCTION workload(queries text[], top integer)
RETURNS TABLE (query_id bigint, query text, role oid, calls bigint, total_ms double precision, runnable text,
               settings jsonb, place bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF queries IS NOT NULL THEN
    RETURN QUERY SELECT NULL::bigint, given, NULL::oid, NULL::bigint, NULL::double precision, given, NULL::jsonb, number
                 FROM unnest(queries) WITH ORDINALITY q (given, number);
    RETURN;
  END IF;
  RETURN QUERY
    SELECT * FROM (
      SELECT s.query_id, s.query, s.role, s.calls, s.total_ms, s.runnable, s.settings,
        dense_rank() OVER (ORDER BY s.whole_ms DESC, s.query_id, s.role) AS place
      FROM (SELECT *, sum(k.total_ms) OVER (PARTITION BY k.query_id, k.role) AS whole_ms
            FROM optimizer.known_statements() k) s
      WHERE s.query ~* '^(\s|\(|--[^\n]*|/\*([^*]|\*+[^*/])*\*+/)*(select|with|values|table)\M'
        AND s.query !~* '\m(insert\s+into|delete\s+from|merge\s+into|update\s.*\sset)\M'
        AND s.query !~* '\mfor\s+(no\s+)?(key\s+)?(update|share)\M'
        AND s.query !~* '\m(optimizer\.|pg_stat_statements)'
        AND s.role IN (SELECT oid FROM pg_roles) AND pg_has_role(s.role, 'MEMBER') AND s.calls > 0) ranked
    WHERE ranked.place <= top ORDER BY ranked.place;
END $$;

CREATE FUNCTION rank_workload(queries text[], run boolean, time_limit interval, top integer, path text)
RETURNS SETOF checked_statement
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET optimizer.autopilot = off SET optimizer.observe = off AS $$
DECLARE
  item record;
  checked optimizer.checked_statement;
  results optimizer.checked_statement[] := '{}';
  place integer := 0;
BEGIN
  IF (time_limit BETWEEN '1ms' AND '24h') IS NOT TRUE THEN
    RAISE invalid_parameter_value USING MESSAGE = '"time_limit" must be between 1 ms and 24 hours';
  ELSIF (top > 0) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING MESSAGE = '"top" must be at least 1';
  ELSIF run IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = '"run" is null';
  END IF;

  FOR item IN SELECT *, count(*) OVER () AS total FROM optimizer.workload(queries, top) LOOP
    IF run THEN
      RAISE NOTICE 'checking % of %: %', cardinality(results) + 1, item.total,
        left(btrim(regexp_replace(item.query, '\s+', ' ', 'g')), 60);
    END IF;
    checked := optimizer.check_statement(item.runnable, run, (extract(epoch FROM time_limit) * 1000)::integer, item.role,
                                         path, item.total_ms / item.calls, item.settings);
    checked.flagged := checked.verdict IN ('differs', 'fails', 'slower', 'may be slower');
    checked.gain_ms := round((checked.gain_ms * coalesce(item.calls, 1))::numeric, 1);
    checked.calls := item.calls;
    checked.query_id := item.query_id;
    checked.query := item.query;
    checked.rank := item.place;
    results := results || checked;
  END LOOP;

  FOR checked IN
    -- A statement's worst sample stands for it.
    SELECT * FROM (SELECT DISTINCT ON (s.rank) * FROM unnest(results) s ORDER BY s.rank, s.flagged DESC, s.speedup) r
    ORDER BY r.planned_by IS NULL, coalesce(r.gain_ms, 0) DESC, coalesce(r.cost * (r.speedup - 1), 0) DESC,
      r.query COLLATE "C"
  LOOP
    place := place + 1;
    checked.rank := place;
    RETURN NEXT checked;
  END LOOP;
END $$;

-- The queries are read under the caller's search path, and the code above under its own.
CREATE FUNCTION check_workload(
  queries text[] DEFAULT NULL, run boolean DEFAULT false, time_limit interval DEFAULT '10s', top integer DEFAULT 20)
RETURNS SETOF checked_statement BEGIN ATOMIC
  SELECT * FROM rank_workload(queries, run, time_limit, top, current_setting('search_path'));
END;
COMMENT ON FUNCTION check_workload IS 'ranks these queries, or the heaviest that have run, by what they gain';
