-- about: An UPDATE with two EXISTS under OR searches an index for each.
-- setup
CREATE TABLE wallets (id int PRIMARY KEY, holder int NOT NULL);
CREATE TABLE transfers (id int NOT NULL, payer int NOT NULL, payee int NOT NULL, cents int NOT NULL, on_hold boolean NOT NULL);
INSERT INTO wallets SELECT g, g % 8000 FROM generate_series(1, 80000) g;
INSERT INTO transfers SELECT g, 1 + g % 80000, 1 + (g::bigint * 104729) % 80000, g % 5000, false FROM generate_series(1, 900000) g;
CREATE INDEX ON wallets (holder);
CREATE INDEX ON transfers (payer);
CREATE INDEX ON transfers (payee);
ANALYZE wallets, transfers;
-- query
UPDATE transfers t SET on_hold = true
WHERE EXISTS (SELECT FROM wallets w WHERE w.holder = 314 AND w.id = t.payer)
   OR EXISTS (SELECT FROM wallets w WHERE w.holder = 314 AND w.id = t.payee)
RETURNING t.id, t.cents;
-- reference
UPDATE transfers t SET on_hold = true
WHERE t.payer = ANY (ARRAY(SELECT id FROM wallets WHERE holder = 314))
   OR t.payee = ANY (ARRAY(SELECT id FROM wallets WHERE holder = 314))
RETURNING t.id, t.cents;
