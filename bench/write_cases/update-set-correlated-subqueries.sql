-- about: Correlated subqueries in SET become joins, and do not rescan their CTE for each row.
-- setup
CREATE TABLE broken_links (id int PRIMARY KEY, target text NOT NULL, noticed_at timestamp NOT NULL, times int, latest timestamp);
INSERT INTO broken_links
SELECT g, '/shelf/' || g % 700, timestamp '2025-03-01' + g * interval '1 minute' FROM generate_series(1, 5000) g;
ANALYZE broken_links;
-- query
WITH tallied AS (
  SELECT id, row_number() OVER (PARTITION BY target ORDER BY id) AS place,
         count(*) OVER (PARTITION BY target) AS n, max(noticed_at) OVER (PARTITION BY target) AS newest
  FROM broken_links)
UPDATE broken_links b
SET times = (SELECT n FROM tallied t WHERE t.id = b.id), latest = (SELECT newest FROM tallied t WHERE t.id = b.id)
WHERE b.id IN (SELECT id FROM tallied WHERE place = 1)
RETURNING b.id, b.times, b.latest;
-- reference
WITH tallied AS (
  SELECT id, row_number() OVER (PARTITION BY target ORDER BY id) AS place,
         count(*) OVER (PARTITION BY target) AS n, max(noticed_at) OVER (PARTITION BY target) AS newest
  FROM broken_links)
UPDATE broken_links b SET times = t.n, latest = t.newest FROM tallied t WHERE t.id = b.id AND t.place = 1
RETURNING b.id, b.times, b.latest;
