-- Aggregates.

-- shape: aggregate-both-sides
SELECT sum(c.seconds), sum(k.pay) FROM calls c JOIN couriers k USING (depot_id);
-- reference
SELECT sum(s * k.n), sum(p * c.n) FROM (SELECT depot_id, sum(seconds) AS s, count(*) AS n FROM calls GROUP BY 1) c
  JOIN (SELECT depot_id, sum(pay) AS p, count(*) AS n FROM couriers GROUP BY 1) k USING (depot_id);

-- shape: fan-out-of-children
SELECT d.name, count(DISTINCT c.id), count(DISTINCT k.id) FROM depots d LEFT JOIN customers c ON c.depot_id = d.id
  LEFT JOIN couriers k ON k.depot_id = d.id GROUP BY d.id;
-- reference
SELECT d.name, coalesce(c.n, 0), coalesce(k.n, 0) FROM depots d LEFT JOIN (SELECT depot_id, count(*) AS n FROM
  customers GROUP BY 1) c ON c.depot_id = d.id LEFT JOIN (SELECT depot_id, count(*) AS n FROM couriers GROUP BY 1) k ON
  k.depot_id = d.id;

-- shape: grouping-above-selective-join
SELECT c.name, v.total FROM customers c JOIN (SELECT customer_id, sum(seconds * 1.5) AS total FROM calls GROUP BY 1) v
  ON v.customer_id = c.id WHERE c.street < 50;
-- reference
SELECT c.name, sum(seconds * 1.5) FROM customers c JOIN calls v ON v.customer_id = c.id WHERE c.street < 50 GROUP BY
  c.id;

-- shape: dependent-grouping-keys
SELECT max(n) FROM (SELECT count(*) AS n FROM customers c JOIN calls v ON v.customer_id = c.id GROUP BY c.name,
  c.street, c.account_no, c.id) x;
-- reference
SELECT max(n) FROM (SELECT count(*) AS n FROM customers c JOIN calls v ON v.customer_id = c.id GROUP BY c.id) x;

-- shape: several-distinct-aggregates
SELECT count(DISTINCT state), count(DISTINCT courier_id), count(DISTINCT fee) FROM parcels;
-- reference
SELECT (SELECT count(*) FROM (SELECT DISTINCT state FROM parcels) x), (SELECT count(courier_id) FROM (SELECT DISTINCT
  courier_id FROM parcels) x), (SELECT count(*) FROM (SELECT DISTINCT fee FROM parcels) x);

-- shape: one-aggregation-below-sets
SELECT depot_id, state, sum(fee) FROM parcels GROUP BY CUBE (1, 2);
-- reference
SELECT depot_id, state, sum(fee) FROM (SELECT depot_id, state, sum(fee) AS fee FROM parcels GROUP BY 1, 2) p GROUP BY
  CUBE (1, 2);

-- shape: aggregate-below-union
SELECT zone, sum(v) FROM (SELECT t.zone, c.seconds AS v FROM calls c JOIN tariffs t USING (depot_id) UNION ALL SELECT
  t.zone, c.street FROM customers c JOIN tariffs t USING (depot_id)) u GROUP BY 1;
-- reference
SELECT zone, sum(v) FROM (SELECT depot_id, sum(seconds) AS v FROM calls GROUP BY 1 UNION ALL SELECT depot_id,
  sum(street) FROM customers GROUP BY 1) u JOIN tariffs USING (depot_id) GROUP BY 1;

-- shape: needless-distinct
SELECT count(*) FROM (SELECT DISTINCT p.id, p.fee, d.name FROM parcels p JOIN depots d ON d.id = p.depot_id) x;
-- reference
SELECT count(*) FROM parcels p JOIN depots d ON d.id = p.depot_id;

-- shape: needless-grouping
SELECT max(total) FROM (SELECT sum(fee) AS total FROM parcels GROUP BY barcode) x;
-- reference
SELECT max(fee) FROM parcels;

-- shape: skip-through-index
SELECT DISTINCT depot_id FROM parcels;
-- reference
WITH RECURSIVE d(id) AS (SELECT min(depot_id) FROM parcels UNION ALL SELECT (SELECT min(depot_id) FROM parcels WHERE
  depot_id > d.id) FROM d WHERE id IS NOT NULL) SELECT id FROM d WHERE id IS NOT NULL;
