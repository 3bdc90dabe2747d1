-- Two more spellings of each shape in bench/cases/.

-- shape: aggregate-before-join-average
SELECT t.zone, avg(c.seconds), max(c.seconds) FROM calls c, tariffs t WHERE t.depot_id = c.depot_id GROUP BY 1;
-- reference
SELECT t.zone, sum(s) / sum(n), max(m) FROM (SELECT depot_id, sum(seconds) AS s, count(*) AS n, max(seconds) AS m FROM
  calls GROUP BY 1) c JOIN tariffs t USING (depot_id) GROUP BY 1;

-- shape: aggregate-before-join-left
SELECT d.region, t.zone, sum(p.fee) FROM depots d JOIN tariffs t ON t.depot_id = d.id LEFT JOIN old_parcels p ON
  p.depot_id = d.id GROUP BY 1, 2;
-- reference
SELECT d.region, t.zone, sum(p.fee) FROM depots d JOIN tariffs t ON t.depot_id = d.id LEFT JOIN (SELECT depot_id,
  sum(fee) AS fee FROM old_parcels GROUP BY 1) p ON p.depot_id = d.id GROUP BY 1, 2;

-- shape: correlated-scalar-aggregate-select-list
SELECT id, pay - (SELECT min(pay) FROM couriers x WHERE x.depot_id = c.depot_id) FROM couriers c;
-- reference
SELECT id, pay - min(pay) OVER (PARTITION BY depot_id) FROM couriers;

-- shape: correlated-scalar-aggregate-lateral
SELECT c.id, x.n FROM couriers c LEFT JOIN LATERAL (SELECT count(*) AS n FROM claims k WHERE k.shift = c.shift) x ON
  true;
-- reference
SELECT c.id, coalesce(x.n, 0) FROM couriers c LEFT JOIN (SELECT shift, count(*) AS n FROM claims GROUP BY 1) x USING
  (shift);

-- shape: count-distinct-sorts-with-count
SELECT d.name, count(DISTINCT p.state), count(*) FROM parcels p JOIN depots d ON d.id = p.depot_id GROUP BY 1;
-- reference
SELECT d.name, count(DISTINCT p.state), sum(n) FROM (SELECT depot_id, state, count(*) AS n FROM parcels GROUP BY 1, 2)
  p JOIN depots d ON d.id = p.depot_id GROUP BY 1;

-- shape: count-distinct-sorts-filtered
SELECT depot_id, count(DISTINCT state) FILTER (WHERE fee > 1) FROM parcels GROUP BY 1;
-- reference
SELECT depot_id, count(state) FILTER (WHERE dear) FROM (SELECT DISTINCT depot_id, state, fee > 1 AS dear FROM parcels)
  p GROUP BY 1;

-- shape: cte-referenced-twice-union
WITH open AS (SELECT id, customer_id, upper(state) AS state FROM parcels WHERE grams > 9) SELECT * FROM open WHERE id
  = 77 UNION ALL SELECT * FROM open WHERE customer_id = 78;
-- reference
WITH open AS NOT MATERIALIZED (SELECT id, customer_id, upper(state) AS state FROM parcels WHERE grams > 9) SELECT *
  FROM open WHERE id = 77 UNION ALL SELECT * FROM open WHERE customer_id = 78;

-- shape: cte-referenced-twice-subquery
WITH s AS (SELECT customer_id, sum(fee) AS fees FROM parcels GROUP BY 1) SELECT customer_id FROM s WHERE customer_id <
  20 AND fees > (SELECT fees FROM s WHERE customer_id = 500);
-- reference
WITH s AS NOT MATERIALIZED (SELECT customer_id, sum(fee) AS fees FROM parcels GROUP BY 1) SELECT customer_id FROM s
  WHERE customer_id < 20 AND fees > (SELECT fees FROM s WHERE customer_id = 500);

-- shape: exists-under-or-in
SELECT id FROM parcels WHERE barcode = 5000700 OR customer_id IN (SELECT id FROM customers WHERE street = 9);
-- reference
SELECT id FROM parcels WHERE barcode = 5000700 UNION SELECT id FROM parcels WHERE customer_id IN (SELECT id FROM
  customers WHERE street = 9);

