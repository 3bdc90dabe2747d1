-- name: one month by zone
SELECT s.zone, sum(r.paid) FROM ride r JOIN calendar c ON c.id = r.day_id JOIN stop s ON s.id = r.from_id
WHERE c.year = 2022 AND c.month = 3 GROUP BY s.zone ORDER BY s.zone;

-- name: a year outside the facts
SELECT count(*) FROM hire h JOIN calendar c ON c.id = h.day_id WHERE c.year = 2012;

-- name: star of six
SELECT v.fuel, f.kind, avg(r.minutes) FROM ride r JOIN calendar c ON c.id = r.day_id JOIN vehicle v ON v.id = r.vehicle_id
JOIN fare f ON f.id = r.fare_id JOIN stop s ON s.id = r.to_id JOIN rider p ON p.id = r.rider_id
WHERE c.is_holiday AND s.zone = 1 AND p.born < 1960 GROUP BY 1, 2;

-- name: snowflake of nine
SELECT b.name, d.name, sum(r.paid) FROM ride r JOIN calendar c ON c.id = r.day_id JOIN stop s ON s.id = r.from_id
JOIN district t ON t.id = s.district_id JOIN borough b ON b.id = t.borough_id JOIN vehicle v ON v.id = r.vehicle_id
JOIN depot d ON d.id = v.depot_id JOIN rider p ON p.id = r.rider_id JOIN employer e ON e.id = p.employer_id
WHERE c.year = 2023 AND e.sector = 'health' AND v.fuel = 'battery' GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 20;

-- name: snowflake of fifteen
SELECT b1.name, b2.name, d.name, count(*), sum(x.paid) FROM ride r JOIN refund x ON x.ride_id = r.id
JOIN calendar c ON c.id = r.day_id JOIN fare f ON f.id = r.fare_id
JOIN stop s1 ON s1.id = r.from_id JOIN district t1 ON t1.id = s1.district_id JOIN borough b1 ON b1.id = t1.borough_id
JOIN stop s2 ON s2.id = r.to_id JOIN district t2 ON t2.id = s2.district_id JOIN borough b2 ON b2.id = t2.borough_id
JOIN vehicle v ON v.id = r.vehicle_id JOIN depot d ON d.id = v.depot_id
JOIN rider p ON p.id = r.rider_id JOIN employer e ON e.id = p.employer_id JOIN district home ON home.id = p.district_id
WHERE c.year = 2021 AND f.kind = 'season' AND b1.id <> b2.id AND home.borough_id = 4 AND e.sector = 'retail' GROUP BY 1, 2, 3;

-- name: three facts in a chain
SELECT s.zone, x.reason, avg(h.minutes) FROM ride r JOIN refund x ON x.ride_id = r.id
JOIN hire h ON h.rider_id = x.rider_id AND h.from_id = r.from_id JOIN calendar c1 ON c1.id = r.day_id
JOIN calendar c2 ON c2.id = h.day_id JOIN stop s ON s.id = h.from_id JOIN vehicle v ON v.id = r.vehicle_id
JOIN rider p ON p.id = h.rider_id WHERE c1.week = c2.week AND c1.year = 2022 AND v.seats < 50 AND p.born > 1990 GROUP BY 1, 2;

-- name: a CTE read for three years
WITH yearly AS (SELECT from_id, year, count(*) AS n FROM ride JOIN calendar c ON c.id = day_id GROUP BY 1, 2)
SELECT s.name, a.n, b.n, c.n FROM yearly a JOIN yearly b USING (from_id) JOIN yearly c USING (from_id) JOIN stop s ON s.id = from_id
WHERE a.year = 2021 AND b.year = 2022 AND c.year = 2023 AND c.n < a.n ORDER BY s.name LIMIT 60;

-- name: a CTE against its own average
WITH use AS (SELECT rider_id, from_id, sum(minutes) AS minutes FROM hire WHERE day_id > 4900 GROUP BY 1, 2)
SELECT p.name FROM use u JOIN rider p ON p.id = u.rider_id
WHERE u.minutes > (SELECT 3 * avg(minutes) FROM use WHERE from_id = u.from_id) AND p.born > 2005;

-- name: a CTE over both facts, read twice
WITH spent AS (SELECT rider_id, source, sum(paid) AS paid FROM takings WHERE day_id > 5000 GROUP BY 1, 2)
SELECT count(*) FROM spent a JOIN spent b USING (rider_id) WHERE a.source = 'ride' AND b.source = 'hire' AND b.paid > a.paid;

