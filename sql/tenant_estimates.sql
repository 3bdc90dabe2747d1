-- A filter on a tenant is not independent of the identifiers. No table exceeds ANALYZE's sample, so estimates repeat.
\i sql/include/setup.sql
\i sql/include/judge.sql

-- 40 schools have 25 courses each, and each course has 20 seats. All schools share the 200 books.
CREATE TABLE schools AS SELECT g AS id FROM generate_series(0, 39) g;
CREATE TABLE books AS SELECT g AS id FROM generate_series(0, 199) g;
CREATE TABLE courses AS SELECT g AS id, g % 40 AS school, g / 40 AS number FROM generate_series(0, 999) g;
CREATE TABLE seats AS
SELECT g AS id, g % 40 AS school, g % 1000 AS course, g % 1000 / 40 AS number, g / 40 % 200 AS book, g / 1000 % 4 AS state
FROM generate_series(0, 19999) g;
CREATE TABLE marks AS SELECT id AS seat, school FROM seats WHERE state = 0;
ALTER TABLE schools ADD PRIMARY KEY (id);
ALTER TABLE books ADD PRIMARY KEY (id);
ALTER TABLE courses ADD PRIMARY KEY (id), ALTER school SET NOT NULL;
ALTER TABLE seats ADD PRIMARY KEY (id), ALTER school SET NOT NULL;
ALTER TABLE marks ALTER school SET NOT NULL;
ANALYZE schools, books, courses, seats, marks;

\set by_course 'SELECT FROM seats WHERE school = 7 AND course = 47'
\set by_list 'SELECT FROM seats WHERE school = 7 AND id IN (7, 47, 87, 127, 167, 207)'
\set joined 'SELECT FROM seats s JOIN courses c ON c.id = s.course WHERE s.school = 7 AND c.school = 7'
\set marked 'SELECT FROM seats s WHERE school = 7 AND EXISTS (SELECT FROM marks WHERE seat = s.id AND school = 7)'
\set looked_up 'SELECT FROM courses c, LATERAL (SELECT FROM seats WHERE course = c.id AND school = 7 OFFSET 0) s WHERE c.school = 7'
\set grouped 'SELECT FROM seats WHERE school = 7 GROUP BY course'

-- Nothing marks the tenant yet.
SELECT judge(:'by_course'), judge(:'joined');

-- Foreign keys do. A table that does not refer to the tenants is shared by them, and a state belongs to none.
BEGIN;
ALTER TABLE courses ADD FOREIGN KEY (school) REFERENCES schools;
ALTER TABLE seats ADD FOREIGN KEY (school) REFERENCES schools, ADD FOREIGN KEY (course) REFERENCES courses,
                  ADD FOREIGN KEY (book) REFERENCES books;
ALTER TABLE marks ADD FOREIGN KEY (school) REFERENCES schools, ADD FOREIGN KEY (seat) REFERENCES seats;
SELECT judge(:'by_course'), judge(:'by_list'), judge(:'joined'), judge(:'marked'), judge(:'looked_up'), judge(:'grouped');
SELECT judge('SELECT FROM seats WHERE school = 7 GROUP BY book'), judge('SELECT FROM seats WHERE school = 7 AND state = 1');
-- A filter on one side alone, or for another tenant, is not shared.
SELECT judge('SELECT FROM seats s JOIN courses c ON c.id = s.course WHERE c.school = 7');
SELECT estimate(replace(:'joined', 'c.school = 7', 'c.school = 8')) < 20;
-- A generic plan's parameter is the same tenant on both sides.
PREPARE seated(int) AS SELECT FROM seats s JOIN courses c ON c.id = s.course WHERE s.school = $1 AND c.school = $1;
SET LOCAL plan_cache_mode = force_generic_plan;
SELECT estimate('EXECUTE seated(7)');
ROLLBACK;

-- So do indexes, without foreign keys. A sample shows that a book does not determine a school.
BEGIN;
CREATE INDEX ON courses (school);
CREATE INDEX ON seats (school);
CREATE INDEX ON seats (course);
CREATE INDEX ON seats (book);
SELECT judge(:'by_course'), judge(:'by_list'), judge(:'joined');
SELECT judge('SELECT FROM seats WHERE school = 7 AND book = 3', 3);
SET LOCAL cpu_tuple_cost = 1000;
SELECT judge('SELECT FROM seats WHERE school = 7 AND book = 3', 3), judge(:'by_course');
ROLLBACK;

