-- name: outcomes
SELECT outcome, count(*), avg(minutes), sum(charge) FROM job_line WHERE done >= '2018-07-01' GROUP BY outcome ORDER BY 2;

-- name: dearest fleet jobs
SELECT j.id, o.name, sum(l.charge) FROM owner o JOIN job j ON j.owner_id = o.id JOIN job_line l ON l.job_id = j.id
WHERE o.kind = 'fleet' AND j.opened >= '2022-01-01' AND l.outcome = 'replaced'
GROUP BY j.id, o.name ORDER BY 3 DESC LIMIT 15;

-- name: owners served in their own town
SELECT t.name, avg(l.minutes) FROM county c JOIN town t ON t.county_id = c.id JOIN owner o ON o.town_id = t.id
JOIN job j ON j.owner_id = o.id JOIN job_line l ON l.job_id = j.id JOIN mechanic m ON m.id = l.mechanic_id
WHERE m.town_id = o.town_id AND c.name = 'Fenland' AND m.grade > 1 GROUP BY t.name;

-- name: margin by county and system
SELECT c.name, s.system, sum(l.charge - h.cost) FROM job_line l JOIN spare s ON s.id = l.spare_id
JOIN mechanic m ON m.id = l.mechanic_id JOIN shelf h ON h.spare_id = s.id AND h.town_id = m.town_id
JOIN town t ON t.id = m.town_id JOIN county c ON c.id = t.county_id JOIN job j ON j.id = l.job_id
WHERE s.maker < 20 AND j.state = 'paid' GROUP BY 1, 2 ORDER BY 1, 2;

-- name: travel between counties
SELECT a.county_id, b.county_id, count(*) FROM job j JOIN owner o ON o.id = j.owner_id JOIN town a ON a.id = o.town_id
JOIN job_line l ON l.job_id = j.id JOIN mechanic m ON m.id = l.mechanic_id JOIN town b ON b.id = m.town_id
WHERE (a.county_id = 2 AND b.county_id > 9 OR a.county_id = 5 AND b.county_id < 3) AND o.kind = 'taxi' GROUP BY 1, 2;

-- name: slower than usual for the spare
SELECT count(*) FROM job_line l JOIN spare s ON s.id = l.spare_id
WHERE s.maker = 17 AND s.system = 'brakes' AND l.minutes > (SELECT 2 * avg(minutes) FROM job_line WHERE spare_id = s.id);

-- name: fullest shelf of each spare
SELECT s.name, t.name FROM spare s JOIN shelf h ON h.spare_id = s.id JOIN town t ON t.id = h.town_id
WHERE s.system = 'exhaust' AND h.pieces = (SELECT max(pieces) FROM shelf WHERE spare_id = s.id) ORDER BY s.price LIMIT 40;

-- name: disputes with redone work
SELECT extract(year FROM opened), count(*) FROM job j
WHERE state = 'disputed' AND EXISTS (SELECT FROM job_line WHERE job_id = j.id AND outcome = 'redone') GROUP BY 1;

-- name: handed over and never redone
SELECT m.name, count(*) FROM job_line a JOIN mechanic m ON m.id = a.mechanic_id
WHERE m.grade = 4 AND a.minutes > a.allowed
  AND EXISTS (SELECT FROM job_line b WHERE b.job_id = a.job_id AND b.position > a.position AND b.mechanic_id <> m.id)
  AND NOT EXISTS (SELECT FROM job_line c WHERE c.job_id = a.job_id AND c.done > a.done AND c.outcome = 'redone')
GROUP BY m.id ORDER BY 2 DESC LIMIT 30;

-- name: lapsed owners
SELECT town_id, count(*) FROM owner o WHERE credit > (SELECT avg(credit) FROM owner WHERE kind = 'fleet')
AND NOT EXISTS (SELECT FROM job WHERE owner_id = o.id AND opened > '2021-01-01') GROUP BY town_id;

-- name: over the quote
SELECT j.id, t.charge - j.quote FROM job j JOIN job_total t ON t.job_id = j.id WHERE t.charge > 2 * j.quote
ORDER BY 2 DESC LIMIT 50;

-- name: totals of one owner
SELECT j.opened, t.* FROM job j JOIN job_total t ON t.job_id = j.id WHERE j.owner_id = 7001;

-- name: busiest mechanic
WITH load AS (SELECT mechanic_id, sum(minutes) AS minutes FROM job_line WHERE done >= '2023-10-01' GROUP BY 1)
SELECT m.name FROM mechanic m JOIN load ON mechanic_id = m.id WHERE minutes > (SELECT 0.9 * max(minutes) FROM load);

