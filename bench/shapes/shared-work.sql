-- CTEs and repeated work.

-- shape: cte-under-readers-filters
WITH r AS (SELECT depot_id, id, rank() OVER (PARTITION BY depot_id ORDER BY grams) FROM parcels) SELECT a.id, b.id
  FROM r a JOIN r b USING (rank) WHERE a.depot_id = 1 AND b.depot_id = 2 AND rank < 9;
-- reference
WITH r AS (SELECT depot_id, id, rank() OVER (PARTITION BY depot_id ORDER BY grams) FROM parcels WHERE depot_id IN (1,
  2)) SELECT a.id, b.id FROM r a JOIN r b USING (rank) WHERE a.depot_id = 1 AND b.depot_id = 2 AND rank < 9;

-- shape: repeated-subplan
SELECT count(*) FROM depot_spread a, depot_spread b, depot_spread c WHERE a.spread < b.spread AND b.spread < c.spread;
-- reference
WITH s AS MATERIALIZED (SELECT * FROM depot_spread) SELECT count(*) FROM s a, s b, s c WHERE a.spread < b.spread AND
  b.spread < c.spread;

-- shape: correlated-subqueries-in-one-pass
SELECT d.id, (SELECT count(*) FROM calls c WHERE c.depot_id = d.id AND seconds < 60), (SELECT avg(seconds) FROM calls
  c WHERE c.depot_id = d.id), (SELECT max(customer_id) FROM calls c WHERE c.depot_id = d.id AND seconds > 300) FROM
  depots d;
-- reference
SELECT d.id, count(*) FILTER (WHERE seconds < 60), avg(seconds), max(customer_id) FILTER (WHERE seconds > 300) FROM
  depots d LEFT JOIN calls c ON c.depot_id = d.id GROUP BY 1;
