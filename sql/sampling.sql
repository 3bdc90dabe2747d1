-- What planning reads of a table is in proportion to the statement.
\i sql/include/setup.sql
\i sql/include/judge.sql

-- The pages of a table, or of its TOAST table, that planning the query asks for.
CREATE FUNCTION pages_read(query text, relation regclass) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  before bigint := pg_stat_get_xact_blocks_fetched(relation);
BEGIN
  PERFORM plan_text(query);
  RETURN pg_stat_get_xact_blocks_fetched(relation) - before;
END $$;

CREATE TABLE letters (id int PRIMARY KEY, town int, county int, sent int, body text);
ALTER TABLE letters ALTER body SET STORAGE EXTERNAL;
INSERT INTO letters SELECT g, g % 10, g % 10, g, CASE WHEN g % 4 = 0 AND g < 2000 THEN repeat('long', 1000) ELSE 'short' END
FROM generate_series(1, 30000) g;
CREATE INDEX ON letters (sent);
CREATE TABLE books (id int PRIMARY KEY, shelf int, body text);
ALTER TABLE books ALTER body SET STORAGE EXTERNAL;
INSERT INTO books SELECT g, g % 2, repeat('long', 1000) FROM generate_series(1, 300) g;
CREATE TABLE loans AS SELECT 1 + g % 20 AS book FROM generate_series(1, 30000) g;
ANALYZE letters, books, loans;
CREATE FUNCTION toast(relation regclass) RETURNS regclass LANGUAGE sql
AS $$ SELECT reltoastrelid::regclass FROM pg_class WHERE oid = relation $$;

-- A page that walks an index draws no sample. The same rows do if all are wanted, or have to be sorted.
\set wanted 'SELECT * FROM letters WHERE town = 3 AND county = 3'
SELECT pages_read(:'wanted' || ' ORDER BY sent LIMIT 5', 'letters'), pages_read(:'wanted' || ' LIMIT 5', 'letters');
SELECT pages_read(:'wanted', 'letters') > 100, pages_read(:'wanted' || ' ORDER BY body LIMIT 5', 'letters') > 100;
SELECT pages_read(:'wanted' || ' ORDER BY sent LIMIT 5 OFFSET 2000', 'letters') > 100;

-- Neither a sample nor a look-up fetches a large value. A few of them leave the sample usable.
\set few_large :wanted ' AND lower(body) LIKE ''%o%'''
SELECT pages_read(:'few_large', toast('letters')), judge(:'few_large');
\set all_large 'SELECT FROM books b JOIN loans l ON l.book = b.id WHERE lower(b.body) LIKE ''%x%'' AND shelf = 1'
SELECT pages_read(:'all_large', toast('books')), pages_read(:'all_large', 'books') > 0;

-- A filter that would take too long on 512 rows is not tested.
SELECT pages_read(:'wanted' ||
                  (SELECT string_agg(format(' AND upper(body) NOT LIKE ''%%%s%%''', g), '') FROM generate_series(1, 12) g) ||
                  ' AND id < 9000', 'letters') > 100;

-- A partitioned table is sampled through the partitions that remain, whatever the order of their columns.
CREATE TABLE parcels (day int, depot int, van int) PARTITION BY RANGE (day);
CREATE TABLE parcels_1 PARTITION OF parcels FOR VALUES FROM (0) TO (10);
CREATE TABLE parcels_2 (van int, day int, depot int);
ALTER TABLE parcels ATTACH PARTITION parcels_2 FOR VALUES FROM (10) TO (20);
INSERT INTO parcels SELECT g / 1500, g % 20, g / 20 % 50 FROM generate_series(0, 29999) g;
CREATE INDEX ON parcels (depot);
CREATE INDEX ON parcels (van);
ANALYZE parcels;
\set by_van 'SELECT FROM parcels WHERE depot = 3 AND van = 4'
SET cpu_tuple_cost = 100;
SELECT judge(:'by_van'), judge(:'by_van' || ' AND day >= 10'), pages_read(:'by_van' || ' AND day >= 10', 'parcels_1');
SET optimizer.sampling = off;
SELECT judge(:'by_van');
