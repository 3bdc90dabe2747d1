-- Compares an estimate with the rows that the query returns.
\set ECHO none
SET max_parallel_workers_per_gather = 0;

CREATE FUNCTION estimate(query text) RETURNS float LANGUAGE sql
AS $$ SELECT (plan_text(query, 'FORMAT JSON')::json -> 0 -> 'Plan' ->> 'Plan Rows')::float $$;

-- Says "close" if the estimate is within the factor of the truth, and otherwise in which direction it is off.
CREATE FUNCTION judge(query text, factor float DEFAULT 1.5) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  truth float;
BEGIN
  EXECUTE format('SELECT greatest(count(*), 1) FROM (%s) q', query) INTO truth;
  RETURN CASE WHEN estimate(query) > truth * factor THEN 'too high'
              WHEN estimate(query) < truth / factor THEN 'too low' ELSE 'close' END;
END $$;

\set ECHO all
