-- about: Ranges and an expression that imply each other leave "one row" on the outer side of a left join.
-- setup
CREATE TABLE lessons (id int NOT NULL, term int NOT NULL, week int NOT NULL, room int NOT NULL);
CREATE TABLE marks (lesson_id int NOT NULL, school int NOT NULL, district int NOT NULL, board int NOT NULL, grade int NOT NULL);
INSERT INTO lessons SELECT g, g % 40, g % 40 * 10 + g % 7, g % 80 FROM generate_series(1, 40000) g;
INSERT INTO marks SELECT 1 + g * 13 % 40000, g % 43, g % 43, g % 43, g % 6 FROM generate_series(1, 40000) g;
ANALYZE lessons, marks;
-- query
WITH spring AS (SELECT * FROM lessons WHERE term = 3 AND week BETWEEN 30 AND 39 AND (term + 1) * 2 = 8 AND room IN (3, 43))
SELECT count(*), count(m.grade) FROM spring s
LEFT JOIN marks m ON m.lesson_id = s.id AND m.school = 5 AND m.district = 5 AND m.board = 5;
-- reference
SET LOCAL enable_nestloop = off;
WITH spring AS (SELECT * FROM lessons WHERE term = 3 AND week BETWEEN 30 AND 39 AND (term + 1) * 2 = 8 AND room IN (3, 43))
SELECT count(*), count(m.grade) FROM spring s
LEFT JOIN marks m ON m.lesson_id = s.id AND m.school = 5 AND m.district = 5 AND m.board = 5;
