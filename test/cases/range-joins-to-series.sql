-- about: Rounding a point to a series, or limiting it to the series' span, must keep the rows at each edge of a range.
-- setup
SET timezone = 'America/New_York';
CREATE TABLE tick (id int, n int, b bigint, d date, h timestamp, z timestamptz);
INSERT INTO tick SELECT g, g - 50, g * 3, date '2020-01-20' + g, timestamp '2020-03-07 12:00' + g * interval '15 minutes', timestamptz '2020-10-31 12:00' + g * interval '15 minutes' FROM generate_series(0, 200) g;
INSERT INTO tick VALUES (201, NULL, NULL, NULL, NULL, NULL),
  (202, 2147483647, 9223372036854775807, 'infinity', 'infinity', '294276-12-31 12:00Z'),
  (203, -2147483648, -9223372036854775808, '5874897-01-01', '294276-12-31 23:00', '-infinity');
CREATE INDEX ON tick (z);
ANALYZE;
SET optimizer.force_rules = 'SeriesJoinToEquality,BoundBySeries';
-- query
SELECT s, t.id FROM generate_series(-20, 25, 10) s LEFT JOIN tick t ON t.n >= s AND t.n < s + 10;
SELECT s, t.id FROM generate_series(-20, 25, 10) s RIGHT JOIN tick t ON t.n > s AND t.n <= s + 10;
SELECT s, t.id FROM generate_series(-20, 25, 10) s JOIN tick t ON t.b BETWEEN s AND s + 4;
SELECT s, t.id FROM generate_series(-20, 25, 10) s JOIN tick t ON t.n BETWEEN s AND s + 10;
SELECT s, t.id FROM generate_series(25, -20, -10) s JOIN tick t ON t.n >= s AND t.n < s + 10;
SELECT s, t.id FROM generate_series(9223372036854775800, 9223372036854775807, 4) s JOIN tick t ON t.b >= s AND t.b <= s + 3;
SELECT s, t.id FROM generate_series(-9000000000000000000, 9000000000000000000, 6000000000000000000) s JOIN tick t ON t.b >= s AND t.b <= s + 30;
SELECT s FROM (SELECT generate_series(100, 200, 5) AS s, generate_series(1, 30) AS other) g WHERE NOT EXISTS (SELECT FROM tick t WHERE t.n >= s AND t.n < s + 5);
SELECT i, t.id FROM generate_series(50, 70, 5) WITH ORDINALITY g (s, i) JOIN tick t ON t.n >= i AND t.n < i + 5;
SELECT s, t.id FROM generate_series(timestamp '1990-01-01', '2021-01-01', '7 days') s JOIN tick t ON t.h >= s AND t.h < s + interval '7 days';
SELECT s, t.id FROM generate_series(timestamp '2020-03-08 02:30', '2020-03-08 04:00', '30 minutes') s JOIN tick t ON t.h::timestamptz >= s AND t.h < s + interval '30 minutes' AND t.id < 201;
SELECT s, t.id FROM generate_series(timestamptz '2020-11-01', '2020-11-01 06:00', '1 hour') s LEFT JOIN tick t ON t.z > s AND t.z <= s + interval '1 hour';
SELECT s, t.id FROM generate_series(timestamptz '2020-10-31', '2020-11-01', '1 day') s LEFT JOIN tick t ON t.z >= s AND t.z < s + interval '1 day';
SELECT s, t.id FROM generate_series(timestamp '2020-11-01', '2020-11-01 02:00', '30 minutes') s JOIN tick t ON t.z >= s AND t.z < s + interval '30 minutes';
SELECT s, t.id FROM generate_series(timestamp '2020-01-31', '2020-03-31', '1 month') s JOIN tick t ON t.d >= s AND t.d < s + interval '1 month';
SELECT s, t.id FROM (SELECT generate_series(date '2020-03-07', date '2020-03-08', '1 day')::date AS s) g JOIN tick t ON t.h >= s AND t.h < s + 1;
WITH g AS (SELECT s AS lo, s + interval '2 hours' AS hi FROM generate_series(now() - (now() - '2020-11-01') - interval '9 hours', timestamptz '2020-11-01' + (now() - now()), '2 hours') s)
SELECT lo, count(t.id) FROM g LEFT JOIN tick t ON t.z >= lo AND t.z < hi GROUP BY 1;
SELECT o, (SELECT count(*) FROM generate_series(o, o + 20, 7) s JOIN tick t ON t.n >= s AND t.n < s + 7 OFFSET 0) FROM generate_series(-3, 3) o;
SELECT o, s, t.id FROM generate_series(1, 3) o CROSS JOIN LATERAL generate_series(o, 12, 4) s LEFT JOIN tick t ON t.n >= s AND t.n < s + 4;
SET optimizer.force_rules = 'SeriesJoinToEquality';
SET plan_cache_mode = force_generic_plan;
PREPARE chart (timestamptz, timestamptz) AS SELECT s, count(t.id) FROM generate_series($1, $2, '3 hours') s LEFT JOIN tick t ON t.z >= s AND t.z < s + interval '3 hours' GROUP BY 1;
EXECUTE chart ('2020-10-31 13:05', '2020-11-02');
EXECUTE chart (NULL, '2020-11-02');
EXECUTE chart ('infinity', '2020-11-02');
EXECUTE chart ('294276-12-31 10:00Z', '294276-12-31 11:00Z');
