-- SET and RESET of our settings reach cached plans, and a function's SET clause leaves them alone.
\i sql/include/setup.sql
CREATE EXTENSION optimizer;

-- Each planning folds this call, and so reports itself.
CREATE FUNCTION planned() RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$BEGIN RAISE NOTICE 'planned'; RETURN 0; END$$;
CREATE FUNCTION opted_out() RETURNS int LANGUAGE plpgsql SET optimizer.enabled = off AS 'BEGIN RETURN 1; END';
PREPARE counted AS SELECT count(*) FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.tons > planned();
EXECUTE counted;
SELECT opted_out();
EXECUTE counted;
SET optimizer.join_reorder = off;
EXECUTE counted;
RESET optimizer.join_reorder;
EXECUTE counted;
BEGIN;
SET LOCAL optimizer.join_reorder = off;
EXECUTE counted;
COMMIT;
EXECUTE counted;
EXECUTE counted;

-- A custom plan's top cost includes our planning work, which the same plan without parameters leaves out.
CREATE FUNCTION top_cost(query text) RETURNS float LANGUAGE sql AS $$
  SELECT (plan_text(query, 'FORMAT JSON')::json -> 0 -> 'Plan' ->> 'Total Cost')::float
$$;
PREPARE heavier(int) AS SELECT count(*) FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.tons > $1;
SELECT top_cost('EXECUTE heavier(60)') >
       top_cost('SELECT count(*) FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.tons > 60');
