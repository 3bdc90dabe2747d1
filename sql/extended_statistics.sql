-- Each kind of CREATE STATISTICS reaches our estimates. No table exceeds ANALYZE's sample, so they repeat.
\i sql/include/setup.sql
\i sql/include/judge.sql
SET optimizer.sampling = off;

-- A street determines its town, and a town its county.
CREATE TABLE homes AS
SELECT g AS id, g % 100 AS street, g % 50 AS town, g % 10 AS county, g % 7 AS rooms, NULL::int AS note
FROM generate_series(1, 14000) g;
CREATE TABLE shops AS SELECT street, town, rooms FROM homes WHERE id <= 700;
ANALYZE homes, shops;

-- Without any: an expression has no more values than its columns, and a column of nulls has one.
SELECT judge('SELECT FROM homes GROUP BY town, town + 1, town * 2'), judge('SELECT FROM homes GROUP BY town, note');

\set grouped 'SELECT FROM homes GROUP BY street, town'
\set computed 'SELECT FROM homes GROUP BY street + 1, town * 2'
\set through_join 'SELECT FROM (SELECT id, street + 1 AS s, town FROM homes OFFSET 0) h JOIN shops ON h.id = shops.rooms + h.id GROUP BY s * 2, h.town'
\set joined 'SELECT FROM homes h JOIN shops s USING (street, town) WHERE h.rooms = 1 AND s.rooms = 2'
\set looked_up 'SELECT FROM shops s, LATERAL (SELECT FROM homes WHERE street = s.street AND town = s.town OFFSET 0) h'
\set filtered 'SELECT FROM homes WHERE street = 3 AND town = 3'
SELECT judge(:'grouped'), judge(:'computed'), judge(:'joined'), judge(:'looked_up'), judge(:'filtered');

BEGIN;
CREATE STATISTICS of_homes (ndistinct) ON street, town FROM homes;
CREATE STATISTICS of_shops (ndistinct) ON street, town FROM shops;
ANALYZE homes, shops;
SELECT judge(:'grouped'), judge(:'computed'), judge(:'through_join'), judge(:'joined'), judge(:'looked_up');
-- They say nothing about other columns.
SELECT judge('SELECT FROM homes GROUP BY id % 2000, rooms');
ROLLBACK;

BEGIN;
CREATE STATISTICS of_homes (dependencies) ON street, town, county FROM homes;
ANALYZE homes;
SELECT judge(:'filtered'), judge(:'grouped'), judge('SELECT FROM homes GROUP BY town, county, rooms');
ROLLBACK;

-- Common values serve a filter that stays above its scan, too.
BEGIN;
CREATE STATISTICS of_homes (mcv) ON street, town FROM homes;
ANALYZE homes;
SELECT judge(:'filtered'), judge('SELECT FROM (SELECT * FROM homes OFFSET 0) h WHERE street = 3 AND town = 3');
ROLLBACK;

BEGIN;
CREATE STATISTICS of_homes ON (id % 6), (id % 4) FROM homes;
ANALYZE homes;
SELECT judge('SELECT FROM homes GROUP BY id % 6'), judge('SELECT FROM homes GROUP BY id % 6, id % 4'),
       judge('SELECT FROM homes WHERE id % 6 = 1 AND id % 4 = 1');
ROLLBACK;

-- A parent's statistics describe its partitions.
CREATE TABLE all_homes (LIKE homes) PARTITION BY RANGE (id);
CREATE TABLE old_homes PARTITION OF all_homes FOR VALUES FROM (0) TO (7000);
CREATE TABLE new_homes PARTITION OF all_homes DEFAULT;
INSERT INTO all_homes TABLE homes;
ANALYZE all_homes;
SELECT judge(replace(:'grouped', 'homes', 'all_homes')), judge(replace(:'filtered', 'homes', 'all_homes'));
CREATE STATISTICS of_all ON street, town FROM all_homes;
ANALYZE all_homes;
SELECT judge(replace(:'grouped', 'homes', 'all_homes')), judge(replace(:'filtered', 'homes', 'all_homes'));
