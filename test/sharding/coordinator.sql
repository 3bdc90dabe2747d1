CREATE EXTENSION postgres_fdw;
CREATE TABLE customers (id int NOT NULL, region int NOT NULL) PARTITION BY RANGE (id);
CREATE TABLE orders (id int NOT NULL, customer_id int NOT NULL, amount int) PARTITION BY RANGE (customer_id);
SET enable_partitionwise_join = on;
SET enable_partitionwise_aggregate = on;
