-- Conditions that can fail, are volatile, are costly or hold a subquery.

-- case: arithmetic-key-into-join.imported
-- query
SELECT i.line, v.starts_at, p.name
FROM import_row i LEFT JOIN (visit v JOIN patient p ON p.id = v.patient_id) ON v.id = i.visit_no::int;

-- case: arithmetic-key-into-join.next-slot
-- query
SELECT v.id FROM visit v
WHERE v.patient_id = 4711
  AND EXISTS (SELECT FROM visit next JOIN claim c ON c.visit_id = next.id WHERE next.id = v.id + 1 AND c.paid > 30);

-- case: latest-row-by-subquery-in-on.last-visit
-- query
SELECT p.name, v.starts_at, v.fee FROM patient p
LEFT JOIN visit v ON v.id = (SELECT id FROM visit WHERE patient_id = p.id ORDER BY starts_at DESC LIMIT 1)
WHERE p.doctor_id = 77;

-- case: latest-row-by-subquery-in-on.first-claim
-- query
SELECT p.id, coalesce(c.paid, 0) FROM patient p
LEFT JOIN claim c ON c.visit_id = (SELECT min(v.id) FROM visit v WHERE v.patient_id = p.id AND NOT v.cancelled)
WHERE p.id IN (10, 200, 3000, 40000);

-- case: nested-subquery-as-index-key.last-fee
-- query
SELECT p.name, (SELECT paid FROM claim WHERE visit_id = (SELECT max(id) FROM visit WHERE patient_id = p.id))
FROM patient p WHERE p.doctor_id = 12;

-- case: nested-subquery-as-index-key.visits-of-import
-- query
SELECT i.line FROM import_row i
WHERE 3 < (SELECT count(*) FROM visit
           WHERE patient_id = (SELECT id FROM patient WHERE insurance_no = i.insurance_no));

-- case: or-with-subquery-loses-index.mine
-- query
SELECT id, starts_at FROM visit
WHERE (patient_id = 321 AND fee::int > 30) OR (doctor_id = 45 AND room_id NOT IN (SELECT id FROM room WHERE closed))
ORDER BY id;

-- case: or-with-subquery-loses-index.five-arms
-- query
SELECT sum(fee) FROM visit v
WHERE (v.doctor_id = 9 AND NOT EXISTS (SELECT FROM room WHERE id = v.room_id AND closed))
   OR v.starts_at BETWEEN '2025-03-03' AND '2025-03-04' OR v.patient_id = 12 OR v.id = 99 OR v.doctor_id = 1200;

-- case: random-ids.audit
-- query
SELECT count(*) <= 25 FROM visit
WHERE id IN (SELECT ceil(random() * 200000)::int FROM generate_series(1, 25)) AND state = 'seen';

-- case: random-ids.survey
-- query
SELECT count(name) FROM patient
WHERE id = ANY (SELECT 1000 * n + floor(random() * 1000)::int FROM generate_series(1, 20) n);

-- case: join-filter-ignores-cost.pairs
-- query
SELECT a.name, b.name FROM drug a, drug b
WHERE a.id <= 60 AND b.id <= 60 AND interacts(a.id, b.id) AND abs(a.id - b.id) = 1;

-- case: join-filter-ignores-cost.one-table
-- query
SELECT count(*) FROM prescription
WHERE id <= 3000 AND interacts(drug_id, days) AND drug_id NOT IN (SELECT id FROM drug WHERE NOT controlled);

-- case: max-with-subquery-filter.last-in-open-room
-- query
SELECT max(starts_at) FROM visit WHERE room_id NOT IN (SELECT id FROM room WHERE closed);

-- case: max-with-subquery-filter.range
-- query
SELECT min(id), max(id) FROM prescription p
WHERE days > 14 OR EXISTS (SELECT FROM drug d WHERE d.id = p.drug_id AND d.controlled);

-- case: limit-starts-workers.references
-- query
SELECT id, reference FROM visit WHERE substr(reference, 1, 1) = 'V' AND round(fee) > 0 ORDER BY id DESC LIMIT 20;

-- case: limit-starts-workers.first-seen
-- query
SELECT id FROM visit WHERE upper(state) = 'SEEN' AND fee * 1.2 > 10 ORDER BY starts_at LIMIT 5;
