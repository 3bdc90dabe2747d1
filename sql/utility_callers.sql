-- The statements that wrap a query get its rows, column names and types from our plan.
\i sql/include/setup.sql

\set query 'SELECT p.id AS port, sum(s.tons) AS tons FROM ports p LEFT JOIN ships s ON s.port_id = p.id GROUP BY p.id'
SELECT planner('CREATE TABLE totals AS ' || :'query');
CREATE TABLE totals AS :query ORDER BY count(*);
COPY (SELECT * FROM totals ORDER BY port) TO STDOUT (FORMAT csv, HEADER);
SELECT id INTO TEMP docked FROM ships WHERE port_id IN (SELECT id FROM ports);
SELECT count(*) FROM docked;
COPY (:query ORDER BY count(*), max(s.id)) TO STDOUT (FORMAT csv, HEADER);

CREATE MATERIALIZED VIEW summary AS :query;
CREATE UNIQUE INDEX ON summary (port);
INSERT INTO ships SELECT id + 10, id, 1 FROM ports WHERE NOT EXISTS (SELECT FROM ships WHERE port_id = ports.id);
REFRESH MATERIALIZED VIEW summary;
SELECT * FROM summary ORDER BY port;
DELETE FROM ships WHERE id = 1;
REFRESH MATERIALIZED VIEW CONCURRENTLY summary;
SELECT * FROM summary ORDER BY port;

-- Names come from the query, whichever node is on top, and sort keys stay hidden.
\pset tuples_only off
SELECT id AS a, id AS "B b", id + 1, (SELECT max(zone) FROM ports) FROM ships ORDER BY tons DESC LIMIT 1;
SELECT id AS first FROM ships WHERE false UNION ALL SELECT id AS second FROM ports WHERE id = 1;
SELECT * FROM ships JOIN ports USING (id) WHERE false;
\pset tuples_only on

-- Removing the empty arm must not expose the other's type modifier.
CREATE TABLE modifiers AS
SELECT id::numeric(4, 1) AS mixed, id::numeric(4, 1) AS same FROM ports UNION ALL SELECT 1.25, 1::numeric(4, 1) WHERE false;
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'modifiers'::regclass AND attnum > 0 ORDER BY attnum;
