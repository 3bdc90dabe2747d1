-- optimizer.rewrite_program replaces the heuristic program. test/unit/hep_text_test.cpp covers its syntax.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
\set query 'SELECT s.id FROM ships s LEFT JOIN ports p ON p.id = s.port_id WHERE EXISTS (SELECT FROM ports q WHERE q.id = s.id) ORDER BY 1'
\set rewrites 'SELECT string_agg(DISTINCT rule, '', '') FROM optimizer.trace(:''query'') WHERE phase = ''heuristic'' AND step < (SELECT min(step) FROM optimizer.trace(:''query'') WHERE phase <> ''heuristic'')'
SELECT optimizer.built_in_program() AS program, optimizer.logical_plan(:'query') AS tree \gset
SET optimizer.rewrite_program = :'program';
SELECT optimizer.logical_plan(:'query') = :'tree';

PREPARE cached AS :query;
SELECT check_plan('EXECUTE cached', lacks => 'SubPlan');
SET optimizer.rewrite_program = E'-- Only this.\r\nRULE\tprunecolumns /* and no more */';
SELECT check_plan('EXECUTE cached', has => 'SubPlan', lacks => 'ports p');
:rewrites;
:query;

-- A mistake changes nothing.
SET optimizer.rewrite_program = E'rule MergeFilters;\nrepeat { rule PruneColums }';
SET optimizer.rewrite_program = 'order top_dwon';
SET optimizer.rewrite_program = 'repeat { rule MergeFilters';
SELECT set_config('optimizer.rewrite_program', repeat('repeat {', 9), false);
SELECT set_config('optimizer.rewrite_program', repeat(' ', 40000), false);
:rewrites;

-- With no instruction it is as good as empty.
SET optimizer.rewrite_program = ' -- nothing';
SELECT optimizer.logical_plan(:'query') = :'tree';

-- A program that fires nothing still keeps a guard.
SET optimizer.rewrite_program = 'limit 0';
:query;
SELECT sum(share) FILTER (WHERE id <> 1) FROM (SELECT id, 6 / (id - 1) AS share FROM ships) s;

-- One that never settles falls back.
SET optimizer.rewrite_program = 'repeat { converters rule ExpandMultiJoin }';
SET optimizer.on_fallback = notice;
SELECT count(*) FROM ships a JOIN ships b USING (id) JOIN ships c USING (id);
SET optimizer.on_fallback = error;

-- A function that is folded while one program runs may plan under another.
SET optimizer.rewrite_program = 'class predicate; class subquery; class predicate';
CREATE FUNCTION folded(int) RETURNS int LANGUAGE plpgsql IMMUTABLE SET optimizer.rewrite_program = 'rule PruneColumns'
  AS 'BEGIN RETURN (SELECT count(*) FROM ships JOIN ports USING (id)); END';
SELECT id FROM (SELECT id, 1 AS one FROM ships) s WHERE id = folded(one) AND id <= folded(2);
RESET optimizer.rewrite_program;

CREATE ROLE regress_optimizer_user;
SET ROLE regress_optimizer_user;
SELECT optimizer.built_in_program() = :'program';
SET optimizer.rewrite_program = 'limit 0';
RESET ROLE;
DROP ROLE regress_optimizer_user;
