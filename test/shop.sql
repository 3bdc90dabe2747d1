-- The database of the examples in README.md and docs/.
CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, region int NOT NULL);
CREATE TABLE products (id int PRIMARY KEY, name text NOT NULL, brand int NOT NULL);
CREATE TABLE orders (
  id int PRIMARY KEY, customer_id int NOT NULL, product_id int NOT NULL, placed date NOT NULL, total numeric NOT NULL);
INSERT INTO customers SELECT g, 'customer ' || g, g % 10 FROM generate_series(0, 1999) g;
INSERT INTO products SELECT g, 'product ' || g, g % 20 FROM generate_series(0, 199) g;
INSERT INTO orders SELECT g, g % 1900, g % 200, date '2024-01-01' + g % 365, 5 + g % 197 FROM generate_series(1, 30000) g;
CREATE INDEX ON orders (product_id);
ANALYZE;
