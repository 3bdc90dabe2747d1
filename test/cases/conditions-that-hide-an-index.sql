-- about: Ranges, ORs and containments that are derived for an index lose no row, and raise no error of their own.
-- setup
CREATE TYPE tone AS ENUM ('low', 'high');
CREATE DOMAIN moment AS timestamptz;
CREATE TABLE marks (id int PRIMARY KEY, n bigint, amount numeric, z moment, h timestamp, tones tone[], keys uuid[], sizes smallint[]);
INSERT INTO marks
SELECT g, nullif(g - 300, 7), (g - 300) / 4.0, t AT TIME ZONE 'UTC', CASE WHEN g % 9 > 0 THEN t END,
       CASE WHEN g % 50 = 0 THEN '{high,NULL}'::tone[] WHEN g % 7 > 0 THEN '{}' END, ARRAY[md5(g::text)::uuid], ARRAY[[g % 100], [-1]]
FROM generate_series(1, 600) g, LATERAL (SELECT CASE g % 2 WHEN 0 THEN timestamp '2020-03-07' ELSE '2020-10-31' END + g * interval '5 minutes') x(t);
INSERT INTO marks VALUES (601, 9223372036854775807, 'NaN', 'infinity', 'infinity'), (602, -9223372036854775807, '-infinity', '-infinity', '-infinity');
CREATE INDEX ON marks (n);
CREATE INDEX ON marks (amount);
CREATE INDEX ON marks (z);
CREATE INDEX ON marks (h);
CREATE INDEX ON marks USING gin (tones);
CREATE INDEX ON marks USING gin (keys);
CREATE INDEX ON marks USING gin (sizes);
CREATE TABLE sought (day date, number bigint, amount numeric);
INSERT INTO sought VALUES ('2020-03-08', 0, 0), ('2020-11-01', -1, -2.5), ('infinity', 9223372036854775807, 'NaN'),
  ('-infinity', -9223372036854775807, '-infinity'), ('5874897-12-31', 70000, 1e40), ('4713-01-01 BC', 2, 3), (NULL, NULL, NULL);
ANALYZE;
SET timezone = 'America/New_York';
SET enable_seqscan = off;
SET optimizer.force_rules = 'SearchThroughFunction, SearchThroughCoalesce, SearchArrayColumn';
SET plan_cache_mode = force_generic_plan;
PREPARE in_month (text, date) AS SELECT count(*) FROM marks WHERE date_trunc('month', z AT TIME ZONE $1)::date = $2;
PREPARE guarded (int) AS SELECT count(*) FROM marks WHERE CASE WHEN $1 = 0 THEN n ELSE 100 / $1 END = 5;
PREPARE sized (bigint) AS SELECT count(*) FROM marks WHERE $1 = ANY (sizes);
-- query
SELECT day, (SELECT count(*) FROM marks WHERE z::date = day), (SELECT count(*) FROM marks WHERE h::date <= day),
       (SELECT count(*) FROM marks WHERE date_trunc('week', z) > day) FROM sought;
SELECT number, (SELECT count(*) FROM marks WHERE n / 100 = number), (SELECT count(*) FROM marks WHERE n / 1 >= number),
       (SELECT count(*) FROM marks WHERE extract(year FROM z) < number) FROM sought;
SELECT s.amount, (SELECT count(*) FROM marks m WHERE floor(m.amount) = s.amount), (SELECT count(*) FROM marks m WHERE round(m.amount * 2) <= s.amount),
       (SELECT count(*) FROM marks WHERE extract(epoch FROM h) > s.amount) FROM sought s;
SELECT id FROM marks WHERE z AT TIME ZONE 'America/New_York' BETWEEN '2020-11-01 01:20' AND '2020-11-01 01:40';
SELECT id FROM marks WHERE (h AT TIME ZONE 'America/New_York') BETWEEN '2020-03-08 07:10Z' AND '2020-03-08 07:30Z';
SELECT id FROM marks WHERE z + interval '1 day' BETWEEN '2020-11-01 23:00' AND '2020-11-02 01:30';
SELECT id FROM marks WHERE h + interval '1 month' BETWEEN '2020-11-30 10:00' AND '2020-11-30 11:00';
SELECT id FROM marks WHERE coalesce(h, '2000-01-01') BETWEEN timestamptz '2020-03-08 07:10Z' AND timestamptz '2020-03-08 07:30Z';
SELECT id FROM marks WHERE coalesce(h, now()) > timestamptz '2020-11-01 20:00Z' AND id < 99;
SELECT id FROM marks WHERE id < 600 AND CASE WHEN n = 0 THEN id ELSE 100 / n END = 300;
SELECT id FROM marks WHERE id < 600 AND 100 / coalesce(nullif(id, -1), 0) = 50;
SELECT id FROM marks WHERE (coalesce(n, nullif(n, 1)) = ANY ('{}')) = false AND id < 310;
SELECT id FROM marks WHERE least(n, 5) = 5 AND greatest(n, id - 299) < 12 AND id < 600;
SELECT id FROM marks WHERE 'high' = ANY (tones) OR md5('7')::uuid = ANY (keys);
SELECT count(*) FROM marks WHERE NOT 'low' = ANY (tones);
SELECT number, count(id) FROM sought LEFT JOIN marks ON number = ANY (sizes) GROUP BY 1;
EXECUTE in_month ('Pacific/Apia', '2020-11-01');
EXECUTE in_month ('UTC', 'infinity');
EXECUTE in_month (NULL, '2020-11-01');
EXECUTE guarded (0);
EXECUTE sized (5);
EXECUTE sized (4294967301);
EXECUTE sized (NULL);
-- Under a policy, the division must not see the row that it would fail on.
ALTER TABLE marks ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON marks USING (id < 600 AND id <> 300);
GRANT SET ON PARAMETER optimizer.chaos_seed TO PUBLIC;
SET ROLE pg_read_all_data;
SELECT id FROM marks WHERE coalesce(100 / n, id) = 7 OR h::date = '2020-03-08' OR 'high' = ANY (tones);
SELECT day, count(id) FROM sought LEFT JOIN marks ON z::date = day GROUP BY 1;
RESET ROLE;
-- Containment would compare by the column's collation.
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE notes AS SELECT ARRAY['a'] AS words;
CREATE INDEX ON notes USING gin (words);
SELECT count(*) FROM notes WHERE 'A' COLLATE any_case = ANY (words);
