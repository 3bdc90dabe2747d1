-- Rewrites that must not cost an index, a constant or an early end.

-- case: calendar-join.daily-fees
-- query
WITH days AS (SELECT date '2025-01-01' + n AS day FROM generate_series(0, 179) n)
SELECT day, coalesce(sum(v.fee), 0) FROM days
LEFT JOIN visit v ON date_trunc('day', v.starts_at) = day AND v.practice_id = 1 GROUP BY day ORDER BY day;

-- case: calendar-join.no-birthday
-- query
SELECT d::date FROM generate_series(timestamp '1990-01-01', '1990-12-31', '1 day') d
WHERE NOT EXISTS (SELECT FROM patient p WHERE p.born_on + 1 = d AND p.practice_id = 1);

-- case: constant-function-in-from.ranked
-- query
SELECT v.reference, ts_rank(n.terms, query) AS rank
FROM plainto_tsquery('simple', 'term1234') query JOIN note n ON n.terms @@ query JOIN visit v ON v.id = n.visit_id
ORDER BY rank DESC, v.id LIMIT 5;

-- case: constant-function-in-from.pruned
-- query
SELECT avg(pulse) FROM make_date(2025, 7, 14) AS day CROSS JOIN reading WHERE taken_on = day;

-- case: full-join-using-constant.reconcile
-- query
SELECT visit_id, c.paid, n.terms FROM claim c FULL JOIN note n USING (visit_id) WHERE visit_id = 31337;

-- case: full-join-using-constant.totals
-- query
WITH billed AS (SELECT patient_id, sum(fee) AS fees FROM visit GROUP BY 1),
     people AS (SELECT id AS patient_id, name FROM patient)
SELECT * FROM billed NATURAL FULL JOIN people WHERE patient_id = 808;

-- case: function-pulled-above-join.by-specialty
-- query
WITH price AS (SELECT specialty, tariff(count(*)) AS amount FROM doctor GROUP BY specialty)
SELECT sum(price.amount) FROM doctor d JOIN price USING (specialty) JOIN cover c ON c.doctor_id = d.id;

-- case: function-pulled-above-join.first-rooms
-- query
SELECT v.id, r.rate FROM (SELECT id, tariff(id) AS rate FROM room ORDER BY name LIMIT 4) r
JOIN visit v ON v.room_id = r.id WHERE v.starts_at >= '2025-06-01';

-- case: keyset-loses-partition-pruning.backwards
-- query
SELECT * FROM reading WHERE taken_on < '2024-10-12' OR (taken_on = '2024-10-12' AND id < 800)
ORDER BY taken_on DESC, id DESC LIMIT 50;

-- case: keyset-loses-partition-pruning.remaining
-- query
SELECT count(*) FROM reading r WHERE (r.taken_on = '2026-05-29' AND r.id > 149300) OR r.taken_on > '2026-05-29';

-- case: newest-partition-lacks-index.latest
-- query
SELECT y.id, y.amount, p.name FROM payment y JOIN patient p ON p.id = y.patient_id ORDER BY y.id DESC LIMIT 15;

-- case: newest-partition-lacks-index.by-id
-- query
SELECT i.line, y.amount FROM import_row i JOIN payment y ON y.id = i.line;

-- case: not-null-dropped-loses-partial-index.room-of-visit
-- query
SELECT r.name, v.starts_at FROM room r JOIN visit v ON v.room_id = r.id
WHERE v.reference = 'V0012345' AND v.room_id IS NOT NULL;

-- case: not-null-dropped-loses-partial-index.open-rooms
-- query
SELECT id FROM visit
WHERE room_id IS NOT NULL AND reference BETWEEN 'V0100000' AND 'V0100090'
  AND room_id IN (SELECT id FROM room WHERE NOT closed);

-- case: null-safe-join-loses-index.match
-- query
SELECT i.line, p.name, d.name FROM patient p JOIN doctor d ON d.id = p.doctor_id, import_row i
WHERE (i.insurance_no IS NULL AND p.insurance_no IS NULL) OR i.insurance_no = p.insurance_no;

-- case: null-safe-join-loses-index.fees
-- query
SELECT i.line, sum(v.fee) FROM visit v JOIN patient p ON p.id = v.patient_id
JOIN import_row i ON p.insurance_no = i.insurance_no OR (p.insurance_no IS NULL AND i.insurance_no IS NULL)
GROUP BY i.line;

-- case: unnest-with-overestimated-outer.emptied
-- query
SELECT r.patient_id FROM reminder r WHERE (SELECT max(starts_at) FROM visit v WHERE v.patient_id = r.patient_id) < '2026-06-01';

-- case: unnest-with-overestimated-outer.guessed
-- query
SELECT p.id, (SELECT avg(fee) FROM visit v WHERE v.patient_id = p.id) FROM patient p
WHERE (p.profile ->> 'risk')::int >= 9998;

-- case: window-count-no-run-condition.first-of-day
-- query
WITH numbered AS (SELECT reference, count(fee) OVER (ORDER BY starts_at) AS nth FROM visit)
SELECT reference FROM numbered WHERE nth < 30;

-- case: window-count-no-run-condition.last
-- query
SELECT * FROM (SELECT id, days, count(*) OVER (ORDER BY id DESC ROWS UNBOUNDED PRECEDING) AS n FROM prescription) p
WHERE 5 >= n;

-- case: filter-not-pushed-into-foreign-block.view
-- connection
CALL find_archive();
-- query
SELECT visits, fees FROM old_spending WHERE patient_id IN (15, 16);

-- case: filter-not-pushed-into-foreign-block.joined
-- connection
CALL find_archive();
-- query
WITH settled AS (SELECT v.id, v.doctor_id, c.paid FROM old_visit v JOIN old_claim c ON c.visit_id = v.id)
SELECT id, paid FROM settled WHERE id = 1234;

-- case: foreign-scan-gives-no-order.with-names
-- connection
CALL find_archive();
-- query
SELECT v.id, d.name FROM old_visit v JOIN doctor d ON d.id = v.doctor_id ORDER BY v.id LIMIT 10;

-- case: foreign-scan-gives-no-order.timeline
-- connection
CALL find_archive();
-- query
SELECT starts_at, 'archived' AS origin FROM old_visit UNION ALL SELECT starts_at, 'current' FROM visit
ORDER BY starts_at DESC LIMIT 20;

-- case: refresh-concurrently-quadratic.grouped
-- query
REFRESH MATERIALIZED VIEW CONCURRENTLY doctor_load;

-- case: refresh-concurrently-quadratic.text-key
-- query
REFRESH MATERIALIZED VIEW CONCURRENTLY directory;
