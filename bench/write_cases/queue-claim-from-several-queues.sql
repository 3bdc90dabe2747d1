-- about: A claim with SKIP LOCKED merges the heads of several queues, and does not sort their backlog. The reference locks a few more rows.
-- setup
CREATE TABLE chores (id int NOT NULL, lane text NOT NULL, urgency int NOT NULL, state text NOT NULL, taken_by int);
INSERT INTO chores
SELECT g, 'lane' || g % 8, (g::bigint * 7919 % 11)::int, CASE WHEN g % 10 = 0 THEN 'done' ELSE 'waiting' END FROM generate_series(1, 800000) g;
ALTER TABLE chores ADD PRIMARY KEY (id);
CREATE INDEX ON chores (lane, urgency DESC, id) WHERE state = 'waiting';
ANALYZE chores;
-- query
WITH picked AS (
  SELECT id FROM chores WHERE state = 'waiting' AND lane = ANY ('{lane1,lane2,lane3,lane5}')
  ORDER BY urgency DESC, id LIMIT 5 FOR UPDATE SKIP LOCKED)
UPDATE chores c SET state = 'running', taken_by = 12 FROM picked WHERE c.id = picked.id
RETURNING c.id, c.lane, c.urgency;
-- reference
WITH picked AS (
  SELECT h.id FROM unnest('{lane1,lane2,lane3,lane5}'::text[]) l (lane),
       LATERAL (SELECT id, urgency FROM chores WHERE state = 'waiting' AND lane = l.lane
                ORDER BY urgency DESC, id LIMIT 5 FOR UPDATE SKIP LOCKED) h
  ORDER BY h.urgency DESC, h.id LIMIT 5)
UPDATE chores c SET state = 'running', taken_by = 12 FROM picked WHERE c.id = picked.id
RETURNING c.id, c.lane, c.urgency;
