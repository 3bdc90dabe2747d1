-- INSERT ... SELECT is planned by us, and its defaults, checks and policies still apply.
\i sql/include/setup.sql
CREATE TABLE source (id int, tons int);
INSERT INTO source VALUES (1, 5), (1, 7), (2, NULL), (3, -4);
CREATE TABLE target (n serial, scrap int, id int, tons bigint, double bigint GENERATED ALWAYS AS (2 * tons) STORED);
ALTER TABLE target DROP COLUMN scrap;
CREATE VIEW heavy AS SELECT id, tons FROM target WHERE tons > 0 WITH CHECK OPTION;

\set statement 'INSERT INTO target (id, tons) SELECT id, sum(tons) FROM source GROUP BY id ORDER BY id DESC'
SELECT planner(:'statement');
:statement;
-- It does not see its own rows.
WITH next AS MATERIALIZED (SELECT id + 10 AS id FROM target) INSERT INTO target (id) SELECT id FROM next ORDER BY id LIMIT 2;
SELECT * FROM target ORDER BY n;

\set VERBOSITY sqlstate
INSERT INTO heavy SELECT a.id, b.tons FROM source a JOIN source b USING (id);
SELECT planner('INSERT INTO target (id) SELECT id FROM source RETURNING n');

-- A conditional rule puts a WHERE on the INSERT itself.
CREATE TABLE arrivals (id int);
CREATE TABLE strangers (id int);
CREATE TABLE greeted (id int);
CREATE RULE greet AS ON INSERT TO arrivals WHERE new.id IN (SELECT port_id FROM ships)
  DO ALSO INSERT INTO greeted VALUES (new.id);
CREATE RULE divert AS ON INSERT TO arrivals WHERE NOT EXISTS (SELECT FROM ships WHERE port_id = new.id)
  DO INSTEAD INSERT INTO strangers VALUES (new.id);
INSERT INTO arrivals SELECT id FROM source;
SELECT (SELECT sum(id) FROM arrivals), (SELECT sum(id) FROM greeted), (SELECT sum(id) FROM strangers);

-- A check option may lock rows.
CREATE VIEW berthed AS SELECT id FROM greeted WHERE id IN (SELECT id FROM ports FOR SHARE) WITH CHECK OPTION;
INSERT INTO berthed SELECT id FROM source;
SELECT count(*) FROM ports WHERE xmax <> 0;
INSERT INTO berthed SELECT id + 1 FROM source;
