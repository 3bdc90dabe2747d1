-- about: Customers of one town who never visited. The list of visits is too large to hash in work_mem, so the stock
-- planner searches it once for every customer, although neither column can be NULL.
-- setup
CREATE TABLE customers (id int PRIMARY KEY, town int NOT NULL);
CREATE TABLE visits (customer_id int NOT NULL, minutes int NOT NULL);
INSERT INTO customers SELECT g, g % 401 FROM generate_series(1, 30000) g;
INSERT INTO visits SELECT 2 * (1 + g % 15000), g % 60 FROM generate_series(1, 400000) g;
-- query
SELECT count(*), sum(id)
FROM customers
WHERE town = 7 AND id NOT IN (SELECT customer_id FROM visits);