-- name: dimensions over a union of facts
SELECT t.source, d.name, sum(t.paid) FROM takings t JOIN calendar c ON c.id = t.day_id JOIN stop s ON s.id = t.from_id
JOIN district d ON d.id = s.district_id WHERE c.year = 2023 AND c.month < 4 AND d.borough_id = 2 GROUP BY 1, 2;

-- name: union of aggregates
SELECT week, sum(paid) FROM (
  SELECT week, sum(paid) AS paid FROM ride JOIN calendar c ON c.id = day_id WHERE year = 2020 GROUP BY week
  UNION ALL SELECT week, sum(paid) FROM hire JOIN calendar c ON c.id = day_id WHERE year = 2020 GROUP BY week
  UNION ALL SELECT week, -sum(paid) FROM refund JOIN calendar c ON c.id = day_id WHERE year = 2020 GROUP BY week) u
GROUP BY week ORDER BY week;

-- name: rollup of places
SELECT b.name, d.name, s.zone, sum(r.paid) FROM ride r JOIN stop s ON s.id = r.to_id JOIN district d ON d.id = s.district_id
JOIN borough b ON b.id = d.borough_id GROUP BY ROLLUP (b.name, d.name, s.zone) ORDER BY 1, 2, 3;

-- name: cube of refunds
SELECT x.reason, c.month, count(DISTINCT x.rider_id) FROM refund x JOIN calendar c ON c.id = x.day_id GROUP BY CUBE (x.reason, c.month);

-- name: top stops of each district
SELECT * FROM (SELECT s.district_id, s.id, rank() OVER (PARTITION BY s.district_id ORDER BY count(*) DESC) AS place
               FROM hire h JOIN stop s ON s.id = h.from_id GROUP BY s.id) ranked WHERE place <= 3;

-- name: two windows
SELECT rider_id, day_id - lag(day_id) OVER (PARTITION BY rider_id ORDER BY day_id),
       sum(paid) OVER (PARTITION BY rider_id ORDER BY paid) FROM refund WHERE reason = 'cancelled';

-- name: repeated scalar aggregates
SELECT (SELECT count(*) FROM ride WHERE minutes < 10), (SELECT avg(paid) FROM ride WHERE minutes < 10),
       (SELECT count(*) FROM ride WHERE minutes BETWEEN 10 AND 30), (SELECT max(paid) FROM ride WHERE minutes > 30);

-- name: repeated joins under aggregates
SELECT * FROM
  (SELECT count(*) FROM ride r JOIN vehicle v ON v.id = r.vehicle_id JOIN stop s ON s.id = r.from_id WHERE fuel = 'hydrogen' AND zone = 1) a,
  (SELECT count(*) FROM ride r JOIN vehicle v ON v.id = r.vehicle_id JOIN stop s ON s.id = r.from_id WHERE fuel = 'hydrogen' AND zone = 2) b,
  (SELECT count(*) FROM ride r JOIN vehicle v ON v.id = r.vehicle_id JOIN stop s ON s.id = r.from_id WHERE fuel = 'hydrogen' AND zone = 3) c;

-- name: set operations
SELECT rider_id FROM ride WHERE day_id > 5080 INTERSECT SELECT rider_id FROM hire EXCEPT SELECT rider_id FROM refund;

-- name: either of two facts
SELECT born, count(*) FROM rider p WHERE district_id < 10
AND (EXISTS (SELECT FROM hire WHERE rider_id = p.id AND minutes > 170) OR EXISTS (SELECT FROM refund WHERE rider_id = p.id))
GROUP BY born;

-- name: net of refunds
SELECT v.depot_id, sum(r.paid - coalesce(x.paid, 0)) FROM ride r LEFT JOIN refund x ON x.ride_id = r.id
JOIN vehicle v ON v.id = r.vehicle_id WHERE r.day_id BETWEEN 4400 AND 4490 GROUP BY 1;

-- name: every fare at every depot
SELECT d.name, f.kind, n FROM depot d CROSS JOIN fare f
LEFT JOIN (SELECT depot_id, fare_id, count(*) AS n FROM ride JOIN vehicle v ON v.id = vehicle_id GROUP BY 1, 2) u
  ON u.depot_id = d.id AND u.fare_id = f.id;
