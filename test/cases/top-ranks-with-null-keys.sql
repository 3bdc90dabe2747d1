-- about: The top ranks of each group include the NULL group, NULL sort keys and the ties of rank().
-- setup
CREATE TABLE throws (id int PRIMARY KEY, heat int, metres int);
INSERT INTO throws
SELECT g, nullif(g % 6, 0), CASE WHEN g % 6 = 5 AND g > 6 OR g % 4001 = 0 THEN NULL ELSE g % 2003 END FROM generate_series(1, 60000) g;
CREATE INDEX ON throws (heat, metres DESC NULLS LAST, id);
CREATE INDEX ON throws (heat, metres, id);
ANALYZE throws;
-- query
SELECT 1, heat, id, place FROM (SELECT *, row_number() OVER (PARTITION BY heat ORDER BY metres DESC NULLS LAST, id) AS place FROM throws) t WHERE place <= 3
UNION ALL SELECT 2, heat, id, place FROM (SELECT *, row_number() OVER (PARTITION BY heat ORDER BY metres DESC, id DESC) AS place FROM throws) t WHERE place BETWEEN 2 AND 4
UNION ALL SELECT 3, heat, id, place FROM (SELECT *, rank() OVER (PARTITION BY heat ORDER BY metres) AS place FROM throws) t WHERE place = 1
UNION ALL SELECT 4, heat, id, place FROM (SELECT *, dense_rank() OVER (PARTITION BY heat ORDER BY metres) AS place FROM throws WHERE heat <> 5) t WHERE place <= 2
UNION ALL SELECT 5, heat, id, place FROM (SELECT *, row_number() OVER (ORDER BY nullif(id % 3, 0) DESC NULLS LAST, id) AS place FROM throws WHERE id < 5) t WHERE place <= 4
UNION ALL SELECT 6, heat, id, total FROM (SELECT *, row_number() OVER (PARTITION BY heat ORDER BY metres, id) AS place, count(*) OVER (PARTITION BY heat) AS total FROM throws) t WHERE place = 1
ORDER BY 1, 2, 3;
