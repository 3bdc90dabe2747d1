-- about: A LIMIT that is met after ten rows starts no workers, though its filter's selectivity is a guess.
-- setup
CREATE TABLE orders (id int PRIMARY KEY, total numeric, note text);
INSERT INTO orders SELECT i, i % 500, md5(i::text) FROM generate_series(1, 400000) i;
VACUUM ANALYZE;
-- query
SELECT id FROM orders WHERE length(note) = 32 AND total::int >= 0 ORDER BY id LIMIT 10;
