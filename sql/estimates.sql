-- Estimates are compared with the rows that each query returns. No table exceeds ANALYZE's sample, so they repeat.
\i sql/include/setup.sql
\i sql/include/judge.sql

-- Ten of the authors write half of the posts and get half of the awards. They are the only staff.
CREATE TABLE authors (id int PRIMARY KEY, name text UNIQUE, is_staff bool, town int, county int);
INSERT INTO authors SELECT g, 'author ' || g, g <= 10, g % 40, g % 40 FROM generate_series(1, 20000) g;
CREATE TABLE posts AS
SELECT g AS id, CASE WHEN g % 2 = 0 THEN 1 + g / 2 % 10 ELSE g % 20000 END AS author_id, g % 2 = 0 AS is_answer
FROM generate_series(1, 30000) g;
ALTER TABLE posts ADD author text;
UPDATE posts SET author = 'author ' || author_id;
CREATE TABLE awards AS SELECT author_id, author FROM posts WHERE id <= 2000;
VACUUM (FULL, ANALYZE) authors, posts, awards;

-- Common values are matched across a join, whatever their type, and after a filter has removed some.
SELECT judge('SELECT FROM posts JOIN awards USING (author_id)');
SELECT judge('SELECT FROM posts JOIN awards USING (author)');
SELECT judge('SELECT FROM posts p JOIN awards a USING (author_id) WHERE p.author_id % 10 = 2');
SELECT judge('SELECT FROM posts LEFT JOIN awards USING (author_id)');
SELECT judge('WITH p AS MATERIALIZED (SELECT * FROM posts) SELECT FROM p JOIN awards USING (author_id)');

-- Histograms show that two ranges only partly overlap.
CREATE TABLE later AS SELECT g AS id FROM generate_series(16001, 36000) g;
ANALYZE later;
SELECT judge('SELECT FROM authors JOIN later USING (id)');

-- These need a sample or a probe.
\set correlated 'SELECT FROM authors a JOIN posts p ON p.id = a.id WHERE town = 7 AND county = 7'
\set by_key 'SELECT FROM posts p JOIN authors a ON a.id = p.author_id WHERE a.is_staff'
\set by_name 'SELECT FROM posts p JOIN authors a ON a.name = p.author WHERE NOT a.is_staff'
\set by_filter 'SELECT FROM posts p JOIN awards USING (author_id) WHERE p.is_answer'
SELECT judge(:'correlated', 2), judge(:'by_key'), judge(:'by_name'), judge(:'by_filter');
SELECT estimate(:'correlated') = estimate(:'correlated');
SET optimizer.sampling = off;
SELECT judge(:'correlated', 2), judge(:'by_key'), judge(:'by_name'), judge(:'by_filter');
RESET optimizer.sampling;

-- Rows are read only by one who could select them, and never under SERIALIZABLE.
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT judge(:'by_key');
ROLLBACK;
BEGIN;
CREATE ROLE regress_estimator;
CREATE VIEW all_authors AS SELECT * FROM authors;
GRANT SELECT ON posts, all_authors TO regress_estimator;
SET ROLE regress_estimator;
SELECT judge(replace(:'by_key', 'authors', 'all_authors'));
RESET ROLE;
GRANT SELECT ON authors TO regress_estimator;
SET ROLE regress_estimator;
SELECT judge(:'by_key');
RESET ROLE;
ALTER TABLE authors ENABLE ROW LEVEL SECURITY;
CREATE POLICY everything ON authors USING (id > 0);
SET ROLE regress_estimator;
SELECT judge(:'by_key');
RESET ROLE;
ALTER POLICY everything ON authors USING (abs(id) > 0);
SET ROLE regress_estimator;
SELECT judge(:'by_key');
ROLLBACK;

-- Planning runs neither a user's function nor anything that can fail on a sampled row.
CREATE FUNCTION noisy(n int) RETURNS bool LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RAISE NOTICE 'saw %', n; RETURN true; END $$;
SELECT planner(:'by_key' || ' AND noisy(a.town)'), planner(:'correlated' || ' AND 1 / (town - county) = 1');

-- Extended statistics, and those of an index on an expression.
SELECT judge('SELECT FROM authors GROUP BY town, county');
CREATE STATISTICS places (ndistinct) ON town, county FROM authors;
CREATE INDEX ON posts ((id % 7));
ANALYZE authors, posts;
SELECT judge('SELECT FROM authors GROUP BY town, county');
SELECT judge('SELECT FROM posts GROUP BY id % 7');

-- Only the partitions are analyzed, as autovacuum leaves them.
CREATE TABLE visits (year int, page int) PARTITION BY LIST (year);
CREATE TABLE visits_1 PARTITION OF visits FOR VALUES IN (1);
CREATE TABLE visits_2 PARTITION OF visits FOR VALUES IN (2);
INSERT INTO visits SELECT 1, g % 5 FROM generate_series(1, 5000) g;
INSERT INTO visits SELECT 2, g % 1000 FROM generate_series(1, 9000) g;
ANALYZE visits_1, visits_2;
SELECT judge('SELECT FROM visits WHERE year = 1 GROUP BY page'), judge('SELECT FROM visits GROUP BY page'),
       judge('SELECT FROM visits GROUP BY year');

-- Windows, counts and set operations.
SELECT judge('SELECT FROM (SELECT row_number() OVER (PARTITION BY town ORDER BY id) AS n FROM authors) r WHERE n <= 3');
SELECT judge('SELECT FROM authors GROUP BY town HAVING count(*) > 5');
SELECT judge('SELECT id FROM authors INTERSECT SELECT town FROM authors');

-- A joined aggregate adds no groups to its key's. A subquery has only its column's values. A key may be computed.
SELECT judge('SELECT FROM authors a LEFT JOIN (SELECT county, sum(id) FROM authors GROUP BY 1) c ON c.county = a.town
              GROUP BY a.town, c.sum');
SELECT judge('SELECT FROM ports p LEFT JOIN authors a ON p.id = (SELECT town FROM authors WHERE id = a.id + 1)');
SELECT judge('SELECT FROM authors a JOIN authors b ON a.town = b.town AND lower(a.name) = lower(b.name)');
