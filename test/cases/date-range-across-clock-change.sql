-- about: Truncations and casts of an indexed timestamptz find the right rows where the clocks change.
-- setup
CREATE TABLE tides (id int PRIMARY KEY, at timestamptz NOT NULL);
INSERT INTO tides SELECT g, timestamptz '2018-01-01 00:00+00' + g * interval '10 minutes' FROM generate_series(1, 52000) g;
CREATE INDEX ON tides (at);
ANALYZE tides;
SET timezone = 'America/Havana';
-- query
SELECT 1, count(*), sum(id) FROM tides WHERE at::date = date '2018-11-04'
UNION ALL SELECT 2, count(*), sum(id) FROM tides WHERE at::date = date '2018-03-11'
UNION ALL SELECT 3, count(*), sum(id) FROM tides WHERE date_trunc('day', at) = timestamptz '2018-11-04 00:00-05'
UNION ALL SELECT 4, count(*), sum(id) FROM tides WHERE date_trunc('day', at) <= timestamptz '2018-11-04 00:00-04'
UNION ALL SELECT 5, count(*), sum(id) FROM tides WHERE date_trunc('hour', at) = timestamptz '2018-11-04 00:00-04'
UNION ALL SELECT 6, count(*), sum(id) FROM tides WHERE date_trunc('hour', at, 'Australia/Lord_Howe') = timestamptz '2018-10-06 15:00+00'
UNION ALL SELECT 7, count(*), sum(id) FROM tides WHERE date_trunc('hour', at, 'Australia/Lord_Howe') = timestamptz '2018-03-31 14:30+00'
UNION ALL SELECT 8, count(*), sum(id) FROM tides WHERE (at AT TIME ZONE 'America/Sao_Paulo')::date = date '2018-02-17'
UNION ALL SELECT 9, count(*), sum(id) FROM tides WHERE at::timestamp >= timestamp '2018-11-04 00:30' AND at::timestamp < timestamp '2018-11-04 00:50'
UNION ALL SELECT 10, count(*), sum(id) FROM tides WHERE at + interval '1 day' > timestamptz '2018-11-05 00:20-05' AND at + interval '1 day' < timestamptz '2018-11-05 00:50-05'
UNION ALL SELECT 11, count(*), sum(id) FROM tides WHERE date_trunc('month', at) >= timestamptz '2018-11-15 00:00-05'
UNION ALL SELECT 12, count(*), sum(id) FROM tides WHERE at + interval '1 month' >= timestamptz '2018-02-28 12:00-05' AND at + interval '1 month' < timestamptz '2018-02-28 13:00-05'
ORDER BY 1;
