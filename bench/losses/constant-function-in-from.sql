-- about: An immutable function in FROM is folded into a constant, as the manual's full-text idiom needs.
-- setup
CREATE TABLE doc (id int PRIMARY KEY, tsv tsvector);
INSERT INTO doc SELECT i, ('w' || i % 50000)::tsvector FROM generate_series(1, 300000) i;
CREATE INDEX ON doc USING gin (tsv);
VACUUM ANALYZE;
-- query
SELECT id FROM doc, to_tsquery('simple', 'w77') q WHERE tsv @@ q ORDER BY id LIMIT 10;
