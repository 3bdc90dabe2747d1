-- about: Planning does not run a LIKE on a sample of 1 MB documents, where the query reads one.
-- setup
CREATE TABLE docs (id int PRIMARY KEY, owner int, body text);
INSERT INTO docs SELECT i, i, repeat(md5(i::text), 32000) FROM generate_series(1, 1000) i;
CREATE INDEX ON docs (owner);
CREATE TABLE big AS SELECT i % 25 AS k FROM generate_series(1, 200000) i;
VACUUM ANALYZE;
-- query
SELECT count(*) FROM docs d JOIN big b ON b.k = d.id WHERE lower(d.body) LIKE '%xyz%' AND d.owner = 6;
