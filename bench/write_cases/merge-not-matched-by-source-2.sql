-- about: MERGE reads one owner's rows where the source names the owner and two clauses are BY SOURCE. Needs PostgreSQL 17.
-- setup
CREATE TABLE enrolments (course int NOT NULL, pupil int NOT NULL, seat int NOT NULL, has_left boolean NOT NULL);
CREATE TABLE roll_call (pupil int PRIMARY KEY, seat int NOT NULL);
INSERT INTO enrolments SELECT g / 200, g % 200, g % 31, g % 7 = 0 FROM generate_series(0, 1199999) g;
INSERT INTO roll_call SELECT g, g % 29 FROM generate_series(40, 229) g;
ALTER TABLE enrolments ADD PRIMARY KEY (course, pupil);
ANALYZE enrolments, roll_call;
-- query
MERGE INTO enrolments e USING (SELECT 1905 AS course, pupil, seat FROM roll_call) r ON (e.course, e.pupil) = (r.course, r.pupil)
WHEN NOT MATCHED BY SOURCE AND e.course = 1905 AND e.has_left THEN DELETE
WHEN NOT MATCHED BY SOURCE AND e.course = 1905 THEN UPDATE SET has_left = true
WHEN MATCHED AND e.seat <> r.seat THEN UPDATE SET seat = r.seat
WHEN NOT MATCHED BY TARGET THEN INSERT VALUES (r.course, r.pupil, r.seat, false)
RETURNING merge_action(), e.pupil, e.seat;
-- reference
WITH dropped AS (
  DELETE FROM enrolments e WHERE e.course = 1905 AND e.has_left AND NOT EXISTS (SELECT FROM roll_call r WHERE r.pupil = e.pupil)
  RETURNING 'DELETE'::text, e.pupil, e.seat),
marked AS (
  UPDATE enrolments e SET has_left = true
  WHERE e.course = 1905 AND NOT e.has_left AND NOT EXISTS (SELECT FROM roll_call r WHERE r.pupil = e.pupil)
  RETURNING 'UPDATE'::text, e.pupil, e.seat),
seated AS (
  MERGE INTO enrolments e USING roll_call r ON e.course = 1905 AND e.pupil = r.pupil
  WHEN MATCHED AND e.seat <> r.seat THEN UPDATE SET seat = r.seat
  WHEN NOT MATCHED THEN INSERT VALUES (1905, r.pupil, r.seat, false)
  RETURNING merge_action(), e.pupil, e.seat)
SELECT * FROM dropped UNION ALL SELECT * FROM marked UNION ALL SELECT * FROM seated;
