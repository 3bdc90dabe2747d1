-- A statement too simple to gain goes straight to the stock planner, which is no fallback and so raises no error.
\i sql/include/setup.sql

SET optimizer.bypass = on;
SELECT planner('SELECT 1');
SELECT planner('SELECT tons FROM ships WHERE id = 3');
SELECT tons FROM ships WHERE id = 3;
SELECT planner('SELECT * FROM (SELECT count(*) FROM ships WHERE tons > 5) s');
SELECT planner('SELECT * FROM ships JOIN ports USING (id)');
SELECT planner('SELECT * FROM ships WHERE port_id IN (SELECT id FROM ports)');
CREATE VIEW docked AS SELECT * FROM ships JOIN ports USING (id);
SELECT planner('SELECT * FROM docked');

-- A condition may hide an index only if its column has one.
CREATE TABLE calls (at timestamp, left_at timestamp, port text, tags text[], notes text[]);
INSERT INTO calls (tags) SELECT ARRAY['tag ' || g] FROM generate_series(1, 20000) g;
CREATE INDEX ON calls (at);
CREATE INDEX ON calls (port);
CREATE INDEX ON calls USING gin (tags);
CREATE VIEW call_days AS SELECT at::date AS day FROM calls;
SELECT condition, planner('SELECT * FROM calls WHERE ' || condition)
FROM unnest(ARRAY[$$at::date IN ('2020-01-01', '2020-02-02')$$, $$left_at::date = '2020-01-01'$$,
                  $$CASE WHEN at IS NULL THEN 1 END = 1$$, $$coalesce(left_at, 'epoch') > 'epoch'$$,
                  $$'a' = ANY (tags)$$, $$'a' = ANY (notes)$$, $$lower(port) = 'a'$$]) condition;
SELECT planner($$SELECT * FROM call_days WHERE day = '2020-01-01'$$);
DROP VIEW call_days;
DROP TABLE calls;

SET optimizer.bypass = off;
SELECT planner('SELECT 1');
SELECT planner('SELECT tons FROM ships WHERE id = 3');
