-- about: Identities, defaults, domains and generated columns, stored or virtual, follow the columns that a write sets.
-- setup
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
CREATE TABLE tile (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, width positive DEFAULT 1, height int,
  area int GENERATED ALWAYS AS (width * height) STORED, batch serial);
CREATE TABLE cut (id int PRIMARY KEY, width int);
CREATE TABLE slab (width int, height int);
CREATE TABLE polished (area int GENERATED ALWAYS AS (width * height) STORED) INHERITS (slab);
INSERT INTO tile (width, height) SELECT g, 10 - g FROM generate_series(1, 6) g;
INSERT INTO cut VALUES (1, 4), (3, 9), (30, 2);
INSERT INTO polished VALUES (2, 3);
CREATE INDEX ON tile (area);
ANALYZE tile, cut;
-- writes
UPDATE tile SET height = area WHERE area > 16 RETURNING *;
UPDATE tile t SET width = c.width, area = DEFAULT FROM cut c WHERE c.id = t.id RETURNING area;
UPDATE tile SET id = DEFAULT, batch = DEFAULT WHERE id = 2 RETURNING *;
UPDATE tile t SET width = (SELECT width FROM cut WHERE id = t.id);
UPDATE tile SET width = 0 WHERE id = 99;
UPDATE slab SET width = 7 RETURNING *;
INSERT INTO tile (height) SELECT width FROM cut ORDER BY id RETURNING *;
INSERT INTO tile (id, height) OVERRIDING SYSTEM VALUE VALUES (1, 50) ON CONFLICT (id) DO UPDATE SET height = excluded.area + tile.area
RETURNING *;
MERGE INTO tile t USING cut c ON c.id = t.id WHEN MATCHED AND t.area > 10 THEN UPDATE SET width = c.width
WHEN NOT MATCHED THEN INSERT (height) VALUES (c.width);
-- setup
-- needs PostgreSQL 18
ALTER TABLE tile ADD COLUMN edge int GENERATED ALWAYS AS (2 * (id + coalesce(height, 0))) VIRTUAL CHECK (edge < 100);
-- writes
-- needs PostgreSQL 18
UPDATE tile SET height = edge WHERE edge > area RETURNING edge, old.edge, new.edge, tile;
-- needs PostgreSQL 18
UPDATE tile SET height = 90;
-- needs PostgreSQL 18
DELETE FROM tile t USING cut c WHERE c.width * 5 = t.edge RETURNING t.edge, new.edge;
-- needs PostgreSQL 18
UPDATE cut c SET width = t.edge FROM cut o LEFT JOIN tile t USING (id) WHERE o.id = c.id;
-- needs PostgreSQL 18
INSERT INTO tile (id, height) OVERRIDING SYSTEM VALUE VALUES (1, 5), (9, 5) ON CONFLICT (id)
DO UPDATE SET height = excluded.edge WHERE tile.edge = 20 RETURNING old.edge, new.edge;
-- needs PostgreSQL 18
MERGE INTO tile t USING cut c ON c.id = t.id AND t.edge = 20 WHEN MATCHED THEN UPDATE SET height = t.edge
WHEN NOT MATCHED BY SOURCE AND t.edge > t.area THEN DELETE RETURNING t.edge, old.edge;
-- needs PostgreSQL 18
SELECT edge FROM tile WHERE edge > area FOR UPDATE;
