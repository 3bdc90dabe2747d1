-- about: A dashboard's query, and a materialized view that it does not name. The view is live: the plan reads it
-- together with the changes that have not been folded into it yet.
-- setup
CREATE EXTENSION IF NOT EXISTS optimizer;
CREATE TABLE stores (id int PRIMARY KEY, region text NOT NULL);
CREATE TABLE receipts (store_id int NOT NULL, month int NOT NULL, amount numeric NOT NULL);
INSERT INTO stores SELECT g, (ARRAY['north', 'south', 'east', 'west'])[1 + g % 4] FROM generate_series(0, 49) g;
INSERT INTO receipts SELECT g % 50, 1 + g % 12, 5 + g % 89 FROM generate_series(1, 600000) g;
CREATE MATERIALIZED VIEW monthly AS SELECT store_id, month, count(*), sum(amount) FROM receipts GROUP BY 1, 2 WITH NO DATA;
SELECT optimizer.enable_view('monthly', live => true);
-- query
SELECT s.region, avg(r.amount)
FROM receipts r JOIN stores s ON s.id = r.store_id
WHERE r.month <= 6
GROUP BY s.region;
