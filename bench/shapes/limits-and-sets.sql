-- Limits and set operations.

-- shape: limit-below-union
SELECT id FROM parcels UNION SELECT id FROM customers ORDER BY 1 DESC LIMIT 5;
-- reference
(SELECT id FROM parcels ORDER BY 1 DESC LIMIT 5) UNION (SELECT id FROM customers ORDER BY 1 DESC LIMIT 5) ORDER BY 1
  DESC LIMIT 5;

-- shape: limit-below-projection
SELECT * FROM (SELECT id, grams, md5(state || fee) FROM parcels) p ORDER BY grams LIMIT 5;
-- reference
SELECT id, grams, md5(state || fee) FROM (SELECT * FROM parcels ORDER BY grams LIMIT 5) p ORDER BY grams;

-- shape: top-by-correlated-max
SELECT id, fee FROM parcels p WHERE id = (SELECT max(id) FROM parcels x WHERE x.depot_id = p.depot_id);
-- reference
SELECT p.* FROM depots d, LATERAL (SELECT id, fee FROM parcels WHERE depot_id = d.id ORDER BY id DESC LIMIT 1) p;

-- shape: top-by-grouped-max
SELECT id, fee FROM parcels WHERE (depot_id, id) IN (SELECT depot_id, max(id) FROM parcels GROUP BY 1);
-- reference
SELECT p.* FROM depots d, LATERAL (SELECT id, fee FROM parcels WHERE depot_id = d.id ORDER BY id DESC LIMIT 1) p;

-- shape: top-by-not-exists
SELECT id, fee FROM parcels p WHERE NOT EXISTS (SELECT FROM parcels x WHERE x.depot_id = p.depot_id AND x.id > p.id);
-- reference
SELECT p.* FROM depots d, LATERAL (SELECT id, fee FROM parcels WHERE depot_id = d.id ORDER BY id DESC LIMIT 1) p;

-- shape: top-by-in-with-limit
SELECT id, fee FROM parcels p WHERE id IN (SELECT id FROM parcels x WHERE x.depot_id = p.depot_id ORDER BY id DESC
  LIMIT 2);
-- reference
SELECT p.* FROM depots d, LATERAL (SELECT id, fee FROM parcels WHERE depot_id = d.id ORDER BY id DESC LIMIT 2) p;

-- shape: intersect-as-join
SELECT parcel_id FROM claims WHERE id < 99 INTERSECT SELECT id FROM parcels;
-- reference
SELECT DISTINCT parcel_id FROM claims WHERE id < 99 AND parcel_id IN (SELECT id FROM parcels);

-- shape: except-as-join
SELECT amount FROM claims WHERE id < 99 EXCEPT SELECT customer_id FROM parcels;
-- reference
SELECT DISTINCT amount FROM claims k WHERE id < 99 AND NOT EXISTS (SELECT FROM parcels WHERE customer_id = k.amount);

-- shape: empty-input
SELECT count(*) FROM spending s JOIN (SELECT DISTINCT customer_id FROM calls WHERE seconds IS NULL) c ON c.customer_id
  < s.parcels;
-- reference
SELECT 0;

-- shape: needless-sort
SELECT state, sum(fee) FROM (SELECT * FROM parcels ORDER BY grams) p GROUP BY 1;
-- reference
SELECT state, sum(fee) FROM parcels GROUP BY 1;
