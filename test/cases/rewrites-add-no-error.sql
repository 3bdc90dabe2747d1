-- about: A rewrite neither sorts what cannot be sorted, nor computes what may overflow or what the query guards.
-- setup
CREATE TABLE t AS SELECT i % 5 AS k, '{}'::json AS j, 'a'::text COLLATE "C" AS c, 'b'::text COLLATE "POSIX" AS p
FROM generate_series(1, 2000) i;
CREATE TABLE s AS SELECT i % 5 AS k, i AS x FROM generate_series(1, 50) i;
CREATE TABLE pings AS SELECT timestamp '2020-01-01' + i * interval '1 hour' AS ts FROM generate_series(1, 20000) i;
CREATE INDEX ON pings (ts);
CREATE TABLE big AS SELECT i AS id, i % 5 AS k, i % 100 AS x, 'pad' || i AS pad FROM generate_series(1, 50000) i;
CREATE TABLE cfg AS SELECT 0 AS d;
CREATE TYPE price_range AS RANGE (subtype = money);
CREATE TABLE offers AS SELECT i % 5 AS k, price_range((i % 3)::money, 9::money) AS prices FROM generate_series(1, 2000) i;
VACUUM ANALYZE;
-- query
SELECT count(*) FROM (SELECT ARRAY[ROW(k, j)] AS z, k FROM t OFFSET 0) t
WHERE (SELECT sum(x) FROM s WHERE s.k < t.k AND t.z IS NOT NULL) > 3;
SELECT count(*) FROM (SELECT c || p AS z, k FROM t OFFSET 0) t WHERE (SELECT sum(x) FROM s WHERE s.k < t.k AND t.z IS NOT NULL) > 3;
SELECT count(*) FROM offers o WHERE (SELECT sum(x) FROM s WHERE s.k < o.k AND o.prices IS NOT NULL) > 3;
SELECT count(*) FROM pings WHERE date(ts) < to_date('294276-12-31', 'YYYY-MM-DD');
SELECT count(*) FROM pings WHERE date(ts) < current_date + 300000 * 365;
SELECT count(*) FROM pings WHERE date_trunc('year', ts) <= to_date('294276-06-01', 'YYYY-MM-DD')::timestamp;
SELECT k, x, sum(CASE WHEN id < 0 THEN (SELECT 1 / d FROM cfg) ELSE 1 END) FROM big GROUP BY ROLLUP (k, x);
SELECT count(DISTINCT x), sum((SELECT 1 / d FROM cfg)) FILTER (WHERE id < 0) FROM big;
SELECT count(DISTINCT x) FROM big WHERE CASE WHEN id < 0 THEN x > (SELECT 1 / d FROM cfg) ELSE true END;
SELECT k, max(coalesce(x, (SELECT x FROM s))) FROM big GROUP BY ROLLUP (k);
SELECT count(DISTINCT k), sum((SELECT 1 / d FROM cfg)) FROM big WHERE x < 0;
