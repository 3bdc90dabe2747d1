-- about: A DELETE of the keys that a limited subquery picks from its own table does not scan the table to find them again.
-- setup
CREATE TABLE receipts (id bigint NOT NULL, expires_at timestamp NOT NULL, till int NOT NULL);
INSERT INTO receipts
SELECT g::bigint * 7919 % 1500007, timestamp '2025-01-01' + g * interval '1 second', g % 40 FROM generate_series(1, 1500000) g;
ALTER TABLE receipts ADD PRIMARY KEY (id);
CREATE INDEX ON receipts (expires_at);
ANALYZE receipts;
-- query
DELETE FROM receipts
WHERE id IN (SELECT id FROM receipts WHERE expires_at < timestamp '2025-01-10' ORDER BY expires_at LIMIT 10000)
RETURNING id;
-- reference
DELETE FROM receipts
WHERE ctid = ANY (ARRAY(SELECT ctid FROM receipts WHERE expires_at < timestamp '2025-01-10' ORDER BY expires_at LIMIT 10000))
RETURNING id;
