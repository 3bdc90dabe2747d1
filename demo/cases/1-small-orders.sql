-- about: Revenue from unusually small orders of one brand. The stock planner works out a part's average quantity again
-- for every order line of that part, through an index.
-- setup
CREATE TABLE parts (id int PRIMARY KEY, brand int NOT NULL);
CREATE TABLE order_lines (part_id int NOT NULL, quantity numeric NOT NULL, price numeric NOT NULL);
INSERT INTO parts SELECT g, g % 100 FROM generate_series(0, 2999) g;
INSERT INTO order_lines SELECT g % 3000, 1 + g % 47, 10 + g % 991 FROM generate_series(1, 600000) g;
CREATE INDEX ON order_lines (part_id);
-- query
SELECT count(*), sum(l.price)
FROM parts p JOIN order_lines l ON l.part_id = p.id
WHERE p.brand = 23
  AND l.quantity < (SELECT 0.2 * avg(x.quantity) FROM order_lines x WHERE x.part_id = p.id);
