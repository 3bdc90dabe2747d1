-- about: A joined aggregate follows from its join key only if nothing else decides the match, or the aggregate.
-- setup
CREATE TABLE hives (id int PRIMARY KEY, field int, frames int, weight numeric);
CREATE TABLE plants (field int, flowers int);
INSERT INTO hives SELECT g, nullif(g % 6, 0), g % 4, round(g % 3, g % 2) FROM generate_series(1, 48) g;
INSERT INTO plants SELECT nullif(g % 5, 0), g FROM generate_series(1, 40) g;
CREATE VIEW blooms AS SELECT field, sum(flowers) AS flowers FROM plants GROUP BY field;
ANALYZE hives, plants;
-- query
SELECT h.field, b.flowers, count(*) FROM hives h LEFT JOIN blooms b ON b.field = h.field GROUP BY 1, 2;
SELECT h.field, b.flowers, count(*) FROM hives h LEFT JOIN blooms b ON b.field = h.field AND h.frames > 1 GROUP BY 1, 2;
SELECT h.field, b.flowers, count(*) FROM hives h FULL JOIN blooms b ON b.field = h.field GROUP BY 1, 2;
SELECT b.field, b.flowers, count(*) FROM hives h LEFT JOIN blooms b ON b.field IS NULL AND h.id < 9 GROUP BY 1, 2;
SELECT h.weight::int, b.flowers, count(*) FROM hives h LEFT JOIN blooms b ON b.field = scale(h.weight)
GROUP BY h.weight, 2;
SELECT b.field, b.flowers, count(*) FROM hives h,
LATERAL (SELECT field, sum(flowers + h.frames) AS flowers FROM plants GROUP BY field) b GROUP BY 1, 2;
SELECT b.field, b.flowers, count(*) FROM hives h,
LATERAL (WITH more AS MATERIALIZED (SELECT field, flowers + h.frames AS flowers FROM plants)
         SELECT field, sum(flowers) AS flowers FROM more GROUP BY field) b GROUP BY 1, 2;
SELECT j.field, j.flowers, count(*) FROM generate_series(150, 190, 20) fewest,
LATERAL (SELECT h.field, b.flowers FROM hives h LEFT JOIN blooms b ON b.field = h.field AND b.flowers > fewest
         OFFSET 0) j GROUP BY 1, 2;
