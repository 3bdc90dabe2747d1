-- about: A DELETE with NOT IN over a list too large to hash runs as an anti join.
-- setup
CREATE TABLE stencils (id int PRIMARY KEY, retired_on date NOT NULL, label text NOT NULL);
CREATE TABLE print_runs (id int PRIMARY KEY, stencil_id int, copies int NOT NULL);
INSERT INTO stencils SELECT g, date '2024-01-01' + g % 100, 'stencil ' || g FROM generate_series(1, 3000) g;
INSERT INTO print_runs SELECT g, nullif(g / 150, 0), g % 50 FROM generate_series(1, 400000) g;
CREATE INDEX ON print_runs (stencil_id);
ANALYZE stencils, print_runs;
-- query
DELETE FROM stencils
WHERE retired_on < date '2024-01-02' AND id NOT IN (SELECT stencil_id FROM print_runs WHERE stencil_id IS NOT NULL)
RETURNING id, label;
-- reference
DELETE FROM stencils s
WHERE retired_on < date '2024-01-02' AND NOT EXISTS (SELECT 1 FROM print_runs r WHERE r.stencil_id = s.id)
RETURNING id, label;
