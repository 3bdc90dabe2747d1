-- about: An output that can fail was computed for rows that a filter above a window, or a join below a MAX, drops.
-- setup
CREATE TABLE reading (id int PRIMARY KEY, probe int NOT NULL, value int NOT NULL);
INSERT INTO reading SELECT g, g % 4, g FROM generate_series(1, 12) g;
CREATE INDEX ON reading (value);
CREATE TABLE old_reading (LIKE reading INCLUDING ALL);
INSERT INTO old_reading SELECT g, g % 4, g FROM generate_series(1, 3000) g;
CREATE TABLE probe (id int PRIMARY KEY);
INSERT INTO probe VALUES (1), (2);
CREATE SEQUENCE tickets;
ANALYZE;
-- query
SELECT 12 / (value - 12) FROM (SELECT value, dense_rank() OVER (ORDER BY value DESC) AS place FROM reading) r WHERE place > 1;
SELECT 12 / (n - 3) FROM (SELECT count(*) OVER (PARTITION BY probe) AS n FROM reading) r WHERE n <> 3;
SELECT (SELECT max(12 / (r.value - 12))) FROM (SELECT value, sum(value) OVER (PARTITION BY probe) AS total FROM reading) r
WHERE total < 24;
SELECT max(ticket) - min(ticket) FROM (
  SELECT nextval('tickets') AS ticket FROM (SELECT rank() OVER (ORDER BY id) AS place FROM reading) r WHERE place % 4 = 0) t;
SELECT max(12 / (value - 4)) FROM (
  SELECT value FROM reading JOIN probe ON probe.id = probe UNION ALL
  SELECT value FROM old_reading JOIN probe ON probe.id = probe) r;
SELECT r.id, (SELECT id FROM probe) FROM old_reading r JOIN reading USING (probe) WHERE r.value + reading.value < 0;
