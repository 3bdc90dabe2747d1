-- about: Inner and left joins alternate, and the one selective table is the tenth.
-- setup
CREATE TABLE plays (id int NOT NULL, listener_id int NOT NULL, genre_id int NOT NULL, label_id int NOT NULL, studio_id int NOT NULL, format_id int NOT NULL, region_id int NOT NULL, mood_id int NOT NULL, tempo_id int NOT NULL, era_id int NOT NULL);
CREATE TABLE listeners (id int PRIMARY KEY, email text NOT NULL UNIQUE);
CREATE TABLE genres (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO genres SELECT g, 'genre ' || g FROM generate_series(0, 10) g;
CREATE TABLE labels (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO labels SELECT g, 'label ' || g FROM generate_series(0, 17) g;
CREATE TABLE studios (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO studios SELECT g, 'studio ' || g FROM generate_series(0, 24) g;
CREATE TABLE formats (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO formats SELECT g, 'format ' || g FROM generate_series(0, 31) g;
CREATE TABLE regions (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO regions SELECT g, 'region ' || g FROM generate_series(0, 38) g;
CREATE TABLE moods (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO moods SELECT g, 'mood ' || g FROM generate_series(0, 45) g;
CREATE TABLE tempos (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO tempos SELECT g, 'tempo ' || g FROM generate_series(0, 52) g;
CREATE TABLE eras (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO eras SELECT g, 'era ' || g FROM generate_series(0, 59) g;
INSERT INTO listeners SELECT g, 'listener-' || g FROM generate_series(0, 29999) g;
INSERT INTO plays SELECT g, g % 30000, g % 11, g % 18, g % 25, g % 32, g % 39, g % 46, g % 53, g % 60 FROM generate_series(1, 500000) g;
CREATE INDEX ON plays (listener_id);
ANALYZE;
-- query
SELECT p.id, genres.name, labels.name, studios.name, formats.name, regions.name, moods.name, tempos.name, eras.name
FROM plays p
JOIN genres ON genres.id = p.genre_id
LEFT JOIN labels ON labels.id = p.label_id
JOIN studios ON studios.id = p.studio_id
LEFT JOIN formats ON formats.id = p.format_id
JOIN regions ON regions.id = p.region_id
LEFT JOIN moods ON moods.id = p.mood_id
JOIN tempos ON tempos.id = p.tempo_id
LEFT JOIN eras ON eras.id = p.era_id
JOIN listeners l ON l.id = p.listener_id
WHERE l.email = 'listener-77';
-- reference
SET LOCAL join_collapse_limit = 16;
SELECT p.id, genres.name, labels.name, studios.name, formats.name, regions.name, moods.name, tempos.name, eras.name
FROM plays p
JOIN genres ON genres.id = p.genre_id
LEFT JOIN labels ON labels.id = p.label_id
JOIN studios ON studios.id = p.studio_id
LEFT JOIN formats ON formats.id = p.format_id
JOIN regions ON regions.id = p.region_id
LEFT JOIN moods ON moods.id = p.mood_id
JOIN tempos ON tempos.id = p.tempo_id
LEFT JOIN eras ON eras.id = p.era_id
JOIN listeners l ON l.id = p.listener_id
WHERE l.email = 'listener-77';
