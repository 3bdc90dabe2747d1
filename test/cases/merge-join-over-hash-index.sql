-- about: Rows with a constant key are in order, but a hash index cannot go back to a mark in them.
-- setup
CREATE TABLE berths (zone int, depth int);
INSERT INTO berths SELECT g % 50, g FROM generate_series(1, 200) g;
CREATE INDEX ON berths USING hash (zone);
ANALYZE berths;
SET enable_hashjoin = off;
SET enable_nestloop = off;
SET enable_seqscan = off;
SET enable_bitmapscan = off;
-- query
SELECT a.depth, b.depth FROM berths a JOIN berths b ON b.zone = a.zone WHERE a.zone = 7;
