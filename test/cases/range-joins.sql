-- about: A range join must find the pairs that a nested loop does, whatever the ends are, and raise no other error.
-- setup
CREATE TABLE span (id int, k int, lo int, hi int, pad text);
INSERT INTO span SELECT g, nullif(g % 7, 6), nullif(g * 37 % 500, 74), nullif(g * 37 % 500 + g % 11 - 2, 100) + CASE WHEN g % 150 = 0 THEN 300 ELSE 0 END, repeat('x', 300) FROM generate_series(1, 600) g;
CREATE TABLE spot (id int, k bigint, x bigint, pad text);
INSERT INTO spot SELECT g, nullif(g % 8, 7), nullif(g * 53 % 620, 53) - 20, repeat('y', 300) FROM generate_series(1, 500) g;
CREATE TABLE edge (id int, f float8, r float4, n numeric, d date, h timestamp, z timestamptz, a inet, s text);
INSERT INTO edge VALUES
  (1, 'NaN', 'NaN', 'NaN', 'infinity', 'infinity', 'infinity', '::1', ''),
  (2, 'Infinity', 'Infinity', 'Infinity', '5874897-12-31', '294276-12-31 23:59', '294276-12-31 23:59Z', '10.0.0.0/8', 'a'),
  (3, '-Infinity', '-Infinity', '-Infinity', '-infinity', '-infinity', '-infinity', '10.0.0.5/8', 'B'),
  (4, '-0', 0, 0.00, '2020-03-08', '2020-03-08 02:30', '2020-03-08 07:15Z', '10.1.0.0/16', 'b'),
  (5, 0, '-0', 0, '2020-03-09', '2020-03-08 03:00', '2020-03-08 07:00Z', '10.1.2.3', 'ab'),
  (6, 0.1, 0.1, 0.1, '2020-11-01', '2020-11-01 01:30', '2020-11-01 05:45Z', '10.255.255.255', 'é'),
  (7, -1.5, -1.5, -1.5, '4714-11-24 BC', '4714-11-24 BC', '4714-11-24 00:00Z BC', '0.0.0.0/0', 'Z'),
  (8, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
CREATE TYPE words AS RANGE (subtype = text, collation = "C");
CREATE TYPE size AS ENUM ('small', 'medium', 'large');
CREATE DOMAIN stretch AS int4range;
CREATE FUNCTION checked(int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN 1000 / $1; END';
ANALYZE;
SET optimizer.force_rules = 'ImplementRangeJoin';
SET timezone = 'America/New_York';
-- query
SELECT p.id, s.id FROM spot p JOIN span s ON p.x BETWEEN s.lo AND s.hi;
SELECT p.id, s.id FROM spot p LEFT JOIN span s ON p.x > s.lo AND s.hi > p.x AND s.id <> p.id;
SELECT p.id, s.id FROM spot p RIGHT JOIN span s ON p.k = s.k AND s.lo <= p.x AND (s.hi IS NULL OR p.x < s.hi);
SELECT p.id, s.id FROM spot p FULL JOIN span s ON p.k = s.k AND p.x BETWEEN s.lo AND coalesce(s.hi, p.x);
SELECT p.id, s.id FROM spot p JOIN span s ON (s.lo IS NULL OR s.lo <= p.x) AND (s.hi IS NULL OR p.x < s.hi);
SELECT p.id, s.id FROM spot p JOIN span s ON p.x BETWEEN SYMMETRIC s.lo AND s.hi;
SELECT count(*) FROM span a JOIN span b ON a.lo < b.hi AND b.lo < a.hi;
SELECT p.id FROM spot p WHERE EXISTS (SELECT FROM span s WHERE p.x BETWEEN s.lo AND s.hi AND s.id % 3 = p.id % 3);
SELECT s.id FROM span s WHERE NOT EXISTS (SELECT FROM spot p WHERE p.x BETWEEN s.lo AND s.hi AND p.k = s.k);
SELECT p.id, s.id FROM spot p JOIN span s ON abs(p.x - s.lo) < 3;
SELECT p.id, s.id FROM spot p JOIN span s ON s.lo - p.x BETWEEN -2 AND 1;
SELECT p.id, s.id FROM (SELECT * FROM spot WHERE id < 0) p RIGHT JOIN span s ON p.x BETWEEN s.lo AND s.hi / 0;

-- Values at the edges of their types, and comparisons across types.
CREATE VIEW pair AS SELECT a.id * 10 + b.id AS id, a.f AS f1, b.r AS f2, a.n AS n1, b.n AS n2, a.d AS d1, b.d AS d2, a.h AS h1, b.h AS h2, a.z AS z1, b.z AS z2, a.s AS s1, b.s AS s2, a.a AS a1, b.a AS a2 FROM edge a, edge b OFFSET 0;
SELECT e.id, p.id FROM edge e JOIN pair p ON e.r >= p.f1 AND e.r < p.f2;
SELECT e.id, p.id FROM edge e JOIN pair p ON e.n > p.n1 AND e.n <= p.n2;
SELECT e.id, p.id FROM edge e JOIN pair p ON e.z BETWEEN p.h1 AND p.d2;
SELECT e.id, p.id FROM edge e LEFT JOIN pair p ON e.h >= p.d1 AND e.h < p.z2;
SELECT e.id, p.id FROM edge e RIGHT JOIN pair p ON e.d > p.z1 AND e.d <= p.h2;
SELECT e.id, p.id FROM edge e JOIN pair p ON e.s BETWEEN p.s1 AND p.s2;
SELECT e.id, p.id FROM edge e JOIN pair p ON e.s COLLATE "C" BETWEEN p.s1 AND p.s2;
SELECT e.id, p.id FROM edge e JOIN pair p ON e.a BETWEEN p.a1 AND p.a2;
SELECT a.id, b.id FROM edge a JOIN edge b ON a.a <<= b.a;
SELECT a.id, b.id FROM edge a JOIN edge b ON a.a >> b.a;
SELECT a.id, b.id FROM pair a JOIN pair b ON (a.z1, a.z2) OVERLAPS (b.z1, b.z2);
SELECT a.id, b.id FROM edge a JOIN edge b ON abs(a.f - b.f) <= 0.1;
SELECT a.id, b.id FROM edge a JOIN edge b ON abs(a.r - b.r) <= 1.6;
SELECT a.id, b.id FROM edge a JOIN edge b ON a.n - b.n >= 0 AND a.n <= b.n + 1;
SELECT a, b FROM unnest(enum_range(NULL::size)) a JOIN unnest(enum_range(NULL::size)) b ON a >= b AND a <= greatest(b, 'medium');

-- Range types, with empty and endless ranges.
CREATE VIEW held AS SELECT id, CASE WHEN lo > hi THEN 'empty' WHEN id % 97 <> 0 THEN int4range(lo, hi, '(]') END::stretch AS r FROM span WHERE id < 200 OFFSET 0;
SELECT p.id, h.id FROM spot p JOIN held h ON h.r @> p.x::int;
SELECT a.id, b.id FROM held a LEFT JOIN held b ON a.r::int4range && b.r::int4range;
SELECT a.id, b.id FROM held a JOIN held b ON a.r::int4range <@ b.r::int4range;
SELECT e.id, p.id FROM edge e JOIN pair p ON p.s1 <= p.s2 COLLATE "C" AND e.s <@ words(p.s1, p.s2);

-- An end that fails for rows on which the condition never evaluates it, and one that does reach the error.
SELECT p.id, s.id FROM spot p JOIN span s ON p.x >= s.lo + 1000 * s.k AND p.x < s.lo + s.k * 2000000000 + 5;
SELECT p.id, s.id FROM span s LEFT JOIN spot p ON s.k <> 0 AND p.x >= s.lo AND p.x < s.lo + 6 / s.k;
SELECT p.id, s.id FROM span s LEFT JOIN spot p ON s.k <> 0 AND p.x >= s.lo AND p.x < checked(s.k);
SELECT p.id, s.id FROM span s LEFT JOIN spot p ON s.lo <= s.hi AND int8range(s.lo, s.hi) @> p.x;
SELECT p.id, s.id FROM span s JOIN spot p ON int8range(s.lo, s.hi) @> p.x;
SELECT p.id, s.id FROM span s JOIN spot p ON p.x >= s.lo AND p.x < s.lo + 6 / s.k;
SELECT count(*) FROM spot p JOIN (SELECT *, CASE WHEN k IS NULL THEN interval '1 month' ELSE '1 hour' END AS stride, timestamp '2024-01-01' + lo * interval '1 min' AS t FROM span OFFSET 0) s ON p.k = s.k AND timestamp '2024-01-01' + p.x * interval '1 min' BETWEEN date_bin(s.stride, s.t, '2024-01-01') AND s.t;

-- Rescans: with the same rows, with other build rows, and with other ends for the same rows.
SELECT g, (SELECT count(*) * g FROM span s LEFT JOIN spot p ON p.x BETWEEN s.lo AND s.hi AND p.id % 4 = g OFFSET 0) FROM generate_series(0, 4) g;
SELECT g, (SELECT count(*) FROM span s JOIN spot p ON p.x BETWEEN s.lo AND s.hi AND s.k = g OFFSET 0) FROM generate_series(0, 4) g;
SELECT g, (SELECT count(*) FROM span s JOIN spot p ON p.x - g >= s.lo AND p.x <= s.hi + g OFFSET 0) FROM generate_series(0, 4) g;
SELECT g, (SELECT count(*) FROM span s WHERE s.id < 50 AND EXISTS (SELECT FROM spot p WHERE p.x BETWEEN s.lo AND s.hi AND p.id % 4 = g) OFFSET 0) FROM generate_series(0, 4) g;

-- Neither input fits in memory.
SET work_mem = '64kB';
SET hash_mem_multiplier = 1;
SELECT p.id, s.id, p.pad < s.pad FROM spot p JOIN span s ON p.x BETWEEN s.lo AND s.hi;
SELECT p.id, s.id, p.pad < s.pad FROM spot p LEFT JOIN span s ON p.x::numeric >= s.lo AND (s.hi IS NULL OR p.x < s.hi);
SELECT p.id, s.id, p.pad < s.pad FROM spot p RIGHT JOIN span s ON p.x::text BETWEEN s.lo::text AND s.hi::text AND p.k = s.k;
SELECT p.id, s.id, p.pad < s.pad FROM spot p FULL JOIN span s ON p.k = s.k AND p.x BETWEEN s.lo AND s.hi;
SELECT p.id FROM spot p WHERE EXISTS (SELECT FROM span s WHERE p.x BETWEEN s.lo AND s.hi AND p.pad > s.pad);
SELECT s.id FROM span s WHERE NOT EXISTS (SELECT FROM spot p WHERE p.x BETWEEN s.lo AND s.hi AND p.pad > s.pad);
SELECT g, (SELECT count(*) FROM span s JOIN spot p ON p.x BETWEEN s.lo AND s.hi AND p.pad > s.pad || g OFFSET 0) FROM generate_series(0, 2) g;
