\i sql/include/setup.sql
\i sql/include/views.sql
-- Some trips have no day, or one that the calendar lacks.
CREATE TABLE days (day int PRIMARY KEY, "week end" boolean);
CREATE TABLE zones (id int PRIMARY KEY, name text);
INSERT INTO days SELECT g, g % 7 > 4 FROM generate_series(0, 8) g;
INSERT INTO zones VALUES (10, 'north');
INSERT INTO trips VALUES (1, NULL, 5);
ANALYZE days, zones, trips;
\set star 'SELECT 1 FROM trips t JOIN ports p ON p.id = t.port_id JOIN days USING (day) JOIN zones z ON z.id = p.zone'
SELECT optimizer.create_lattice('ferry''s "star"', :'star');
\set name '''ferry''''s "star"'''
SELECT star FROM optimizer.lattices;

-- Bad input.
SELECT optimizer.create_lattice(:name, :'star');
SELECT optimizer.create_lattice(NULL, :'star');
SELECT optimizer.create_lattice('bad', NULL);
SELECT optimizer.create_lattice('bad', 'SELECT 1 FROM trips JOIN ships USING (port_id)');
SELECT optimizer.create_lattice('bad', 'SELECT 1 FROM trips, ports');
SELECT optimizer.create_lattice('bad', 'SELECT 1 FROM trips JOIN ports ON id = port_id WHERE zone = 10');
SELECT optimizer.create_lattice('bad', 'SELECT count(*) FROM trips');
SELECT optimizer.create_lattice('bad', 'DROP TABLE trips');
SELECT optimizer.build_tiles('bad', '1MB');
SELECT optimizer.build_tiles(:name, 'plenty');
SELECT optimizer.build_tiles(:name, '-1MB');
SELECT optimizer.build_tiles(:name, '1kB');
SELECT optimizer.build_tiles(:name, '1MB', ARRAY['SELECT count(*) FROM ships']);
SELECT (SELECT count(*) FROM optimizer.lattices), (SELECT count(*) FROM optimizer.views);

-- Without queries, a tile has counts and sums. It answers any part of the star, joined inner or left.
SELECT optimizer.build_tiles(:name, '60kB');
\set by_zone 'SELECT z.name, avg(riders) FROM trips JOIN ports p ON p.id = port_id LEFT JOIN zones z ON z.id = zone GROUP BY 1 ORDER BY 1'
\set by_kind 'SELECT "week end", count(*) FROM days JOIN trips USING (day) GROUP BY 1 ORDER BY 1'
SELECT source(:'total'), source(:'by_zone'), source(:'by_kind');
:total;
:by_zone;
:by_kind;
SET optimizer.enabled = off;
:total;
:by_zone;
:by_kind;
SET optimizer.enabled = on;

-- With queries, it has their measures and expressions. Building again replaces the tiles.
\set fine 'SELECT day, port_id, max(riders * 2) FROM trips GROUP BY 1, 2'
\set coarse 'SELECT day / 5, max(riders * 2) FROM trips GROUP BY 1 ORDER BY 1'
INSERT INTO trips SELECT 1 + g % 3, g % 100, g % 97 FROM generate_series(1, 20000) g;
SELECT tile, columns, rows FROM optimizer.suggest_tiles(:name, '2MB', ARRAY[:'fine', :'coarse']);
SELECT optimizer.build_tiles(:name, '2MB', ARRAY[:'fine', :'coarse']);
SELECT source(:'coarse');

-- Refreshing reads the fact table once, for the finest tile.
INSERT INTO trips VALUES (1, 1, 5000);
SELECT source(:'coarse');
BEGIN;
SELECT pg_stat_get_xact_tuples_returned('trips'::regclass) AS before \gset
SELECT optimizer.refresh_tiles(:name);
SELECT (pg_stat_get_xact_tuples_returned('trips'::regclass) - :before) / (SELECT count(*) FROM trips);
COMMIT;
SELECT source(:'coarse');
:coarse LIMIT 2;

-- Only its owner may change a lattice, and anybody may have one.
CREATE ROLE regress_analyst;
GRANT CREATE ON SCHEMA test TO regress_analyst;
SET ROLE regress_analyst;
SELECT optimizer.drop_lattice(:name);
SELECT optimizer.create_lattice('own', 'SELECT 1 FROM days d, trips t WHERE d.day = t.day');
SELECT optimizer.build_tiles('own', '60kB');
RESET ROLE;
GRANT SELECT, TRIGGER ON trips, days TO regress_analyst;
SET ROLE regress_analyst;
SELECT optimizer.build_tiles('own', '60kB');
SELECT optimizer.drop_lattice('own');
RESET ROLE;
DROP OWNED BY regress_analyst;
DROP ROLE regress_analyst;

-- Tiles go with their lattice, or with the extension.
BEGIN;
SELECT optimizer.drop_lattice(:name);
SELECT (SELECT count(*) FROM pg_matviews), (SELECT count(*) FROM optimizer.tiles), (TABLE tracked);
ROLLBACK;
DROP EXTENSION optimizer;
SELECT (SELECT count(*) FROM pg_matviews), (TABLE tracked);
