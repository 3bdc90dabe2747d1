-- EXPLAIN can trace every column and parameter of our plans, with VERBOSE and ANALYZE, in every format.
\i sql/include/setup.sql

CREATE TABLE trips (day int, port_id int) PARTITION BY RANGE (day);
CREATE TABLE trips_1 PARTITION OF trips FOR VALUES FROM (0) TO (2);
CREATE TABLE trips_2 PARTITION OF trips DEFAULT;
CREATE TABLE queries (name text, query text);
INSERT INTO queries VALUES
  ('joins', 'SELECT s, coalesce(p.zone, 0) FROM ships s FULL JOIN ports p ON p.id = s.port_id ORDER BY s.tons + 1'),
  ('lateral', 'SELECT * FROM ports p, LATERAL (SELECT tons + p.id FROM ships WHERE port_id = p.id LIMIT p.zone) l'),
  ('subplans', 'SELECT (SELECT tons FROM ships WHERE port_id = p.id + 1), zone IN (SELECT tons FROM ships), ARRAY(SELECT id FROM ships) FROM ports p'),
  ('grouping sets', 'SELECT grouping(port_id), count(DISTINCT id) FROM ships GROUP BY CUBE (port_id, tons) HAVING sum(id) > 1'),
  ('windows', 'SELECT * FROM (SELECT rank() OVER (ORDER BY tons) n, sum(id) OVER (PARTITION BY port_id ORDER BY id ROWS 1 PRECEDING) FROM ships) s WHERE n < 3'),
  ('set operations', 'SELECT id FROM ships EXCEPT ALL (SELECT id FROM ports UNION VALUES (1), (2))'),
  ('recursion', 'WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT id + 1 FROM r JOIN ships ON id = n) SELECT * FROM r a JOIN r b USING (n)'),
  ('functions', 'SELECT generate_series(1, g), (j).a FROM generate_series(1, 2) g, json_to_record(''{"a": 1}'') j(a int) WHERE g > random()'),
  ('partitions', 'SELECT t, t.port_id FROM ports p JOIN trips t ON t.day = p.id ORDER BY t.day'),
  ('nothing', 'SELECT s.id, p FROM ships s, ports p WHERE false ORDER BY 1');

SELECT name,
  check_plan(query, 'Output: ', options => 'VERBOSE'),
  check_plan(query, 'actual', options => 'VERBOSE, ANALYZE'),
  plan_text(query, 'VERBOSE, ANALYZE, FORMAT JSON')::jsonb -> 0 -> 'Plan' ?& '{Output, Actual Rows}',
  plan_text(query, 'VERBOSE, ANALYZE, FORMAT YAML') ~ 'Output:.*Execution Time: ',
  plan_text(query, 'VERBOSE, ANALYZE, FORMAT XML') ~ '<Output>.*</explain>'
FROM queries ORDER BY name COLLATE "C";

-- Before PostgreSQL 18, only the text format has the Optimizer property.
SELECT format, current_setting('server_version_num')::int < 180000
  OR plan_text('SELECT FROM ships, ports', 'FORMAT ' || format) ~ 'Optimizer\W+cascades'
FROM unnest('{JSON, YAML, XML}'::text[]) format;

-- The line speaks of the explained statement, not of those that it runs.
CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS 'UPDATE ports SET zone = zone RETURNING 1';
SELECT check_plan('SELECT writes() FROM ships', lacks => 'Optimizer.*Optimizer', options => 'ANALYZE');
