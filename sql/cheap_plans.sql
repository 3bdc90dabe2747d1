-- With the bypass on, the stock planner's plan is kept if it is cheap, and would stay so if its estimates were off.
\i sql/include/setup.sql
CREATE EXTENSION optimizer;
CREATE TABLE calls AS SELECT g AS id, 1 + g % 4 AS ship_id, g % 1000 AS berth FROM generate_series(1, 100000) g;
ALTER TABLE calls ADD PRIMARY KEY (id);
ANALYZE calls;
SET optimizer.bypass = on;
\set joined 'SELECT c.id FROM calls c JOIN ships s ON s.id = c.ship_id JOIN ports p ON p.id = s.port_id '

SELECT planner(:'joined' || 'WHERE c.id BETWEEN 5 AND 9');
SELECT planner(:'joined' || 'WHERE c.id BETWEEN 5 AND 90000');

-- A page is cheap if it is sure to end soon, and not if it filters.
\set paged 'SELECT * FROM calls c LEFT JOIN ships s ON s.id = c.ship_id '
SELECT planner(:'paged' || 'ORDER BY c.id LIMIT 3');
SELECT planner(:'paged' || 'WHERE c.berth = 7 ORDER BY c.id LIMIT 3');

-- Many ORs take long to plan, so they raise the cost up to which a plan is kept.
SELECT string_agg(format(' AND (berth <> %s OR ship_id <> 1)', g), '') AS exclusions FROM generate_series(1, 150) g \gset
SELECT planner('SELECT id FROM calls WHERE id < 300' || :'exclusions');

-- A lock repeats the predicate of its partial index as a filter, which drops no row.
CREATE INDEX ON calls (berth) WHERE ship_id = 2;
SELECT planner('SELECT id FROM calls WHERE ship_id = 2 ORDER BY berth LIMIT 3 FOR UPDATE SKIP LOCKED');
SELECT planner('SELECT id FROM calls WHERE ship_id = 2 AND id % 9 = 1 ORDER BY berth LIMIT 3 FOR UPDATE SKIP LOCKED');

-- A search for the range that holds a value finds its match last, unless the index is on the value.
CREATE TABLE seasons AS SELECT g * 10 AS first_id, g * 10 + 9 AS last_id FROM generate_series(0, 9999) g;
CREATE INDEX ON seasons (first_id);
ANALYZE seasons;
SELECT planner('SELECT id FROM calls c WHERE id < 100 AND NOT EXISTS (SELECT FROM seasons WHERE c.id BETWEEN first_id AND last_id)');
SELECT planner('SELECT * FROM seasons WHERE first_id < 100 AND NOT EXISTS (SELECT FROM calls c WHERE c.id BETWEEN first_id AND last_id)');

-- An override that disables a rule gets a plan of ours.
SELECT optimizer.disable_rules(:'joined' || 'WHERE c.id BETWEEN 5 AND 9', 'CommuteJoin') IS NOT NULL;
SELECT planner(:'joined' || 'WHERE c.id BETWEEN 5 AND 9');
