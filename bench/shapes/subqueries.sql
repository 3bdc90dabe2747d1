-- Unnesting.

-- shape: unnest-inequality
SELECT c.id, (SELECT count(*) FROM claims k WHERE k.amount < c.depot_id * 100) FROM couriers c;
-- reference
SELECT c.id, n FROM couriers c JOIN (SELECT depot_id, count(k.id) AS n FROM (SELECT DISTINCT depot_id FROM couriers) d
  LEFT JOIN claims k ON k.amount < d.depot_id * 100 GROUP BY 1) x USING (depot_id);

-- shape: unnest-limit
SELECT c.id, k.id FROM couriers c, LATERAL (SELECT id FROM claims k WHERE k.shift = c.id ORDER BY amount, id LIMIT 2)
  k;
-- reference
SELECT c.id, k.id FROM couriers c JOIN (SELECT id, shift, row_number() OVER (PARTITION BY shift ORDER BY amount, id)
  AS n FROM claims) k ON k.shift = c.id AND n <= 2;

-- shape: unnest-window
SELECT c.id, k.running FROM couriers c, LATERAL (SELECT sum(amount) OVER (ORDER BY id) AS running FROM claims k WHERE
  k.shift = c.id) k;
-- reference
SELECT c.id, k.running FROM couriers c JOIN (SELECT shift, sum(amount) OVER (PARTITION BY shift ORDER BY id) AS
  running FROM claims) k ON k.shift = c.id;

-- shape: unnest-set-operation
SELECT c.id, (SELECT count(*) FROM (SELECT amount FROM claims k WHERE k.shift = c.id UNION SELECT pay FROM couriers x
  WHERE x.shift = c.id) u) FROM couriers c;
-- reference
SELECT c.id, count(u.shift) FROM couriers c LEFT JOIN (SELECT shift, amount FROM claims UNION SELECT shift, pay FROM
  couriers) u ON u.shift = c.id GROUP BY 1;

-- shape: unnest-outer-join
SELECT c.id, (SELECT count(x.id) FROM claims k LEFT JOIN couriers x ON x.id = k.id AND x.pay > c.pay WHERE k.shift =
  c.id) FROM couriers c;
-- reference
SELECT c.id, count(x.id) FROM couriers c LEFT JOIN claims k ON k.shift = c.id LEFT JOIN couriers x ON x.id = k.id AND
  x.pay > c.pay GROUP BY 1;

-- shape: unnest-two-levels
SELECT c.id FROM couriers c WHERE c.id < 800 AND 0 < (SELECT sum(amount) FROM claims k WHERE k.shift = c.id AND amount
  > (SELECT avg(pay) FROM couriers x WHERE x.shift = k.shift AND x.id >= c.id));
-- reference
SELECT c.id FROM couriers c JOIN claims k ON k.shift = c.id JOIN (SELECT shift, avg(pay) FROM couriers WHERE id >=
  shift GROUP BY 1) x ON x.shift = c.id WHERE c.id < 800 AND amount > avg GROUP BY 1 HAVING sum(amount) > 0;

-- shape: scalar-lookup-without-index
SELECT c.id, (SELECT amount FROM claims k WHERE k.parcel_id = c.id) FROM couriers c;
-- reference
SELECT c.id, k.amount FROM couriers c LEFT JOIN claims k ON k.parcel_id = c.id;

-- shape: exists-under-case
SELECT sum(CASE WHEN EXISTS (SELECT FROM claims k WHERE k.shift = c.id AND k.amount > c.pay) THEN 1 END) FROM couriers
  c;
-- reference
SELECT count(*) FROM couriers c WHERE EXISTS (SELECT FROM claims k WHERE k.shift = c.id AND k.amount > c.pay);

-- shape: exists-over-join-stays-correlated
SELECT c.id FROM customers c WHERE c.street = 7 AND EXISTS (SELECT FROM parcels p JOIN couriers k ON k.id =
  p.courier_id WHERE p.customer_id = c.id AND k.pay > p.fee);
-- reference
SELECT c.id FROM customers c WHERE c.street = 7 AND EXISTS (SELECT FROM parcels p JOIN couriers k ON k.id =
  p.courier_id WHERE p.customer_id = c.id AND k.pay > p.fee OFFSET 0);

-- shape: not-in-two-columns
SELECT count(*) FROM claims WHERE id < 100 AND (id, amount) NOT IN (SELECT parcel_id, minute FROM scans);
-- reference
SELECT count(*) FROM claims k WHERE id < 100 AND NOT EXISTS (SELECT FROM scans WHERE parcel_id = k.id AND minute =
  k.amount) AND NOT EXISTS (SELECT FROM scans WHERE parcel_id IS NULL AND minute = k.amount);

-- shape: greater-than-all
SELECT count(*) FROM claims WHERE id < 400 AND parcel_id > ALL (SELECT seconds FROM calls);
-- reference
SELECT count(*) FROM claims WHERE id < 400 AND parcel_id > (SELECT max(seconds) FROM calls);

-- shape: less-than-any
SELECT count(*) FROM claims WHERE id < 400 AND amount < ANY (SELECT seconds FROM calls);
-- reference
SELECT count(*) FROM claims WHERE id < 400 AND amount < (SELECT max(seconds) FROM calls);

-- shape: count-for-existence
SELECT id FROM depots d WHERE (SELECT count(*) FROM parcels p WHERE p.depot_id = d.id AND p.fee > 5) > 0;
-- reference
SELECT id FROM depots d WHERE EXISTS (SELECT FROM parcels p WHERE p.depot_id = d.id AND p.fee > 5);

-- shape: aggregate-as-window
SELECT count(*) FROM customers a WHERE name LIKE '%77%' AND account_no > (SELECT avg(account_no) FROM customers b
  WHERE b.depot_id = a.depot_id AND name LIKE '%77%') AND id < 9000;
-- reference
SELECT count(*) FROM (SELECT id, account_no > avg(account_no) OVER (PARTITION BY depot_id) AS above FROM customers
  WHERE name LIKE '%77%') a WHERE above AND id < 9000;
