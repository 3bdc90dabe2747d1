-- about: Aggregates that are merged into one pass keep their common join condition and their own ORDER BY.
-- setup
CREATE TABLE berths (id int NOT NULL, quay int NOT NULL, depth int, name text);
INSERT INTO berths SELECT g, g % 7, nullif(g % 5, 0), 'berth ' || g FROM generate_series(1, 300) g;
ANALYZE berths;
SET optimizer.force_rules = 'MergeAggregates,MergeCorrelatedAggregates';
-- query
SELECT (SELECT count(b.depth) FROM berths a JOIN berths b ON coalesce(b.id, 1) = a.id WHERE (a.quay, a.quay) = (5, 1)),
       (SELECT count(*) FROM berths a JOIN berths b ON coalesce(b.id, 1) = a.id WHERE b.depth = b.quay);
SELECT (SELECT string_agg(b.name, ',' ORDER BY b.id) FROM berths b WHERE b.quay = a.id AND b.depth IS NULL),
       (SELECT count(b.name) FROM berths b WHERE b.quay = a.id)
FROM berths a WHERE a.id < 9;
