-- A rule that a release had stays a valid name, and disabling it disables its successor.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
\set query 'SELECT s.id FROM ships s JOIN ports p ON p.id = s.port_id ORDER BY 1'
SET optimizer.disabled_rules = 'HintOrder, markrepeatedsubplan';
SELECT name FROM optimizer.rules WHERE NOT enabled ORDER BY 1;
:query;
RESET optimizer.disabled_rules;

SET optimizer.rewrite_program = 'common_subexpressions; rules HintEarlyStop, HintOrder, MarkRepeatedSubplan';
:query;

-- The rules that need a requirement or a finished plan may be named in a program too.
SET optimizer.rewrite_program = 'rules CollectJoins, StreamJoins, EnumerateJoins; limit 1; rule CheckEmptyInputFirst';
:query;
RESET optimizer.rewrite_program;

SELECT optimizer.disable_rules(:'query', 'HintEarlyStop') IS NOT NULL;
SELECT check_plan(:'query', has => 'Override: disabled HintEarlyStop');
