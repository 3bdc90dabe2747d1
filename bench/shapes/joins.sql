-- Joins.

-- shape: outer-to-inner
SELECT p.id FROM parcels p LEFT JOIN customers c ON c.id = p.customer_id WHERE c.street = 100;
-- reference
SELECT p.id FROM parcels p JOIN customers c ON c.id = p.customer_id WHERE c.street = 100;

-- shape: outer-to-anti
SELECT count(*) FROM depots d LEFT JOIN parcels p ON p.depot_id = d.id WHERE p.id IS NULL;
-- reference
SELECT count(*) FROM depots d WHERE NOT EXISTS (SELECT FROM parcels p WHERE p.depot_id = d.id);

-- shape: semi-to-inner
SELECT count(*) FROM parcels WHERE customer_id IN (SELECT customer_id FROM claims WHERE amount < 99);
-- reference
SELECT count(*) FROM parcels JOIN (SELECT DISTINCT customer_id FROM claims WHERE amount < 99) k USING (customer_id);

-- shape: inner-to-semi
SELECT DISTINCT d.name FROM depots d JOIN parcels p ON p.depot_id = d.id WHERE p.fee > d.region;
-- reference
SELECT d.name FROM depots d WHERE EXISTS (SELECT FROM parcels p WHERE p.depot_id = d.id AND p.fee > d.region);

-- shape: unused-outer-join
SELECT count(*) FROM claims k LEFT JOIN (SELECT DISTINCT ON (customer_id) * FROM calls ORDER BY customer_id, seconds)
  c USING (customer_id) LEFT JOIN spending s USING (customer_id);
-- reference
SELECT count(*) FROM claims;

-- shape: self-join-on-key
SELECT sum(a.grams), max(b.fee) FROM parcels a LEFT JOIN parcels b ON b.id = a.id AND b.state = 'held';
-- reference
SELECT sum(grams), max(fee) FILTER (WHERE state = 'held') FROM parcels;

-- shape: foreign-key-join
SELECT p.state, count(c.id) FROM parcels p JOIN customers c ON c.id = p.customer_id GROUP BY 1;
-- reference
SELECT state, count(*) FROM parcels GROUP BY 1;

-- shape: key-into-union-arms
SELECT c.id, v.fees FROM customers c JOIN (SELECT customer_id, sum(fee) AS fees FROM all_parcels GROUP BY 1) v ON
  v.customer_id = c.id WHERE c.street = 77;
-- reference
SELECT c.id, (SELECT sum(fee) FROM all_parcels WHERE customer_id = c.id) FROM customers c WHERE c.street = 77;

-- shape: semi-join-reduction
SELECT k.id, v.gates FROM claims k LEFT JOIN (SELECT parcel_id, count(DISTINCT gate) AS gates FROM scans GROUP BY 1) v
  USING (parcel_id);
-- reference
SELECT k.id, v.gates FROM claims k LEFT JOIN (SELECT parcel_id, count(DISTINCT gate) AS gates FROM scans WHERE
  parcel_id IN (SELECT parcel_id FROM claims) GROUP BY 1) v USING (parcel_id);
