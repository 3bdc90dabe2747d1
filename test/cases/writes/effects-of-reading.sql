-- about: A count that makes a lock or a write run to its end is kept, and a subquery that the stock planner skips locks nothing.
-- setup
CREATE TABLE seats (id int PRIMARY KEY, price int);
CREATE TABLE offers (id int PRIMARY KEY, price int);
CREATE SEQUENCE draws;
INSERT INTO seats SELECT g, 10 * g FROM generate_series(1, 6) g;
INSERT INTO offers SELECT g, g FROM generate_series(2, 5) g;
ANALYZE seats, offers;
-- writes
SELECT o.id FROM offers o, (SELECT count(*) FROM (SELECT * FROM seats FOR UPDATE) l) c;
WITH l AS (SELECT * FROM seats FOR UPDATE) SELECT o.id FROM offers o, (SELECT count(*) FROM l) c;
WITH l AS (SELECT * FROM seats FOR UPDATE) SELECT EXISTS (SELECT count(*) FROM l);
WITH l AS (SELECT * FROM seats ORDER BY id FOR UPDATE) SELECT (SELECT count(*) FROM l) > 0;
WITH l AS (SELECT * FROM seats FOR UPDATE), m AS MATERIALIZED (SELECT id FROM l) SELECT (SELECT count(*) FROM m) > 0;
WITH gone AS (DELETE FROM seats RETURNING *) INSERT INTO seats SELECT o.* FROM offers o, (SELECT count(*) FROM gone) c;
WITH gone AS (DELETE FROM seats RETURNING *) INSERT INTO seats SELECT * FROM offers WHERE (SELECT count(*) FROM gone) > 0;
SELECT * FROM offers FULL JOIN (SELECT * FROM seats FOR UPDATE) l USING (id) WHERE id = 2;
SELECT o.id FROM offers o LEFT JOIN (SELECT DISTINCT id FROM (SELECT * FROM seats FOR UPDATE) l) d ON d.id = o.id;
UPDATE offers SET (id, price) = (SELECT max(price), 1 FROM (SELECT * FROM seats FOR UPDATE) l) WHERE price < 0;
SELECT s.id FROM seats s JOIN generate_series(1, s.id) g ON true WHERE (SELECT count(*) FROM offers o WHERE o.id = s.id) = 1 FOR UPDATE OF s;
WITH cheap AS (SELECT id FROM seats WHERE NOT EXISTS (SELECT FROM offers WHERE price < 0))
UPDATE offers o SET price = 0 FROM cheap c WHERE c.id = o.id RETURNING o.id IN (SELECT id + 2 FROM cheap);
