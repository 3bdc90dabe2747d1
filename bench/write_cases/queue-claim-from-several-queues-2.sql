-- about: A DELETE that claims in a subquery, from an IN list of queues and up to a time, merges the heads of the queues.
-- setup
CREATE TABLE letters (id bigint NOT NULL, route int NOT NULL, send_after timestamp NOT NULL, attempts int NOT NULL);
INSERT INTO letters
SELECT g, g % 12, timestamp '2025-05-01' + (g::bigint * 104729 % 700001) * interval '1 second', g % 3 FROM generate_series(1, 700000) g;
ALTER TABLE letters ADD PRIMARY KEY (id);
CREATE INDEX ON letters (route, send_after, id);
ANALYZE letters;
-- query
DELETE FROM letters
WHERE id IN (SELECT id FROM letters WHERE route IN (2, 3, 7) AND send_after <= timestamp '2025-05-08'
             ORDER BY send_after, id LIMIT 20 FOR UPDATE SKIP LOCKED)
RETURNING id, route;
-- reference
DELETE FROM letters
WHERE id IN (SELECT h.id FROM (VALUES (2), (3), (7)) r (route),
                  LATERAL (SELECT id, send_after FROM letters WHERE route = r.route AND send_after <= timestamp '2025-05-08'
                           ORDER BY send_after, id LIMIT 20 FOR UPDATE SKIP LOCKED) h
             ORDER BY h.send_after, h.id LIMIT 20)
RETURNING id, route;
