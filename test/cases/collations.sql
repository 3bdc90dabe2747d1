-- about: An equality, an order or a group under one collation says nothing about another.
-- setup
CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE COLLATION dictionary (provider = icu, locale = 'en');
CREATE TABLE words (id int PRIMARY KEY, exact text COLLATE "C", loose text COLLATE caseless, sorted text COLLATE dictionary);
INSERT INTO words SELECT g, w, w, w FROM generate_series(1, 120) g, LATERAL (SELECT (ARRAY['a', 'A', 'b', 'B', 'c'])[g % 6]) s(w);
CREATE INDEX ON words (exact);
CREATE INDEX ON words (sorted);
ANALYZE words;
-- query
SELECT id FROM words ORDER BY exact COLLATE dictionary, id LIMIT 50;
SELECT id FROM words ORDER BY sorted COLLATE "C" DESC, id LIMIT 50;
SELECT min(exact COLLATE dictionary), max(exact COLLATE dictionary), min(sorted COLLATE "C") FROM words WHERE exact <> 'c';
SELECT a.id, b.id FROM words a JOIN words b ON a.exact = b.exact COLLATE caseless WHERE a.exact = 'a';
SELECT a.id, b.id FROM words a JOIN words b ON a.loose = b.loose WHERE a.loose = 'a' COLLATE "C";
SELECT a.id, b.id FROM words a JOIN words b ON a.exact = b.sorted COLLATE "C" WHERE a.exact < 'a';
SELECT count(*) FROM words GROUP BY loose;
-- Earlier stock planners push this filter below the window, and count too few rows.
-- needs PostgreSQL 18
SELECT id, n FROM (SELECT id, loose, count(*) OVER (PARTITION BY loose) n FROM words) s WHERE loose = 'a' COLLATE "C";
SELECT id, (SELECT count(*) FROM words b WHERE b.exact = a.exact COLLATE caseless) FROM words a;
SELECT id, l.* FROM words a, LATERAL (SELECT count(*) FROM words b WHERE ascii(b.exact) <= ascii(a.loose)) l;
SELECT id FROM words WHERE loose IN (SELECT DISTINCT exact COLLATE caseless FROM words WHERE exact < 'a');
SELECT id, loose IN (SELECT loose FROM words WHERE id = 1) FROM words;
SELECT count(*) FROM (SELECT exact COLLATE caseless FROM words UNION SELECT exact FROM words) s;
SELECT * FROM (SELECT exact COLLATE dictionary w FROM words UNION ALL SELECT exact FROM words) s WHERE w < 'b' ORDER BY w;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SELECT a.id, b.id FROM words a JOIN words b ON a.exact = b.sorted COLLATE dictionary;
SELECT a.id, b.id FROM words a JOIN words b ON a.loose = b.loose ORDER BY a.exact, 1, 2;
