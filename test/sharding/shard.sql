-- One shard: the customers from :first to :last, and their orders.
CREATE TABLE customers (id int PRIMARY KEY, region int NOT NULL);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int NOT NULL, amount int);
INSERT INTO customers SELECT g, g % 7 FROM generate_series(:first, :last) g;
INSERT INTO orders SELECT c * 10 + n, c, nullif((c * 31 + n * 17) % 500, 0)
FROM generate_series(:first, :last) c, generate_series(0, 9) n;
ANALYZE customers, orders;
