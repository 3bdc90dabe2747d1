-- A table large enough for costs to matter, beside those of docks.sql.
CREATE TABLE cargo (id int NOT NULL, ship_id int NOT NULL, kg int, price numeric);
INSERT INTO cargo SELECT g, 1 + g % 50, nullif(g % 97, 0), round(g % 3, 1 + g % 2) FROM generate_series(1, 30000) g;
CREATE UNIQUE INDEX ON cargo (id);
CREATE INDEX ON cargo (ship_id, id);
ANALYZE cargo;
