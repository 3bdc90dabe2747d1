-- Pages of the largest practice, under row security.

-- case: count-of-annotated.many-drugs
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT count(*) FROM (SELECT v.id, count(p.id) AS drugs FROM visit v LEFT JOIN prescription p ON p.visit_id = v.id
                      WHERE v.practice_id = 1 AND NOT v.cancelled GROUP BY v.id) counted WHERE drugs > 2;

-- case: count-of-annotated.regulars
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT count(*) FROM (SELECT 1 FROM patient p LEFT JOIN visit v ON v.patient_id = p.id WHERE p.practice_id = 1
                      GROUP BY p.id HAVING sum(v.fee) > 600) regulars;

-- case: page-distinct-or-join.covered
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT DISTINCT v.id, v.starts_at, v.reference FROM visit v JOIN doctor d ON d.id = v.doctor_id
LEFT JOIN cover c ON c.doctor_id = d.id
WHERE v.practice_id = 1 AND NOT v.cancelled AND (c.deputy_id = 17 OR d.takes_referrals)
ORDER BY v.starts_at DESC, v.id DESC LIMIT 20;

-- case: page-distinct-or-join.elderly
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT DISTINCT v.* FROM visit v JOIN patient p ON p.id = v.patient_id LEFT JOIN cover c ON c.doctor_id = p.doctor_id
WHERE v.practice_id = 1 AND NOT v.cancelled AND (p.born_on < '1960-01-01' OR c.deputy_id = 230)
ORDER BY v.starts_at DESC, v.id DESC LIMIT 30;

-- case: page-not-exists.nothing-controlled
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT v.* FROM visit v
WHERE v.practice_id = 1 AND NOT v.cancelled AND v.state = 'booked'
  AND NOT EXISTS (SELECT FROM prescription p, drug d WHERE p.visit_id = v.id AND d.id = p.drug_id AND d.controlled)
ORDER BY v.starts_at DESC, v.id DESC FETCH FIRST 20 ROWS ONLY;

-- case: page-not-exists.unclaimed
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT v.reference, p.name FROM visit v JOIN patient p ON p.id = v.patient_id LEFT JOIN claim c ON c.visit_id = v.id
WHERE v.practice_id = 1 AND NOT v.cancelled AND v.state = 'booked' AND c.visit_id IS NULL
ORDER BY v.starts_at DESC, v.id DESC LIMIT 25;

-- case: page-lateral-planning.agenda
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT v.id, who.json, drugs.json FROM visit v
LEFT JOIN LATERAL (SELECT jsonb_build_object('name', p.name, 'doctor', gp.json) AS json FROM patient p
                   LEFT JOIN LATERAL (SELECT jsonb_build_object('name', d.name) AS json FROM doctor d
                                      WHERE d.id = p.doctor_id LIMIT 1) gp ON true
                   WHERE p.id = v.patient_id LIMIT 1) who ON true
LEFT JOIN LATERAL (SELECT coalesce(jsonb_agg(jsonb_build_object('drug', d.name, 'days', r.days) ORDER BY r.id), '[]') AS json
                   FROM prescription r JOIN drug d ON d.id = r.drug_id WHERE r.visit_id = v.id) drugs ON true
WHERE v.practice_id = 1 AND NOT v.cancelled ORDER BY v.starts_at DESC, v.id DESC LIMIT 20;

-- case: page-lateral-planning.embedded
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
-- query
SELECT json_agg(page) FROM (
  SELECT p.id, p.name, (SELECT row_to_json(d) FROM (SELECT name, specialty FROM doctor WHERE id = p.doctor_id) d) AS doctor,
         (SELECT json_agg(v) FROM (SELECT starts_at, (SELECT count(*) FROM prescription WHERE visit_id = visit.id) AS drugs,
                                          (SELECT name FROM room WHERE id = room_id) AS room
                                   FROM visit WHERE patient_id = p.id ORDER BY starts_at DESC LIMIT 3) v) AS visits
  FROM patient p WHERE p.practice_id = 1 ORDER BY p.id LIMIT 15) page;

-- case: page-lateral-prepared.agenda
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
PREPARE agenda AS
SELECT v.reference, p.name, r.drugs FROM visit v
LEFT JOIN LATERAL (SELECT name FROM patient WHERE id = v.patient_id LIMIT $2) p ON true
LEFT JOIN LATERAL (SELECT array_agg(drug_id ORDER BY id) AS drugs
                   FROM (SELECT * FROM prescription WHERE visit_id = v.id ORDER BY id LIMIT $3) r) r ON true
WHERE v.practice_id = $1 AND NOT v.cancelled ORDER BY v.starts_at DESC, v.id DESC LIMIT $4;
EXECUTE agenda(1, 1, 5, 20); EXECUTE agenda(1, 1, 5, 20); EXECUTE agenda(1, 1, 5, 20); EXECUTE agenda(1, 1, 5, 20); EXECUTE agenda(1, 1, 5, 20); EXECUTE agenda(1, 1, 5, 20);
-- query
EXECUTE agenda(1, 1, 5, 20);

-- case: page-lateral-prepared.previous-visit
-- connection
SET random_page_cost = 1.1; SET ROLE receptionist; SET clinic.practice = 1;
PREPARE page AS
SELECT v.id, (SELECT name FROM doctor WHERE id = v.doctor_id LIMIT $2), previous.starts_at FROM visit v
LEFT JOIN LATERAL (SELECT starts_at FROM visit WHERE patient_id = v.patient_id AND id < v.id
                   ORDER BY fee DESC, id LIMIT $2) previous ON true
WHERE v.practice_id = $1 AND NOT v.cancelled ORDER BY v.starts_at DESC, v.id DESC LIMIT $3 OFFSET $4;
EXECUTE page(1, 1, 25, 0); EXECUTE page(1, 1, 25, 0); EXECUTE page(1, 1, 25, 0); EXECUTE page(1, 1, 25, 0); EXECUTE page(1, 1, 25, 0); EXECUTE page(1, 1, 25, 0);
-- query
EXECUTE page(1, 1, 25, 0);
