-- about: CASE and FILTER guard a view's fallible output across a window or DISTINCT ON, and a subquery that only a parameter can make fail.
-- setup
CREATE TABLE ships (id int PRIMARY KEY, port int, tons int);
CREATE TABLE calls (port int, fee int);
INSERT INTO ships SELECT g, g % 40, g % 5 FROM generate_series(1, 300) g;
INSERT INTO calls SELECT g % 50, g % 7 FROM generate_series(1, 1000) g;
ANALYZE ships, calls;
CREATE VIEW ratios AS SELECT id, port, tons, 100 / tons ratio FROM ships;
-- query
SELECT id, sum(ratio) FILTER (WHERE tons <> 0) OVER (PARTITION BY port) FROM ratios;
SELECT id, first_value(ratio) OVER (ORDER BY tons DESC, id) FROM ratios;
SELECT id, count(*) OVER (PARTITION BY tons), sum(CASE WHEN tons <> 0 THEN ratio END) OVER (ORDER BY id), rank() OVER (ORDER BY port) FROM ratios;
SELECT id, CASE WHEN tons <> 0 THEN ratio END, rank() OVER (ORDER BY port) FROM ratios;
SELECT id, CASE WHEN tons <> 0 THEN ratio END, rank() OVER (ORDER BY port) FROM ratios ORDER BY id LIMIT 9;
SELECT DISTINCT ON (port) port, CASE WHEN tons <> 0 THEN ratio END FROM ratios ORDER BY port, id;
SELECT id, unnest(CASE WHEN tons <> 0 THEN ARRAY[ratio, 1] END) FROM ratios;
SELECT id, generate_series(1, 2), CASE WHEN tons <> 0 THEN ratio END FROM ratios;
SELECT id, CASE WHEN tons <> 0 THEN ratio END, random() < 2 FROM ratios ORDER BY id;
SELECT sum((SELECT ratio FROM calls WHERE r.tons <> 0 LIMIT 1)) FROM ratios r;
SELECT id, CASE WHEN (SELECT min(fee) FROM calls) <> 0 THEN (SELECT count(*) FROM calls c WHERE c.port = s.port AND fee < 100 / (SELECT min(fee) FROM calls)) END FROM ships s;
SELECT sum(share) FILTER (WHERE tons < 0) FROM (SELECT tons, 100 / (SELECT min(fee) FROM calls) share FROM ships) s;
SELECT CASE WHEN (SELECT min(tons) FROM ships) <> 0 THEN (SELECT sum(fee) FROM calls WHERE port < 100 / (SELECT min(tons) FROM ships)) ELSE (SELECT count(*) FROM calls WHERE port > 3) END;
