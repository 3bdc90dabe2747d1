-- A snowflake. `shop` and `region` hang on foreign keys that are never null. Some sales have no `promo`, or one that does
-- not exist. `visit` has no key, so a join with it repeats rows. `fee` holds values that are equal, yet print differently.
CREATE TABLE region (id int PRIMARY KEY, zone int);
CREATE TABLE shop (id int PRIMARY KEY, region_id int NOT NULL REFERENCES region, kind text, size int NOT NULL);
CREATE TABLE promo (id bigint PRIMARY KEY, channel int, rebate numeric(4, 2));
CREATE TABLE visit (grade int, minutes int);
CREATE TABLE sale (id int PRIMARY KEY, shop_id int NOT NULL REFERENCES shop, promo_id int, day int, grade int,
                   label varchar(5), fee numeric, units int, price numeric(8, 2) NOT NULL, weight float8,
                   at timestamptz, local timestamp);
INSERT INTO region SELECT g, nullif(g % 3, 0) FROM generate_series(1, 5) g;
INSERT INTO shop SELECT g, 1 + g % 4, nullif(chr(97 + g % 4), 'd'), g % 5 FROM generate_series(1, 12) g;
INSERT INTO promo SELECT g, nullif(g % 3, 2), g * 0.25 FROM generate_series(1, 6) g;
INSERT INTO visit SELECT nullif(g % 5, 4), nullif(g % 4, 0) FROM generate_series(1, 7) g;
INSERT INTO sale
SELECT g, 1 + g % 11, nullif(g % 9, 0), nullif(g % 31, 30), nullif(g % 7 % 4, 3), nullif(chr(112 + g % 13 % 3), 'r'),
       round(g % 2, 1 + g % 17 % 2), CASE WHEN g % 11 > 0 THEN nullif(g % 19, 0) END, g % 23 * 1.5, nullif(g % 29, 0) / 8.0,
       at, at AT TIME ZONE 'UTC'
FROM generate_series(1, 2000) g, LATERAL (
  SELECT CASE WHEN g = 1 THEN 'infinity' WHEN g = 2 THEN '-infinity' WHEN g = 3 THEN NULL
    WHEN g % 4 = 0 THEN timestamptz '2006-10-28 12:00 UTC' + g * interval '45 s'  -- The clocks change in these hours.
    ELSE timestamptz '2006-09-25 00:00 UTC' + g * interval '30 min' END) t (at);
CREATE INDEX ON sale (day);
CREATE INDEX ON sale (at);
ANALYZE;
