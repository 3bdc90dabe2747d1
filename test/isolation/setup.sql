CREATE EXTENSION optimizer;
-- No folder may come between two steps. It ends at once if its database has this setting.
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET optimizer.fold_interval = 0', current_database()); END $$;

CREATE TABLE regions (id int PRIMARY KEY);
CREATE TABLE sales (region int NOT NULL, amount int NOT NULL) PARTITION BY LIST (region);
CREATE TABLE sales_1 PARTITION OF sales FOR VALUES IN (1);
CREATE TABLE sales_2 PARTITION OF sales FOR VALUES IN (2);
CREATE TABLE sales_3 (LIKE sales);
INSERT INTO regions VALUES (1), (2), (3);
INSERT INTO sales SELECT 1 + g % 2, 1 FROM generate_series(1, 1000) g;
INSERT INTO sales_3 VALUES (3, 30000);
ANALYZE regions, sales;

CREATE MATERIALIZED VIEW totals AS
SELECT region, sum(amount) AS amount FROM sales JOIN regions ON id = region GROUP BY region;
CREATE UNIQUE INDEX ON totals (region);
SELECT optimizer.enable_view('totals');

-- The total, where it came from, and whether the tables agree under the same snapshot. OFFSET 0 keeps the view from
-- answering that check. A PL/pgSQL statement keeps its plan, as a prepared one does.
CREATE FUNCTION answer(prepared boolean DEFAULT false, OUT total bigint, OUT source text, OUT is_right boolean)
STABLE LANGUAGE plpgsql AS $$
DECLARE
  rows_read bigint := pg_stat_get_xact_tuples_returned('totals'::regclass);
BEGIN
  IF prepared THEN
    SELECT sum(amount) INTO total FROM sales JOIN regions ON id = region;
  ELSE
    EXECUTE 'SELECT sum(amount) FROM sales JOIN regions ON id = region' INTO total;
  END IF;
  source := CASE WHEN pg_stat_get_xact_tuples_returned('totals'::regclass) > rows_read THEN 'view' ELSE 'tables' END;
  is_right := total IS NOT DISTINCT FROM (SELECT sum(amount) FROM (SELECT * FROM sales OFFSET 0) s JOIN regions ON id = region);
END $$;
