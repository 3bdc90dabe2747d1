-- about: MERGE with each kind of join that its clauses call for, and with conditions on either side.
-- setup
CREATE TABLE stock (shop int, item int, pieces int DEFAULT 1, PRIMARY KEY (shop, item));
CREATE TABLE counted (item int PRIMARY KEY, pieces int);
CREATE TABLE sold (item int, pieces int);
INSERT INTO stock SELECT g / 6, g % 6, g % 4 FROM generate_series(0, 17) g;
INSERT INTO counted VALUES (1, 7), (2, 0), (3, NULL), (8, 4), (9, 0);
INSERT INTO sold VALUES (1, 1), (1, 2), (4, 1), (NULL, 3);
ANALYZE stock, counted, sold;
-- writes
MERGE INTO stock s USING counted c ON c.item = s.item WHEN MATCHED THEN UPDATE SET pieces = c.pieces;
MERGE INTO stock s USING counted c ON c.item = s.item WHEN NOT MATCHED THEN INSERT VALUES (1, c.item, DEFAULT);
MERGE INTO stock s USING counted c ON c.item = s.item AND s.shop = 1
WHEN MATCHED AND c.pieces = 0 THEN DELETE WHEN MATCHED AND s.pieces = 1 THEN DO NOTHING
WHEN MATCHED THEN UPDATE SET pieces = s.pieces + c.pieces
WHEN NOT MATCHED AND c.pieces > 0 THEN INSERT VALUES (1, c.item, c.pieces) WHEN NOT MATCHED THEN DO NOTHING;
-- A matched row that fails its condition must not count as unmatched.
MERGE INTO stock s USING counted c ON c.item = s.item WHEN MATCHED AND s.shop = 9 THEN DELETE
WHEN NOT MATCHED THEN INSERT VALUES (5, c.item);
MERGE INTO stock s USING counted c ON c.item = s.item WHEN MATCHED AND s.shop = 1 THEN DELETE
WHEN MATCHED AND s.pieces > 1 THEN UPDATE SET pieces = 0;
MERGE INTO stock s USING counted c ON c.item = s.item WHEN MATCHED AND s.pieces = 0 THEN DO NOTHING
WHEN MATCHED AND 6 / s.pieces > 2 THEN DELETE;
MERGE INTO stock s USING sold d ON d.item = s.item WHEN MATCHED THEN DELETE;
MERGE INTO stock s USING sold d ON d.item = s.item WHEN MATCHED AND d.pieces = 2 THEN UPDATE SET pieces = 0;
MERGE INTO stock s USING sold d ON d.item = s.item WHEN MATCHED THEN DO NOTHING;
MERGE INTO stock s USING (SELECT item, sum(pieces) AS n FROM sold GROUP BY 1) d ON d.item = s.item
WHEN MATCHED THEN UPDATE SET pieces = pieces - n;
MERGE INTO stock s USING (SELECT 7 AS shop, 2 AS item) one ON (one.shop, one.item) = (s.shop, s.item)
WHEN NOT MATCHED THEN INSERT VALUES (one.shop, one.item, length(one::text));
MERGE INTO stock s USING counted c LEFT JOIN (SELECT DISTINCT item, 5 AS five FROM sold) d USING (item) ON c.item = s.item
WHEN MATCHED THEN UPDATE SET pieces = five;
MERGE INTO stock s USING counted c ON false WHEN NOT MATCHED THEN INSERT VALUES (8, c.item);
MERGE INTO stock s USING counted c ON c.item = s.item AND s.pieces IN (SELECT pieces FROM sold)
WHEN MATCHED AND EXISTS (SELECT FROM sold d WHERE d.item = c.item) THEN UPDATE SET pieces = (SELECT count(*) FROM stock o WHERE o.shop < s.shop)
WHEN NOT MATCHED THEN INSERT VALUES (9, c.item, (SELECT max(pieces) FROM sold d WHERE d.item < c.item));
MERGE INTO counted c USING counted o ON o.item = c.item + 1 WHEN MATCHED THEN UPDATE SET pieces = o.pieces
WHEN NOT MATCHED THEN INSERT VALUES (o.item - 1, o.pieces);
WITH low AS (SELECT item FROM counted WHERE pieces = 0) MERGE INTO stock s USING low ON low.item = s.item WHEN MATCHED THEN DELETE;
-- needs PostgreSQL 17
MERGE INTO stock s USING counted c ON c.item = s.item WHEN NOT MATCHED BY SOURCE THEN DELETE RETURNING s.*, c.*, c IS NULL;
-- needs PostgreSQL 17
MERGE INTO stock s USING counted c ON c.item = s.item AND s.shop = 1 WHEN MATCHED THEN UPDATE SET pieces = c.pieces
WHEN NOT MATCHED BY TARGET THEN INSERT VALUES (1, c.item, c.pieces) WHEN NOT MATCHED BY SOURCE AND s.shop = 1 THEN DELETE
RETURNING merge_action(), s, c, (SELECT merge_action() || count(*) FROM sold WHERE item = s.item);
-- needs PostgreSQL 17
MERGE INTO stock s USING counted c ON c.item = s.item WHEN MATCHED THEN UPDATE SET pieces = -1
WHEN NOT MATCHED BY SOURCE AND s.shop = 1 THEN UPDATE SET pieces = -2 WHEN NOT MATCHED BY SOURCE AND s.pieces = 0 THEN DELETE;
-- A source row of NULLs is still a row.
-- needs PostgreSQL 17
MERGE INTO counted c USING (SELECT NULL::int AS item) n ON c.pieces IS NOT DISTINCT FROM n.item
WHEN MATCHED THEN UPDATE SET pieces = 1 WHEN NOT MATCHED BY SOURCE THEN DELETE RETURNING merge_action(), c.item;
-- needs PostgreSQL 17
MERGE INTO counted c USING (SELECT 1 AS item WHERE false) n ON true WHEN NOT MATCHED BY SOURCE THEN DELETE RETURNING n.item, c.item;
-- needs PostgreSQL 17
WITH merged AS (MERGE INTO stock s USING counted c ON c.item = s.item WHEN MATCHED THEN DELETE RETURNING merge_action() AS did, s.shop)
SELECT did, shop, count(*) FROM merged GROUP BY 1, 2;
