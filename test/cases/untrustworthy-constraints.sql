-- about: Only a constraint that binds every row right now may remove a join, a DISTINCT or a null test.
-- setup
CREATE TABLE probe (k int);
INSERT INTO probe VALUES (1), (2), (NULL);
CREATE TABLE nullable_key (k int UNIQUE, v int);
INSERT INTO nullable_key VALUES (1, 1), (NULL, 2), (NULL, 3);
CREATE TABLE partial_key (k int, live boolean);
CREATE UNIQUE INDEX ON partial_key (k) WHERE live;
INSERT INTO partial_key VALUES (1, true), (1, false), (1, NULL);
CREATE TABLE parent (k int PRIMARY KEY);
CREATE TABLE child () INHERITS (parent);
INSERT INTO parent VALUES (1);
INSERT INTO child VALUES (1), (1);
CREATE TABLE unchecked (k int);
INSERT INTO unchecked VALUES (-1), (7), (NULL);
ALTER TABLE unchecked ADD CHECK (k > 0) NOT VALID, ADD FOREIGN KEY (k) REFERENCES nullable_key (k) NOT VALID;
-- needs PostgreSQL 18
ALTER TABLE unchecked ADD CONSTRAINT present NOT NULL k NOT VALID;
CREATE TABLE deferred_key (k int PRIMARY KEY DEFERRABLE INITIALLY DEFERRED);
CREATE FUNCTION count_while_duplicated() RETURNS bigint[] LANGUAGE sql AS $$
  INSERT INTO deferred_key VALUES (1), (1);
  SELECT ARRAY[(SELECT count(*) FROM probe LEFT JOIN deferred_key USING (k)), (SELECT count(*) FROM (SELECT DISTINCT k FROM deferred_key) s)]
$$;
SET constraint_exclusion = on;
-- query
SELECT DISTINCT k FROM nullable_key;
SELECT k, v FROM nullable_key GROUP BY k, v;
SELECT p.k FROM probe p LEFT JOIN nullable_key n ON n.k IS NOT DISTINCT FROM p.k;
SELECT (SELECT v FROM nullable_key WHERE k IS NULL);
SELECT p.k FROM probe p LEFT JOIN partial_key USING (k);
SELECT k FROM probe WHERE k IN (SELECT k FROM partial_key);
SELECT p.k FROM probe p LEFT JOIN parent USING (k);
SELECT DISTINCT k FROM parent;
SELECT p.k FROM probe p LEFT JOIN ONLY parent USING (k);
SELECT k FROM unchecked WHERE k < 0 OR k IS NULL;
SELECT k FROM ONLY parent WHERE k NOT IN (SELECT k FROM unchecked);
SELECT u.k FROM unchecked u JOIN nullable_key USING (k);
SELECT count_while_duplicated();
SELECT DISTINCT q.k FROM probe p LEFT JOIN ONLY parent q USING (k);
SELECT DISTINCT k FROM (SELECT k, generate_series(1, 2) FROM ONLY parent) s;
SELECT p.k FROM probe p LEFT JOIN ONLY parent q USING (k) WHERE q.k IS NOT NULL OR p.k = 2;
