-- about: A DELETE with two IN subqueries under OR searches an index for each.
-- setup
CREATE TABLE junctions (id int PRIMARY KEY, district int NOT NULL);
CREATE TABLE pipes (id int NOT NULL, from_id int NOT NULL, to_id int NOT NULL, bore int NOT NULL);
INSERT INTO junctions SELECT g, g % 5000 FROM generate_series(1, 100000) g;
INSERT INTO pipes SELECT g, 1 + g % 100000, 1 + (g::bigint * 7919) % 100000, g % 9 FROM generate_series(1, 1000000) g;
CREATE INDEX ON junctions (district);
CREATE INDEX ON pipes (from_id);
CREATE INDEX ON pipes (to_id);
ANALYZE junctions, pipes;
-- query
WITH closed AS MATERIALIZED (SELECT id FROM junctions WHERE district = 77)
DELETE FROM pipes p
WHERE p.from_id IN (SELECT id FROM closed) OR p.to_id IN (SELECT id FROM closed)
RETURNING p.id, p.bore;
-- reference
WITH closed AS MATERIALIZED (SELECT id FROM junctions WHERE district = 77)
DELETE FROM pipes p
WHERE p.from_id = ANY (ARRAY(SELECT id FROM closed)) OR p.to_id = ANY (ARRAY(SELECT id FROM closed))
RETURNING p.id, p.bore;
