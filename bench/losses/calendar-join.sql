-- about: A join on `date = timestamptz`, which cannot be hashed, is merged on its computed key.
-- setup
CREATE TABLE ev AS SELECT i AS id, timestamptz '2020-01-01' + i * interval '30 min' AS at FROM generate_series(1, 50000) i;
VACUUM ANALYZE;
-- query
SELECT d, count(e.id) FROM generate_series(date '2020-01-01', date '2020-12-31', '1 day') d LEFT JOIN ev e ON e.at::date = d GROUP BY d;
