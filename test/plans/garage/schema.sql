-- A chain of repair shops, normalised: jobs and their lines, with few indexes beyond the keys.
CREATE TABLE county (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE town (id int PRIMARY KEY, county_id int NOT NULL REFERENCES county, name text NOT NULL);
CREATE TABLE owner (id int PRIMARY KEY, town_id int NOT NULL REFERENCES town, name text NOT NULL, kind text NOT NULL,
  credit numeric NOT NULL);
CREATE TABLE mechanic (id int PRIMARY KEY, town_id int NOT NULL REFERENCES town, name text NOT NULL, grade int NOT NULL);
CREATE TABLE spare (id int PRIMARY KEY, name text NOT NULL, system text NOT NULL, maker int NOT NULL, price numeric NOT NULL);
CREATE TABLE shelf (spare_id int REFERENCES spare, town_id int REFERENCES town, pieces int NOT NULL, cost numeric NOT NULL,
  PRIMARY KEY (spare_id, town_id));
CREATE TABLE job (id int PRIMARY KEY, owner_id int NOT NULL REFERENCES owner, opened date NOT NULL, state text NOT NULL,
  quote numeric NOT NULL, remark text);
CREATE TABLE job_line (job_id int REFERENCES job, position int, spare_id int NOT NULL REFERENCES spare,
  mechanic_id int NOT NULL REFERENCES mechanic, done date NOT NULL, minutes int NOT NULL, allowed int NOT NULL,
  charge numeric NOT NULL, outcome text NOT NULL, PRIMARY KEY (job_id, position));
CREATE INDEX ON job (owner_id);
CREATE INDEX ON job_line (spare_id);
CREATE VIEW job_total AS SELECT job_id, sum(charge) AS charge, sum(minutes) AS minutes FROM job_line GROUP BY job_id;
