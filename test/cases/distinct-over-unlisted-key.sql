-- about: A grouping key that the select list lacks is gone after DISTINCT, and a CTE must not seem to depend on it.
-- setup
CREATE TABLE berths (zone int, depth int);
INSERT INTO berths SELECT g % 3, g FROM generate_series(1, 20) g;
-- query
WITH sizes AS (SELECT DISTINCT count(*) AS n FROM berths GROUP BY zone + 1)
SELECT n, (SELECT max(n) FROM sizes) FROM sizes;
