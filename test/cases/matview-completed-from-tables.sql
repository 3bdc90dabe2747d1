-- about: The rows that a materialized view lacks are joined wrongly if the query links its tables only through a third.
-- setup
CREATE TABLE hives (id int, field int);
CREATE TABLE queens (hive_id int, age int);
CREATE TABLE visits (hive_id int, day int);
INSERT INTO hives SELECT g, g % 3 FROM generate_series(1, 12) g;
INSERT INTO queens SELECT g, g % 4 FROM generate_series(2, 9) g;
INSERT INTO visits SELECT g % 14, g % 50 FROM generate_series(1, 9000) g;
CREATE INDEX ON visits (day);
ANALYZE hives, queens, visits;
CREATE MATERIALIZED VIEW early AS
SELECT v.hive_id, h.field, count(*) FROM visits v JOIN hives h ON h.id = v.hive_id WHERE v.day < 49 GROUP BY 1, 2;
CREATE MATERIALIZED VIEW early_or_lost AS
SELECT v.hive_id, h.field, count(*) FROM visits v LEFT JOIN hives h ON h.id = v.hive_id WHERE v.day < 49 GROUP BY 1, 2;
SELECT optimizer.enable_view('early'), optimizer.enable_view('early_or_lost');
-- query
SELECT h.field, q.age, count(*) FROM queens q JOIN visits v ON v.hive_id = q.hive_id JOIN hives h ON h.id = q.hive_id
GROUP BY 1, 2;
SELECT h.field, q.age, count(*) FROM visits v JOIN queens q ON v.hive_id = q.hive_id JOIN hives h ON h.id = q.hive_id
GROUP BY 1, 2;
SELECT h.field, q.age, count(*) FROM visits v JOIN queens q ON v.hive_id = q.hive_id
LEFT JOIN hives h ON h.id = q.hive_id GROUP BY 1, 2;
