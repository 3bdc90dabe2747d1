-- about: The oldest open tickets are sought along the primary key, but every open ticket is among the newest.
-- setup
CREATE TABLE tickets (id bigint PRIMARY KEY, state text NOT NULL, subject text NOT NULL);
INSERT INTO tickets SELECT g, CASE WHEN g > 780000 THEN 'open' ELSE 'closed' END, 'subject ' || g FROM generate_series(1, 800000) g;
CREATE INDEX ON tickets (state);
ANALYZE tickets;
-- query
SELECT id, subject FROM tickets WHERE state = 'open' ORDER BY id FETCH FIRST 10 ROWS ONLY;
-- reference
SELECT id, subject FROM (SELECT * FROM tickets WHERE state = 'open' OFFSET 0) s ORDER BY id FETCH FIRST 10 ROWS ONLY;
