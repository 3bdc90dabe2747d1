-- A bad value is refused at SET and changes nothing. A good one takes effect at once, for cached plans too.
\i sql/include/setup.sql

SET optimizer.on_fallback = loud;
SET optimizer.disabled_rules = 'PruneColums';
SET optimizer.disabled_rules = 'PruneColumns,,MergeProjects';
SET optimizer.disabled_rules = 'ImplementNestedLoop';
SHOW optimizer.disabled_rules;
-- The server words these itself.
\set VERBOSITY sqlstate
SET optimizer.enabled = perhaps;
SET optimizer.timeout = -1;
SET optimizer.timeout = '3 parsecs';
SET optimizer.enabeld = on;
\set VERBOSITY default
SET optimizer.on_fallback = 'ERROR';
SHOW optimizer.on_fallback;

CREATE ROLE regress_optimizer_user;
SET ROLE regress_optimizer_user;
SET optimizer.timeout = '1min';
SHOW optimizer.timeout;
SET optimizer.chaos_seed = 1;
RESET ROLE;
DROP ROLE regress_optimizer_user;

-- Folding this function shows each time that the statement is planned.
CREATE FUNCTION folded() RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$BEGIN RAISE NOTICE 'planning'; RETURN 1; END$$;
PREPARE cached AS SELECT count(*) FROM ships JOIN ports USING (id) WHERE id > folded();
EXECUTE cached;
EXECUTE cached;
SET optimizer.timeout = '2min';
EXECUTE cached;
SET optimizer.join_reorder = off;
EXECUTE cached;
SET optimizer.disabled_rules = 'MergeProjects';
EXECUTE cached;
RESET optimizer.disabled_rules;
EXECUTE cached;
-- The same value again keeps the plan.
SET optimizer.join_reorder = off;
EXECUTE cached;
