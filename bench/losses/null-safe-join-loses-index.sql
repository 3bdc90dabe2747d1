-- about: A null-safe equality that is written with OR searches the index of a table below another join.
-- setup
CREATE TABLE big (id int PRIMARY KEY, k int, code int);
INSERT INTO big SELECT i, i % 30000, nullif(i, 1000) FROM generate_series(1, 300000) i;
CREATE INDEX ON big (code);
CREATE TABLE cust (id int PRIMARY KEY);
INSERT INTO cust SELECT generate_series(0, 29999);
CREATE TABLE small (id int, x int);
INSERT INTO small SELECT i, i * 13 FROM generate_series(1, 50) i;
VACUUM ANALYZE;
-- query
SELECT count(*) FROM big b JOIN cust c ON c.id = b.k JOIN small s ON b.code = s.x OR (b.code IS NULL AND s.x IS NULL);