-- name: last visit of every owner
SELECT o.id, o.name, max(j.opened), count(j.id) FROM owner o LEFT JOIN job j ON j.owner_id = o.id AND j.state <> 'open'
GROUP BY o.id;

-- name: spares never fitted
SELECT system, count(DISTINCT maker) FROM spare WHERE id NOT IN (SELECT spare_id FROM job_line WHERE done > '2023-06-01')
GROUP BY system;

-- name: owners with long jobs
SELECT name FROM owner WHERE id IN (
  SELECT owner_id FROM job WHERE id IN (SELECT job_id FROM job_line GROUP BY job_id HAVING sum(minutes) > 1200));

-- name: shelves that will run out
SELECT h.town_id, h.spare_id FROM shelf h WHERE h.spare_id IN (SELECT id FROM spare WHERE maker = 44)
AND h.pieces < (SELECT count(*) FROM job_line l JOIN mechanic m ON m.id = l.mechanic_id
                WHERE l.spare_id = h.spare_id AND m.town_id = h.town_id AND l.done >= '2023-01-01');

-- name: either of two recalls
SELECT sum(l.charge) FROM job_line l JOIN spare s ON s.id = l.spare_id
WHERE s.maker = 3 AND s.system = 'engine' AND l.done < '2019-01-01' OR s.maker = 90 AND s.price > 500 AND l.outcome = 'repaired';

-- name: ledger in order
SELECT j.id, j.opened, l.position, l.charge FROM job j JOIN job_line l ON l.job_id = j.id ORDER BY j.id, l.charge;

-- name: stock against use
SELECT spare_id, pieces, used FROM (SELECT spare_id, sum(pieces) AS pieces FROM shelf GROUP BY 1) h
FULL JOIN (SELECT spare_id, count(*) AS used FROM job_line GROUP BY 1) l USING (spare_id);

-- name: spares in stock, in one process
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT count(*) FROM job_line l WHERE EXISTS (SELECT FROM shelf WHERE spare_id = l.spare_id AND pieces > l.minutes AND town_id = 4)
AND NOT EXISTS (SELECT FROM mechanic WHERE id = l.mechanic_id AND grade = 4);

-- name: spares in stock, in one process, row by row
SET LOCAL optimizer.batch = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT count(*) FROM job_line l WHERE EXISTS (SELECT FROM shelf WHERE spare_id = l.spare_id AND pieces > l.minutes AND town_id = 4)
AND NOT EXISTS (SELECT FROM mechanic WHERE id = l.mechanic_id AND grade = 4);

-- name: a join that spills
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL work_mem = '256kB';
SELECT j.remark, o.name FROM job j JOIN owner o ON o.id = j.owner_id ORDER BY j.quote;

-- name: a join that fits
SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL work_mem = '1GB';
SELECT j.remark, o.name FROM job j JOIN owner o ON o.id = j.owner_id ORDER BY j.quote;

-- name: towns in later counties
SELECT c.name, count(*) FROM county c JOIN town t ON t.county_id > c.id GROUP BY c.name;

-- name: semi join with a small inner side
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT o.name FROM owner o WHERE EXISTS (SELECT FROM mechanic m WHERE m.town_id = o.town_id AND m.name = o.name);

-- name: semi join with a small inner side, row by row
SET LOCAL optimizer.batch = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT o.name FROM owner o WHERE EXISTS (SELECT FROM mechanic m WHERE m.town_id = o.town_id AND m.name = o.name);

-- name: semi join with a large inner side
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT m.name FROM mechanic m WHERE EXISTS (SELECT FROM job_line l WHERE l.mechanic_id = m.id AND l.minutes < m.grade * l.position);

-- name: semi join with a large inner side, row by row
SET LOCAL optimizer.batch = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT m.name FROM mechanic m WHERE EXISTS (SELECT FROM job_line l WHERE l.mechanic_id = m.id AND l.minutes < m.grade * l.position);

-- name: anti join with a large inner side
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT m.name FROM mechanic m WHERE NOT EXISTS (SELECT FROM job_line l WHERE l.mechanic_id = m.id AND l.minutes < m.grade * l.position);

-- name: anti join with a large inner side, row by row
SET LOCAL optimizer.batch = off;
SET LOCAL max_parallel_workers_per_gather = 0;
SELECT m.name FROM mechanic m WHERE NOT EXISTS (SELECT FROM job_line l WHERE l.mechanic_id = m.id AND l.minutes < m.grade * l.position);
