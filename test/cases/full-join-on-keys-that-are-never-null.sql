-- about: A full join's key that is not null on an absent side does not merge like a column of USING.
-- setup
CREATE TABLE l AS SELECT x FROM generate_series(0, 1) x;
CREATE TABLE r AS SELECT y FROM generate_series(1, 3) y;
-- query
SELECT * FROM l FULL JOIN r ON coalesce(l.x, 0) = r.y WHERE coalesce(coalesce(l.x, 0), r.y) < 1;
SELECT * FROM l FULL JOIN r ON coalesce(l.x, 0) = r.y WHERE coalesce(coalesce(l.x, 0), r.y) IN (0, 9);
SELECT * FROM l FULL JOIN r ON l.x = coalesce(r.y, 0) WHERE coalesce(coalesce(r.y, 0), l.x) < 1;