-- So does a dependency in extended statistics.
BEGIN;
CREATE STATISTICS owned (dependencies) ON school, course FROM seats;
ANALYZE seats;
SELECT judge(:'by_course'), judge(:'grouped');
ROLLBACK;

-- So do composite keys, whether identifiers are global or each tenant counts from zero.
BEGIN;
ALTER TABLE courses ADD UNIQUE (school, id), ADD UNIQUE (school, number);
ALTER TABLE seats ADD FOREIGN KEY (school, course) REFERENCES courses (school, id),
                  ADD FOREIGN KEY (school, number) REFERENCES courses (school, number);
SELECT judge(:'by_course'), judge('SELECT FROM seats WHERE school = 7 AND number = 1');
SELECT judge('SELECT FROM seats s JOIN courses c ON (c.school, c.id) = (s.school, s.course) WHERE s.school = 7'),
       judge('SELECT FROM seats JOIN courses USING (school, number) WHERE school = 7');
SELECT judge('SELECT FROM courses c, LATERAL (SELECT FROM seats WHERE school = c.school AND course = c.id OFFSET 0) s');
ROLLBACK;

-- So do policies, in their common spellings. A query that repeats its policy counts it once.
BEGIN;
CREATE ROLE regress_teacher;
CREATE TABLE visits (day int, school int, course int) PARTITION BY RANGE (day);
CREATE TABLE visits_1 PARTITION OF visits FOR VALUES FROM (0) TO (10);
CREATE TABLE visits_2 (course int, day int, school int);
ALTER TABLE visits ATTACH PARTITION visits_2 FOR VALUES FROM (10) TO (20);
INSERT INTO visits SELECT id / 1000, school, course FROM seats;
CREATE INDEX ON seats (course);
CREATE INDEX ON visits (course);
ANALYZE visits_1, visits_2;
GRANT SELECT ON schools, courses, seats, visits TO regress_teacher;
ALTER TABLE courses ENABLE ROW LEVEL SECURITY;
ALTER TABLE seats ENABLE ROW LEVEL SECURITY;
ALTER TABLE visits ENABLE ROW LEVEL SECURITY;
SET LOCAL app.school = 7;
CREATE FUNCTION under_policy(policy text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  name text;
  verdicts text;
BEGIN
  FOREACH name IN ARRAY '{courses, seats, visits}'::text[] LOOP
    EXECUTE format('DROP POLICY IF EXISTS own ON %I; CREATE POLICY own ON %1$I USING (%s)', name, policy);
  END LOOP;
  SET LOCAL ROLE regress_teacher;
  verdicts := concat_ws(', ',
    judge('SELECT FROM seats WHERE school = 7'),
    judge('SELECT FROM seats WHERE course = 47'),
    judge('SELECT FROM visits WHERE course = 47', 2.5),
    judge('SELECT FROM seats s JOIN courses c ON c.id = s.course WHERE s.school = 7'),
    judge('SELECT FROM visits v JOIN courses c ON c.id = v.course WHERE v.school = 7'),
    judge('SELECT FROM seats s JOIN courses c ON (c.school, c.id) = (s.school, s.course) WHERE s.school = 7'));
  RESET ROLE;
  RETURN verdicts;
END $$;
SET LOCAL client_min_messages = warning;
SELECT under_policy($$school = current_setting('app.school')::int$$);
SELECT under_policy($$school = (SELECT current_setting('app.school')::int)$$);
SELECT under_policy($$school = ANY (string_to_array(current_setting('app.school'), ',')::int[])$$);
SELECT under_policy($$school::text = current_setting('app.school')$$);
ANALYZE visits;
SELECT under_policy($$school = current_setting('app.school')::int$$);
-- A policy's column completes a key, however common its value is.
CREATE TABLE terms AS SELECT 7 AS school, g AS name FROM generate_series(1, 300) g UNION ALL SELECT g, 1 FROM generate_series(8, 207) g;
ALTER TABLE terms ADD UNIQUE (school, name), ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON terms USING (school = current_setting('app.school')::int);
GRANT SELECT ON terms TO regress_teacher;
ANALYZE terms;
SET LOCAL ROLE regress_teacher;
SELECT estimate('SELECT FROM terms WHERE name = 1');
ROLLBACK;
