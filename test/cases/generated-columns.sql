-- about: A virtual generated column is computed from its row, and is null where an outer join adds the row.
-- setup
CREATE TABLE crates (id int PRIMARY KEY, kilos int, stored int GENERATED ALWAYS AS (kilos * 2) STORED);
-- needs PostgreSQL 18
ALTER TABLE crates ADD billed int GENERATED ALWAYS AS (coalesce(kilos, 100)) VIRTUAL;
INSERT INTO crates (id, kilos) VALUES (1, 5), (2, NULL), (3, 5);
-- query
SELECT g, c.stored, c FROM generate_series(0, 4) g LEFT JOIN crates c ON c.id = g;
-- needs PostgreSQL 18
SELECT g, c.billed FROM generate_series(0, 4) g LEFT JOIN crates c ON c.id = g;
-- needs PostgreSQL 18
SELECT billed, count(*) FROM crates GROUP BY ROLLUP (billed);
-- needs PostgreSQL 18
SELECT a.id, b.id FROM crates a JOIN crates b USING (billed) WHERE a.billed < 50;
