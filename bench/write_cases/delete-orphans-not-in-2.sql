-- about: An UPDATE with <> ALL over a long NOT NULL column runs as an anti join.
-- setup
CREATE TABLE fonts (id bigint PRIMARY KEY, foundry int NOT NULL, in_use boolean NOT NULL);
CREATE TABLE captions (id int PRIMARY KEY, font_id bigint NOT NULL, points int NOT NULL);
INSERT INTO fonts SELECT g, g % 80, true FROM generate_series(1, 4000) g;
INSERT INTO captions SELECT g, 1 + g / 140, 6 + g % 30 FROM generate_series(1, 450000) g;
CREATE INDEX ON captions (font_id);
ANALYZE fonts, captions;
-- query
UPDATE fonts f SET in_use = false WHERE f.foundry = 9 AND f.id <> ALL (SELECT c.font_id FROM captions c)
RETURNING f.id;
-- reference
UPDATE fonts f SET in_use = false WHERE f.foundry = 9 AND NOT EXISTS (SELECT FROM captions c WHERE c.font_id = f.id)
RETURNING f.id;
