-- All that a user can store with the extension. Every release must be able to run this.
CREATE EXTENSION optimizer;
CREATE TABLE customers (id int PRIMARY KEY, name text, town int);
CREATE TABLE orders (customer int, total int, at timestamptz);
CREATE TABLE notes AS SELECT 1 AS id;
CREATE SEQUENCE ticket;
INSERT INTO customers SELECT g, 'customer ' || g, g % 3 FROM generate_series(1, 20) g;
INSERT INTO orders SELECT 1 + g % 20, g % 97, timestamptz '2024-01-01 00:00Z' + g * interval '1 minute' FROM generate_series(1, 10000) g;
ANALYZE;
CREATE FUNCTION net(int) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT round($1 * 0.8, 2)';

-- It relies on the primary key, so pg_dump creates it after the data.
CREATE MATERIALIZED VIEW spent AS
SELECT c.id, c.name, sum(total) FROM customers c JOIN orders ON customer = c.id GROUP BY c.id;
CREATE MATERIALIZED VIEW "Daily ""Peaks""" AS SELECT (at AT TIME ZONE 'UTC')::date, max(net(total)) FROM orders GROUP BY 1;
-- It cannot be tracked.
CREATE MATERIALIZED VIEW waiting AS SELECT count(*) FROM orders, ticket WHERE total > last_value;
CREATE MATERIALIZED VIEW noted AS SELECT count(*) FROM notes;
CREATE MATERIALIZED VIEW lagging AS SELECT max(town) FROM customers;
SELECT optimizer.enable_view(view) FROM unnest(ARRAY['spent', '"Daily ""Peaks"""', 'waiting', 'noted']::regclass[]) view;
SELECT optimizer.enable_view('lagging', '90 minutes');

SELECT optimizer.create_lattice('sales', 'SELECT 1 FROM orders JOIN customers c ON c.id = customer');
SELECT optimizer.build_tiles('sales', '1MB',
  ARRAY['SELECT town, min(total) FROM orders JOIN customers c ON c.id = customer GROUP BY town']);

SELECT optimizer.use_stock_planner('SELECT DISTINCT customer FROM orders WHERE total = 5');
SELECT optimizer.disable_rules('SELECT id FROM customers WHERE id IN (SELECT total FROM orders)', 'ExistsToApply');

CREATE VIEW own_report AS SELECT view, fresh FROM optimizer.views;

-- This view too relies on the primary key, so a restore has a placeholder for it when it loads the overrides.
CREATE VIEW per_customer AS SELECT c.id, c.name, count(*) FROM customers c JOIN orders ON customer = c.id GROUP BY c.id;
SELECT optimizer.use_stock_planner('SELECT name FROM per_customer WHERE count > 5');
SELECT optimizer.use_stock_planner('SELECT id FROM spent JOIN notes USING (id) WHERE sum > 5');
