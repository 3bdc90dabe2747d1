-- Predicates.

-- shape: range-out-of-union
SELECT c.name, u.fee FROM (SELECT customer_id, fee FROM parcels WHERE customer_id < 9 UNION ALL SELECT customer_id,
  fee FROM old_parcels WHERE customer_id < 9) u JOIN (SELECT customer_id, count(*) AS name FROM calls GROUP BY 1) c
  USING (customer_id);
-- reference
SELECT c.name, u.fee FROM (SELECT * FROM all_parcels WHERE customer_id < 9) u JOIN (SELECT customer_id, count(*) AS
  name FROM calls WHERE customer_id < 9 GROUP BY 1) c USING (customer_id);

-- shape: filters-from-or
SELECT count(*) FROM customers c JOIN spending s ON s.customer_id = c.id WHERE (c.depot_id = 1 AND s.customer_id < 50)
  OR (c.depot_id = 2 AND s.customer_id > 99950);
-- reference
SELECT count(*) FROM customers c JOIN spending s ON s.customer_id = c.id WHERE (s.customer_id < 50 OR s.customer_id >
  99950) AND ((c.depot_id = 1 AND s.customer_id < 50) OR (c.depot_id = 2 AND s.customer_id > 99950));

-- shape: contradiction
SELECT count(*) FROM parcels p JOIN scans s ON s.parcel_id = p.id WHERE s.gate > 9 AND s.gate < 3;
-- reference
SELECT 0;

-- shape: contradicted-constraint
SELECT count(*) FROM parcels p JOIN depots d ON d.id = p.depot_id WHERE p.state = 'lost' OR p.grams < 0;
-- reference
SELECT 0;

-- shape: tautology-from-constraint
SELECT count(*) FROM parcels p JOIN depots d ON d.id = p.depot_id WHERE p.id < 9000 AND p.depot_id = 3 AND state IN
  ('done', 'held', 'sent') AND grams >= 0;
-- reference
SELECT count(*) FROM parcels p JOIN depots d ON d.id = p.depot_id WHERE p.id < 9000 AND p.depot_id = 3;

-- shape: common-factor
SELECT count(*) FROM (SELECT id AS payer, id AS payee, pay FROM couriers) c, claims k WHERE (c.payer = k.shift AND
  k.amount > c.pay) OR (c.payee = k.shift AND k.amount < 99);
-- reference
SELECT count(*) FROM couriers c JOIN claims k ON c.id = k.shift WHERE k.amount > c.pay OR k.amount < 99;

-- shape: date-of-timestamp
SELECT count(*), sum(fee) FROM parcels WHERE sent_at::date = '2021-03-04';
-- reference
SELECT count(*), sum(fee) FROM parcels WHERE sent_at >= '2021-03-04' AND sent_at < '2021-03-05';

-- shape: truncated-timestamp
SELECT count(*), sum(fee) FROM parcels WHERE date_trunc('month', sent_at) = '2021-03-01';
-- reference
SELECT count(*), sum(fee) FROM parcels WHERE sent_at >= '2021-03-01' AND sent_at < '2021-04-01';

-- shape: year-of-timestamp
SELECT max(grams) FROM parcels WHERE extract(year FROM sent_at) = 2024;
-- reference
SELECT max(grams) FROM parcels WHERE sent_at >= '2024-01-01' AND sent_at < '2025-01-01';

-- shape: integer-compared-as-numeric
SELECT fee FROM parcels WHERE barcode = 5000700.0;
-- reference
SELECT fee FROM parcels WHERE barcode = 5000700;

-- shape: keyset-with-or
SELECT id, fee FROM parcels WHERE depot_id > 30 OR (depot_id = 30 AND id > 500000) ORDER BY depot_id, id LIMIT 20;
-- reference
SELECT id, fee FROM parcels WHERE (depot_id, id) > (30, 500000) ORDER BY depot_id, id LIMIT 20;

-- shape: null-safe-join
SELECT count(*) FROM couriers c JOIN claims k ON k.shift IS NOT DISTINCT FROM c.shift;
-- reference
SELECT count(*) FROM couriers c JOIN claims k ON coalesce(k.shift, -1) = coalesce(c.shift, -1);
