-- optimizer.disabled_rules turns off rules by name or by class, and the rows stay the same.
\i sql/include/setup.sql

CREATE EXTENSION optimizer;
\set query 'SELECT s.id FROM ships s LEFT JOIN ports p ON p.id = s.port_id ORDER BY 1'
SELECT count(*) FROM optimizer.rules WHERE NOT enabled;
SELECT check_plan(:'query', lacks => 'ports');
SELECT count(*) > 0 FROM optimizer.trace(:'query') WHERE rule = 'PruneColumns';

SET optimizer.disabled_rules = ' prunecolumns , MERGEPROJECTS ';
SELECT name FROM optimizer.rules WHERE NOT enabled ORDER BY 1;
SELECT check_plan(:'query', has => 'ports');
SELECT count(*) > 0 FROM optimizer.trace(:'query') WHERE rule = 'PruneColumns';
:query;

-- A class keeps the rules that no plan can do without.
SET optimizer.disabled_rules = 'implement';
SELECT DISTINCT optional, enabled FROM optimizer.rules WHERE class = 'implement' ORDER BY 1;
SELECT check_plan('SELECT count(*) FROM ships JOIN ports USING (id) GROUP BY zone', 'Nested Loop', 'Hash|Merge');

SELECT string_agg(name, ',') AS optional_rules FROM optimizer.rules WHERE optional \gset
SET optimizer.disabled_rules = :'optional_rules';
SELECT p.id, (SELECT sum(tons) FROM ships WHERE port_id = p.id) FROM ports p
WHERE EXISTS (SELECT FROM ships s JOIN ports q ON q.id = s.port_id WHERE q.zone = p.zone) ORDER BY 1;
