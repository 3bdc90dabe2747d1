CREATE TABLE dock (id int PRIMARY KEY, code int UNIQUE, zone int NOT NULL, depth int, fee numeric);
CREATE TABLE ship (id int PRIMARY KEY, dock_id int, tons int NOT NULL, fee numeric);
CREATE TABLE crew (ship_id int NOT NULL, age int, name text);
INSERT INTO dock SELECT g, nullif(g, 7), g % 3, nullif(g % 5, 4), round(g % 4, 1 + g % 2) FROM generate_series(1, 12) g;
INSERT INTO ship SELECT g, nullif(g % 15, 0), g % 7, round(g % 5, 2) FROM generate_series(1, 60) g;
INSERT INTO crew SELECT 1 + g % 45, nullif(g % 40, 0), chr(97 + g % 4) FROM generate_series(1, 200) g;
ANALYZE;
