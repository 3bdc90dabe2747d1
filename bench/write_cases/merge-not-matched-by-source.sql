-- about: MERGE reads only the target rows that ON or the condition of WHEN NOT MATCHED BY SOURCE can keep. Needs PostgreSQL 17.
-- setup
CREATE TABLE shelf_stock (shop_id int NOT NULL, article int NOT NULL, pieces int NOT NULL);
CREATE TABLE counted (article int PRIMARY KEY, pieces int NOT NULL);
INSERT INTO shelf_stock SELECT g / 300, g % 300, g % 17 FROM generate_series(0, 1499999) g;
INSERT INTO counted SELECT g, g % 13 FROM generate_series(50, 349) g;
ALTER TABLE shelf_stock ADD PRIMARY KEY (shop_id, article);
ANALYZE shelf_stock, counted;
-- query
MERGE INTO shelf_stock s USING counted c ON s.shop_id = 42 AND s.article = c.article
WHEN MATCHED THEN UPDATE SET pieces = c.pieces
WHEN NOT MATCHED THEN INSERT VALUES (42, c.article, c.pieces)
WHEN NOT MATCHED BY SOURCE AND s.shop_id = 42 THEN DELETE
RETURNING merge_action(), s.article, s.pieces;
-- reference
WITH gone AS (
  DELETE FROM shelf_stock s WHERE s.shop_id = 42 AND NOT EXISTS (SELECT 1 FROM counted c WHERE c.article = s.article)
  RETURNING 'DELETE'::text, s.article, s.pieces),
kept AS (
  MERGE INTO shelf_stock s USING counted c ON s.shop_id = 42 AND s.article = c.article
  WHEN MATCHED THEN UPDATE SET pieces = c.pieces
  WHEN NOT MATCHED THEN INSERT VALUES (42, c.article, c.pieces)
  RETURNING merge_action(), s.article, s.pieces)
SELECT * FROM gone UNION ALL SELECT * FROM kept;
