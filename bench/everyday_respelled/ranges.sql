-- Joins of a value to the range that holds it.

-- case: point-in-range-join-2
-- about: A Grafana panel left-joins addresses to inet ranges, and each look-up reads the index from its start.
-- query
SELECT COALESCE(n.country, 'unknown') AS metric, count(*) AS value
FROM sign_in s LEFT JOIN network n ON n.first_ip <= s.ip AND n.last_ip >= s.ip
WHERE s.failed GROUP BY 1 ORDER BY 2 DESC, 1;
-- reference
SELECT coalesce(n.country, 'unknown') AS metric, count(*) AS value
FROM sign_in s LEFT JOIN network n ON n.first_ip <= s.ip AND n.last_ip >= s.ip
 AND n.first_ip >= s.ip - (SELECT max(last_ip - first_ip) FROM network)
WHERE s.failed GROUP BY 1 ORDER BY 2 DESC, 1;

-- case: point-in-range-join-3
-- about: EF Core looks up the rate of a half-open period in a subquery for each purchase, and only one end bounds the index scan.
-- query
SELECT p.id AS "Id", p.cents::numeric * (
    SELECT COALESCE(max(e.rate), 1.0) FROM exchange_rate AS e WHERE p.placed_at < e.valid_until AND p.placed_at >= e.valid_from) AS "Converted"
FROM purchase AS p WHERE p.shop_id = 120 AND p.placed_at >= TIMESTAMPTZ '2025-11-01T00:00:00Z' ORDER BY p.id;
-- reference
SELECT p.id AS "Id", p.cents::numeric * (
    SELECT coalesce(max(e.rate), 1.0) FROM exchange_rate e WHERE p.placed_at < e.valid_until AND p.placed_at >= e.valid_from
       AND e.valid_from >= p.placed_at - (SELECT max(valid_until - valid_from) FROM exchange_rate)) AS "Converted"
FROM purchase p WHERE p.shop_id = 120 AND p.placed_at >= '2025-11-01 00:00+00' ORDER BY p.id;

-- case: time-buckets-by-range-join-2
-- about: A Grafana panel fills gaps from a CTE of hourly bounds, closed at the end, and compares every review with every bucket.
-- query
WITH buckets AS (
  SELECT t - '1h'::interval AS opens, t AS closes
  FROM generate_series('2025-06-01T01:00:00Z'::timestamptz, '2025-06-15T00:00:00Z'::timestamptz, '1h'::interval) AS t)
SELECT extract(epoch FROM b.closes)::bigint AS "time", count(r.id) AS "reviews", COALESCE(avg(r.stars), 0) AS "stars"
FROM buckets b LEFT JOIN review r ON b.opens < r.written_at AND b.closes >= r.written_at
 AND r.written_at BETWEEN '2025-06-01T00:00:00Z' AND '2025-06-15T00:00:00Z'
GROUP BY b.closes ORDER BY 1;
-- reference
SELECT extract(epoch FROM t)::bigint AS "time", coalesce(r.n, 0) AS reviews, coalesce(r.stars, 0) AS stars
FROM generate_series(timestamptz '2025-06-01 01:00+00', '2025-06-15 00:00+00', '1 hour') t
LEFT JOIN (SELECT date_bin('1 hour', written_at - interval '1 microsecond', '2025-06-01 00:00+00') + interval '1 hour' AS closes,
                  count(*) AS n, avg(stars) AS stars
           FROM review WHERE written_at BETWEEN '2025-06-01 00:00+00' AND '2025-06-15 00:00+00' GROUP BY 1) r ON r.closes = t
ORDER BY 1;

-- case: time-buckets-by-range-join-3
-- about: A native Metabase question makes days from a series of integers, and its join compares each with every sign-up of the half year.
-- connection
SET TimeZone = 'UTC';
-- query
SELECT days.day, COUNT(c.id) AS sign_ups, COUNT(c.referrer_id) AS referred
FROM customer c
RIGHT JOIN (SELECT DATE '2025-03-01' + n AS day FROM generate_series(0, 179) AS n) days
  ON c.joined_at >= days.day AND c.joined_at < days.day + 1 AND c.joined_at >= DATE '2025-03-01' AND c.joined_at < DATE '2025-08-28'
GROUP BY days.day ORDER BY days.day;
-- reference
SELECT date '2025-03-01' + n AS day, coalesce(c.sign_ups, 0) AS sign_ups, coalesce(c.referred, 0) AS referred
FROM generate_series(0, 179) n
LEFT JOIN (SELECT joined_at::date AS day, count(*) AS sign_ups, count(referrer_id) AS referred FROM customer
           WHERE joined_at >= date '2025-03-01' AND joined_at < date '2025-08-28' GROUP BY 1) c ON c.day = date '2025-03-01' + n
ORDER BY 1;
