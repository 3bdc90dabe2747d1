-- about: Every index method, and partial and expression indexes, return the rows of a plain scan, also as the inner side of a loop.
-- setup
CREATE TABLE buoys (id int, code int, at point, tags int[], name text, depth int, lit boolean);
INSERT INTO buoys SELECT g, nullif(g % 90, 0), point(g, g * g % 101), ARRAY[g % 7, g % 13], 'Buoy ' || g % 200, g / 10, nullif(g % 3, 0) = 1
FROM generate_series(1, 1500) g;
CREATE INDEX ON buoys USING hash (code);
CREATE INDEX ON buoys USING gist (at);
CREATE INDEX ON buoys USING gin (tags);
CREATE INDEX ON buoys USING spgist (name);
CREATE INDEX ON buoys USING brin (depth);
CREATE INDEX ON buoys (lower(name));
CREATE INDEX ON buoys (id DESC) INCLUDE (code) WHERE lit;
CREATE TABLE wanted (k int);
INSERT INTO wanted VALUES (1), (1), (12), (NULL), (9999);
VACUUM ANALYZE buoys, wanted;
SET enable_seqscan = off;
-- query
SELECT k, id FROM wanted LEFT JOIN buoys ON code = k;
SELECT k, id FROM wanted JOIN buoys ON at <@ box(point(k, 0), point(k + 20, 50));
SELECT k, id FROM wanted JOIN buoys ON tags @> ARRAY[k, 3];
SELECT k, id FROM wanted JOIN buoys ON name = 'Buoy ' || k;
SELECT k, id FROM wanted JOIN buoys ON depth = k;
SELECT k, id FROM wanted JOIN buoys ON lower(name) = 'buoy ' || k;
SELECT k, id, code FROM wanted JOIN buoys ON id = k AND lit;
SELECT k, id FROM wanted JOIN buoys ON id = k;
SELECT k, id FROM wanted JOIN buoys ON code = k OR depth = k;
SELECT id FROM buoys ORDER BY at <-> point(40.3, 17.1) LIMIT 5;
SELECT k, l.* FROM wanted, LATERAL (SELECT id FROM buoys ORDER BY at <-> point(k + 0.3, 7.1) LIMIT 2) l WHERE k IS NOT NULL;
SELECT lower(name) FROM buoys ORDER BY 1 DESC LIMIT 12;
SELECT max(id), min(lower(name)) FROM buoys WHERE lit;
SELECT id, code FROM buoys WHERE lit AND id IN (1, 2, 4, 7, NULL) ORDER BY id;
