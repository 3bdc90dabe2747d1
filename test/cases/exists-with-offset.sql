-- about: The OFFSET, DISTINCT or LIMIT of a correlated EXISTS applies to each outer row's own rows.
-- setup
CREATE TABLE plots (id int PRIMARY KEY, quota int);
CREATE TABLE sowings (id int PRIMARY KEY, plot_id int, crop int);
INSERT INTO plots SELECT g, nullif(g % 5, 4) FROM generate_series(1, 600) g;
INSERT INTO sowings SELECT g, nullif((g * g) % 523, 1), nullif(g % 3, 0) FROM generate_series(1, 900) g;
ANALYZE plots, sowings;
-- query
SELECT 1, count(*), sum(id) FROM plots p WHERE EXISTS (SELECT 1 FROM sowings s WHERE s.plot_id = p.id OFFSET 3)
UNION ALL SELECT 2, count(*), sum(id) FROM plots p WHERE NOT EXISTS (SELECT DISTINCT crop FROM sowings s WHERE s.plot_id = p.id LIMIT 1 OFFSET 2)
UNION ALL SELECT 3, count(*), sum(id) FROM plots p WHERE EXISTS (SELECT 1 FROM sowings s WHERE s.plot_id = p.id LIMIT p.quota)
UNION ALL SELECT 4, count(*), sum(id) FROM plots p WHERE EXISTS (SELECT 1 FROM sowings s WHERE s.plot_id = p.id OFFSET p.quota + 1)
UNION ALL SELECT 5, count(*), sum(id) FROM plots p WHERE EXISTS (
  SELECT 1 FROM (SELECT * FROM sowings s WHERE s.plot_id = p.id) a JOIN (SELECT crop FROM sowings ORDER BY id LIMIT 1) b USING (crop))
UNION ALL SELECT 6, count(*), sum(id) FROM plots p WHERE p.quota IN (SELECT crop FROM sowings s WHERE s.plot_id = p.id ORDER BY s.id LIMIT 1 OFFSET 1)
UNION ALL SELECT 7, count(*), sum(id) FROM plots p WHERE p.id < 4 OR EXISTS (SELECT count(*) FROM sowings s WHERE s.plot_id = p.id OFFSET 1)
UNION ALL SELECT 8, count(*), sum(id) FROM plots p WHERE EXISTS (SELECT 1 FROM sowings s WHERE s.plot_id < p.id GROUP BY crop HAVING count(*) = 20 OFFSET 0)
ORDER BY 1;
