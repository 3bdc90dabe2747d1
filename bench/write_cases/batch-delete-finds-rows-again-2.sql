-- about: An UPDATE that joins a limited batch of its own table, by a key of two columns, does not scan the table to find it again.
-- setup
CREATE TABLE parcels (depot int NOT NULL, barcode bigint NOT NULL, scanned_at timestamp NOT NULL, archived boolean NOT NULL);
INSERT INTO parcels
SELECT g % 60, g::bigint * 104729 % 1200007, timestamp '2024-06-01' + g * interval '2 seconds', false FROM generate_series(1, 1200000) g;
ALTER TABLE parcels ADD PRIMARY KEY (barcode, depot);
CREATE INDEX ON parcels (scanned_at);
ANALYZE parcels;
-- query
UPDATE parcels p SET archived = true
FROM (SELECT depot, barcode FROM parcels WHERE NOT archived ORDER BY scanned_at FETCH FIRST 12000 ROWS ONLY) oldest
WHERE (p.barcode, p.depot) = (oldest.barcode, oldest.depot)
RETURNING p.depot, p.barcode;
-- reference
UPDATE parcels p SET archived = true
WHERE ctid = ANY (ARRAY(SELECT ctid FROM parcels WHERE NOT archived ORDER BY scanned_at LIMIT 12000))
RETURNING p.depot, p.barcode;