-- shape: exists-under-or-two
SELECT id FROM parcels p WHERE EXISTS (SELECT FROM claims k WHERE k.parcel_id = p.id AND k.id < 9) OR EXISTS (SELECT
  FROM customers c WHERE c.id = p.customer_id AND c.account_no = 800300);
-- reference
SELECT id FROM parcels p WHERE EXISTS (SELECT FROM claims k WHERE k.parcel_id = p.id AND k.id < 9) UNION SELECT id
  FROM parcels p WHERE EXISTS (SELECT FROM customers c WHERE c.id = p.customer_id AND c.account_no = 800300);

-- shape: join-key-into-grouped-view-left
SELECT c.id, s.gross FROM customers c LEFT JOIN spending s ON s.customer_id = c.id WHERE c.street = 77;
-- reference
SELECT c.id, (SELECT sum(round(fee * 1.2)) FROM parcels WHERE customer_id = c.id) FROM customers c WHERE c.street =
  77;

-- shape: join-key-into-grouped-view-in
SELECT * FROM (SELECT customer_id, max(p.fee), min(d.name) FROM parcels p JOIN depots d ON d.id = p.depot_id GROUP BY
  1) v WHERE customer_id IN (SELECT id FROM customers WHERE street = 77);
-- reference
SELECT customer_id, max(p.fee), min(d.name) FROM parcels p JOIN depots d ON d.id = p.depot_id WHERE customer_id IN
  (SELECT id FROM customers WHERE street = 77) GROUP BY 1;

-- shape: limit-through-left-join-offset
SELECT p.id, c.name, k.pay FROM parcels p LEFT JOIN customers c ON c.id = p.customer_id LEFT JOIN couriers k ON k.id =
  p.courier_id ORDER BY p.grams LIMIT 10 OFFSET 20;
-- reference
SELECT p.id, c.name, k.pay FROM (SELECT * FROM parcels ORDER BY grams LIMIT 10 OFFSET 20) p LEFT JOIN customers c ON
  c.id = p.customer_id LEFT JOIN couriers k ON k.id = p.courier_id ORDER BY p.grams;

-- shape: limit-through-left-join-right
SELECT * FROM (SELECT p.id, p.grams, s.gross FROM spending s RIGHT JOIN parcels p ON s.customer_id = p.customer_id) v
  ORDER BY grams DESC FETCH FIRST 5 ROWS ONLY;
-- reference
SELECT p.id, p.grams, (SELECT sum(round(fee * 1.2)) FROM parcels WHERE customer_id = p.customer_id) FROM (SELECT *
  FROM parcels ORDER BY grams DESC LIMIT 5) p ORDER BY grams DESC;

-- shape: not-in-over-work-mem-nullable
SELECT count(*) FROM claims WHERE id < 100 AND parcel_id NOT IN (SELECT parcel_id FROM scans);
-- reference
SELECT count(*) FROM claims k WHERE id < 100 AND parcel_id IS NOT NULL AND NOT EXISTS (SELECT FROM scans s WHERE
  s.parcel_id = k.parcel_id) AND NOT EXISTS (SELECT FROM scans WHERE parcel_id IS NULL);

-- shape: not-in-over-work-mem-all
SELECT count(*) FROM claims WHERE id < 100 AND parcel_id <> ALL (SELECT parcel_id FROM scans);
-- reference
SELECT count(*) FROM claims k WHERE id < 100 AND parcel_id IS NOT NULL AND NOT EXISTS (SELECT FROM scans s WHERE
  s.parcel_id = k.parcel_id) AND NOT EXISTS (SELECT FROM scans WHERE parcel_id IS NULL);

-- shape: or-across-joined-tables-three
SELECT p.id FROM parcels p, customers c, depots d WHERE c.id = p.customer_id AND d.id = p.depot_id AND (c.account_no =
  800300 OR p.barcode IN (5000700, 5001400) OR c.street = 5);
-- reference
SELECT p.id FROM parcels p JOIN customers c ON c.id = p.customer_id JOIN depots d ON d.id = p.depot_id WHERE
  c.account_no = 800300 OR c.street = 5 UNION SELECT p.id FROM parcels p JOIN customers c ON c.id = p.customer_id JOIN
  depots d ON d.id = p.depot_id WHERE p.barcode IN (5000700, 5001400);

-- shape: or-across-joined-tables-left
SELECT p.id FROM parcels p LEFT JOIN customers c ON c.id = p.customer_id WHERE c.account_no = 800300 OR p.barcode =
  5000700;
-- reference
SELECT p.id FROM parcels p JOIN customers c ON c.id = p.customer_id WHERE c.account_no = 800300 UNION SELECT id FROM
  parcels WHERE barcode = 5000700;

-- shape: range-through-join-equality-list
SELECT c.id, s.gross FROM customers c JOIN spending s ON s.customer_id = c.id WHERE c.id IN (5, 500, 50000);
-- reference
SELECT c.id, s.gross FROM customers c JOIN spending s ON s.customer_id = c.id WHERE s.customer_id IN (5, 500, 50000);

-- shape: range-through-join-equality-window
SELECT c.name, v.running FROM customers c LEFT JOIN (SELECT customer_id, sum(fee) OVER (PARTITION BY customer_id ORDER
  BY id) AS running FROM parcels) v ON v.customer_id = c.id WHERE c.id BETWEEN 100 AND 150;
-- reference
SELECT c.name, v.running FROM customers c LEFT JOIN (SELECT customer_id, sum(fee) OVER (PARTITION BY customer_id ORDER
  BY id) AS running FROM parcels WHERE customer_id BETWEEN 100 AND 150) v ON v.customer_id = c.id WHERE c.id BETWEEN 100
  AND 150;

-- shape: repeated-scalar-scans-union
SELECT 'a', count(*) FROM scans WHERE gate = 1 AND minute < 300 UNION ALL SELECT 'b', count(*) FROM scans WHERE gate =
  1 AND minute < 600 UNION ALL SELECT 'c', count(*) FROM scans WHERE gate = 1 AND minute < 900 UNION ALL SELECT 'd',
  count(*) FROM scans WHERE gate = 1 AND minute < 1200 UNION ALL SELECT 'e', count(*) FROM scans WHERE gate = 1;
-- reference
SELECT v.* FROM (SELECT count(*) FILTER (WHERE minute < 300) AS a, count(*) FILTER (WHERE minute < 600) AS b, count(*)
  FILTER (WHERE minute < 900) AS c, count(*) FILTER (WHERE minute < 1200) AS d, count(*) AS e FROM scans WHERE gate = 1)
  s, LATERAL (VALUES ('a', a), ('b', b), ('c', c), ('d', d), ('e', e)) v;

-- shape: repeated-scalar-scans-from
SELECT * FROM (SELECT count(*) FROM calls c JOIN depots d ON d.id = c.depot_id WHERE d.region = 0) a, (SELECT
  sum(seconds) FROM calls c JOIN depots d ON d.id = c.depot_id WHERE d.region = 1) b, (SELECT max(seconds) FROM calls c
  JOIN depots d ON d.id = c.depot_id WHERE d.region = 2) c, (SELECT min(seconds) FROM calls c JOIN depots d ON d.id =
  c.depot_id WHERE d.region = 2) d;
-- reference
SELECT count(*) FILTER (WHERE region = 0), sum(seconds) FILTER (WHERE region = 1), max(seconds) FILTER (WHERE region =
  2), min(seconds) FILTER (WHERE region = 2) FROM calls c JOIN depots d ON d.id = c.depot_id WHERE d.region < 3;

-- shape: top-n-per-group-alone
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY depot_id ORDER BY id DESC) AS n FROM parcels) p WHERE n <
  4;
-- reference
SELECT p.id FROM depots d, LATERAL (SELECT id FROM parcels WHERE depot_id = d.id ORDER BY id DESC LIMIT 3) p;

-- shape: top-n-per-group-distinct-on
SELECT DISTINCT ON (d.id) d.name, p.fee FROM depots d JOIN parcels p ON p.depot_id = d.id ORDER BY d.id, p.id DESC;
-- reference
SELECT d.name, p.fee FROM depots d, LATERAL (SELECT fee FROM parcels WHERE depot_id = d.id ORDER BY id DESC LIMIT 1) p
  ORDER BY d.id;
