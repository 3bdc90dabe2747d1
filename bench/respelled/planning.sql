-- Statements that run quickly, and have to be planned quickly too.

-- case: partitions-subquery-planning.last-pulse
-- query
SELECT p.name, r.pulse FROM patient p
LEFT JOIN LATERAL (SELECT pulse FROM reading WHERE patient_id = p.id AND taken_on >= '2026-03-01'
                   ORDER BY taken_on DESC LIMIT 1) r ON true
WHERE p.doctor_id = 5;

-- case: partitions-subquery-planning.monitored
-- query
SELECT p.id, (SELECT max(taken_on) FROM reading r WHERE r.patient_id = p.id) FROM patient p WHERE p.id IN (7, 8, 9);

-- case: planning-deep-grouped-views.outer-joins
-- query
SELECT figure FROM chart_12 WHERE id = 2024;

-- case: planning-deep-grouped-views.with-name
-- query
SELECT p.name, h.since FROM patient p JOIN history_12 h ON h.patient_id = p.id WHERE p.id = 555;

-- case: planning-in-list-across-joins.cohort
-- query
SELECT p.name, v.starts_at, earlier.starts_at, l.id FROM patient p JOIN visit v ON v.patient_id = p.id
JOIN visit earlier ON earlier.patient_id = v.patient_id AND earlier.id < v.id LEFT JOIN letter l ON l.patient_id = p.id
WHERE p.doctor_id = 2 AND p.id = ANY (cohort());

-- case: planning-in-list-across-joins.export
-- query
SELECT v.reference, c.paid, n.terms, r.drug_id FROM visit v JOIN claim c ON c.visit_id = v.id
JOIN note n ON n.visit_id = v.id JOIN prescription r ON r.visit_id = v.id
WHERE c.visit_id = ANY (cohort()) AND v.doctor_id = 31;

-- case: planning-samples-large-values.mentions
-- query
SELECT count(*) FROM letter l JOIN visit v ON v.room_id = l.room_id WHERE l.patient_id = 44 AND l.body ILIKE '%asthma%';

-- case: planning-samples-large-values.pattern
-- query
SELECT count(*) FROM prescription r
WHERE r.days IN (SELECT room_id FROM letter WHERE patient_id = 6 AND lower(body) LIKE '%draft%');

-- case: planning-view-over-many-partitions.one-day
-- query
SELECT sum(pulse) FROM reading WHERE taken_on = '2025-02-02';

-- case: planning-view-over-many-partitions.last-week
-- query
SELECT taken_on, count(*) FROM reading WHERE taken_on >= '2026-05-25' GROUP BY taken_on ORDER BY taken_on;

-- case: planning-50-ctes.shares
-- query
WITH w0 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 1 GROUP BY state),
w1 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 2 GROUP BY state),
w2 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 3 GROUP BY state),
w3 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 4 GROUP BY state),
w4 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 5 GROUP BY state),
w5 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 6 GROUP BY state),
w6 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 7 GROUP BY state),
w7 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 8 GROUP BY state),
w8 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 9 GROUP BY state),
w9 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 10 GROUP BY state),
w10 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 11 GROUP BY state),
w11 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 12 GROUP BY state),
w12 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 13 GROUP BY state),
w13 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 14 GROUP BY state),
w14 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 15 GROUP BY state),
w15 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 16 GROUP BY state),
w16 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 17 GROUP BY state),
w17 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 18 GROUP BY state),
w18 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 19 GROUP BY state),
w19 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 20 GROUP BY state),
w20 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 21 GROUP BY state),
w21 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 22 GROUP BY state),
w22 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 23 GROUP BY state),
w23 AS (SELECT state, sum(fee) AS fees FROM visit WHERE doctor_id = 24 GROUP BY state)
SELECT 1 AS doctor, state, fees / (SELECT sum(fees) FROM w0) AS share FROM w0
UNION ALL SELECT 2 AS doctor, state, fees / (SELECT sum(fees) FROM w1) AS share FROM w1
UNION ALL SELECT 3 AS doctor, state, fees / (SELECT sum(fees) FROM w2) AS share FROM w2
UNION ALL SELECT 4 AS doctor, state, fees / (SELECT sum(fees) FROM w3) AS share FROM w3
UNION ALL SELECT 5 AS doctor, state, fees / (SELECT sum(fees) FROM w4) AS share FROM w4
UNION ALL SELECT 6 AS doctor, state, fees / (SELECT sum(fees) FROM w5) AS share FROM w5
UNION ALL SELECT 7 AS doctor, state, fees / (SELECT sum(fees) FROM w6) AS share FROM w6
UNION ALL SELECT 8 AS doctor, state, fees / (SELECT sum(fees) FROM w7) AS share FROM w7
UNION ALL SELECT 9 AS doctor, state, fees / (SELECT sum(fees) FROM w8) AS share FROM w8
UNION ALL SELECT 10 AS doctor, state, fees / (SELECT sum(fees) FROM w9) AS share FROM w9
UNION ALL SELECT 11 AS doctor, state, fees / (SELECT sum(fees) FROM w10) AS share FROM w10
UNION ALL SELECT 12 AS doctor, state, fees / (SELECT sum(fees) FROM w11) AS share FROM w11
UNION ALL SELECT 13 AS doctor, state, fees / (SELECT sum(fees) FROM w12) AS share FROM w12
UNION ALL SELECT 14 AS doctor, state, fees / (SELECT sum(fees) FROM w13) AS share FROM w13
UNION ALL SELECT 15 AS doctor, state, fees / (SELECT sum(fees) FROM w14) AS share FROM w14
UNION ALL SELECT 16 AS doctor, state, fees / (SELECT sum(fees) FROM w15) AS share FROM w15
UNION ALL SELECT 17 AS doctor, state, fees / (SELECT sum(fees) FROM w16) AS share FROM w16
UNION ALL SELECT 18 AS doctor, state, fees / (SELECT sum(fees) FROM w17) AS share FROM w17
UNION ALL SELECT 19 AS doctor, state, fees / (SELECT sum(fees) FROM w18) AS share FROM w18
UNION ALL SELECT 20 AS doctor, state, fees / (SELECT sum(fees) FROM w19) AS share FROM w19
UNION ALL SELECT 21 AS doctor, state, fees / (SELECT sum(fees) FROM w20) AS share FROM w20
UNION ALL SELECT 22 AS doctor, state, fees / (SELECT sum(fees) FROM w21) AS share FROM w21
UNION ALL SELECT 23 AS doctor, state, fees / (SELECT sum(fees) FROM w22) AS share FROM w22
UNION ALL SELECT 24 AS doctor, state, fees / (SELECT sum(fees) FROM w23) AS share FROM w23;

-- case: planning-50-ctes.funnel
-- query
WITH step0 AS (SELECT id AS patient_id FROM patient WHERE doctor_id = 3),
step1 AS (SELECT patient_id FROM step0 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 25),
step2 AS (SELECT patient_id FROM step1 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 30),
step3 AS (SELECT patient_id FROM step2 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 35),
step4 AS (SELECT patient_id FROM step3 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 40),
step5 AS (SELECT patient_id FROM step4 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 45),
step6 AS (SELECT patient_id FROM step5 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 50),
step7 AS (SELECT patient_id FROM step6 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 55),
step8 AS (SELECT patient_id FROM step7 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 60),
step9 AS (SELECT patient_id FROM step8 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 65),
step10 AS (SELECT patient_id FROM step9 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 70),
step11 AS (SELECT patient_id FROM step10 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 75),
step12 AS (SELECT patient_id FROM step11 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 80),
step13 AS (SELECT patient_id FROM step12 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 85),
step14 AS (SELECT patient_id FROM step13 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 90),
step15 AS (SELECT patient_id FROM step14 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 95),
step16 AS (SELECT patient_id FROM step15 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 100),
step17 AS (SELECT patient_id FROM step16 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 105),
step18 AS (SELECT patient_id FROM step17 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 110),
step19 AS (SELECT patient_id FROM step18 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 115),
step20 AS (SELECT patient_id FROM step19 s WHERE (SELECT max(fee) FROM visit WHERE patient_id = s.patient_id) > 120)
SELECT (SELECT count(*) FROM step0), (SELECT count(*) FROM step1), (SELECT count(*) FROM step2),
       (SELECT count(*) FROM step3), (SELECT count(*) FROM step4), (SELECT count(*) FROM step5),
       (SELECT count(*) FROM step6), (SELECT count(*) FROM step7), (SELECT count(*) FROM step8),
       (SELECT count(*) FROM step9), (SELECT count(*) FROM step10), (SELECT count(*) FROM step11),
       (SELECT count(*) FROM step12), (SELECT count(*) FROM step13), (SELECT count(*) FROM step14),
       (SELECT count(*) FROM step15), (SELECT count(*) FROM step16), (SELECT count(*) FROM step17),
       (SELECT count(*) FROM step18), (SELECT count(*) FROM step19), (SELECT count(*) FROM step20);

-- case: planning-and-of-ors.exclusions
-- query
SELECT id FROM visit WHERE doctor_id = 8
  AND NOT ((room_id = 1 AND fee > 150) OR (room_id = 2 AND fee > 151) OR (room_id = 3 AND fee > 152) OR (room_id = 4 AND fee > 153) OR (room_id = 5 AND fee > 154) OR (room_id = 6 AND fee > 155) OR (room_id = 7 AND fee > 156) OR (room_id = 8 AND fee > 157) OR (room_id = 9 AND fee > 158) OR (room_id = 10 AND fee > 159) OR (room_id = 11 AND fee > 160) OR (room_id = 12 AND fee > 161) OR (room_id = 13 AND fee > 162) OR (room_id = 14 AND fee > 163))
  AND NOT ((room_id = 8 AND fee > 151) OR (room_id = 9 AND fee > 152) OR (room_id = 10 AND fee > 153) OR (room_id = 11 AND fee > 154) OR (room_id = 12 AND fee > 155) OR (room_id = 13 AND fee > 156) OR (room_id = 14 AND fee > 157) OR (room_id = 15 AND fee > 158) OR (room_id = 16 AND fee > 159) OR (room_id = 17 AND fee > 160) OR (room_id = 18 AND fee > 161) OR (room_id = 19 AND fee > 162) OR (room_id = 20 AND fee > 163) OR (room_id = 21 AND fee > 164))
  AND NOT ((room_id = 15 AND fee > 152) OR (room_id = 16 AND fee > 153) OR (room_id = 17 AND fee > 154) OR (room_id = 18 AND fee > 155) OR (room_id = 19 AND fee > 156) OR (room_id = 20 AND fee > 157) OR (room_id = 21 AND fee > 158) OR (room_id = 22 AND fee > 159) OR (room_id = 23 AND fee > 160) OR (room_id = 24 AND fee > 161) OR (room_id = 25 AND fee > 162) OR (room_id = 26 AND fee > 163) OR (room_id = 27 AND fee > 164) OR (room_id = 28 AND fee > 165))
  AND NOT ((room_id = 22 AND fee > 153) OR (room_id = 23 AND fee > 154) OR (room_id = 24 AND fee > 155) OR (room_id = 25 AND fee > 156) OR (room_id = 26 AND fee > 157) OR (room_id = 27 AND fee > 158) OR (room_id = 28 AND fee > 159) OR (room_id = 29 AND fee > 160) OR (room_id = 30 AND fee > 161) OR (room_id = 31 AND fee > 162) OR (room_id = 32 AND fee > 163) OR (room_id = 33 AND fee > 164) OR (room_id = 34 AND fee > 165) OR (room_id = 35 AND fee > 166))
  AND NOT ((room_id = 29 AND fee > 154) OR (room_id = 30 AND fee > 155) OR (room_id = 31 AND fee > 156) OR (room_id = 32 AND fee > 157) OR (room_id = 33 AND fee > 158) OR (room_id = 34 AND fee > 159) OR (room_id = 35 AND fee > 160) OR (room_id = 36 AND fee > 161) OR (room_id = 37 AND fee > 162) OR (room_id = 38 AND fee > 163) OR (room_id = 39 AND fee > 164) OR (room_id = 40 AND fee > 165) OR (room_id = 1 AND fee > 166) OR (room_id = 2 AND fee > 167))
  AND NOT ((room_id = 36 AND fee > 155) OR (room_id = 37 AND fee > 156) OR (room_id = 38 AND fee > 157) OR (room_id = 39 AND fee > 158) OR (room_id = 40 AND fee > 159) OR (room_id = 1 AND fee > 160) OR (room_id = 2 AND fee > 161) OR (room_id = 3 AND fee > 162) OR (room_id = 4 AND fee > 163) OR (room_id = 5 AND fee > 164) OR (room_id = 6 AND fee > 165) OR (room_id = 7 AND fee > 166) OR (room_id = 8 AND fee > 167) OR (room_id = 9 AND fee > 168))
  AND NOT ((room_id = 3 AND fee > 156) OR (room_id = 4 AND fee > 157) OR (room_id = 5 AND fee > 158) OR (room_id = 6 AND fee > 159) OR (room_id = 7 AND fee > 160) OR (room_id = 8 AND fee > 161) OR (room_id = 9 AND fee > 162) OR (room_id = 10 AND fee > 163) OR (room_id = 11 AND fee > 164) OR (room_id = 12 AND fee > 165) OR (room_id = 13 AND fee > 166) OR (room_id = 14 AND fee > 167) OR (room_id = 15 AND fee > 168) OR (room_id = 16 AND fee > 169))
  AND NOT ((room_id = 10 AND fee > 157) OR (room_id = 11 AND fee > 158) OR (room_id = 12 AND fee > 159) OR (room_id = 13 AND fee > 160) OR (room_id = 14 AND fee > 161) OR (room_id = 15 AND fee > 162) OR (room_id = 16 AND fee > 163) OR (room_id = 17 AND fee > 164) OR (room_id = 18 AND fee > 165) OR (room_id = 19 AND fee > 166) OR (room_id = 20 AND fee > 167) OR (room_id = 21 AND fee > 168) OR (room_id = 22 AND fee > 169) OR (room_id = 23 AND fee > 170))
  AND NOT ((room_id = 17 AND fee > 158) OR (room_id = 18 AND fee > 159) OR (room_id = 19 AND fee > 160) OR (room_id = 20 AND fee > 161) OR (room_id = 21 AND fee > 162) OR (room_id = 22 AND fee > 163) OR (room_id = 23 AND fee > 164) OR (room_id = 24 AND fee > 165) OR (room_id = 25 AND fee > 166) OR (room_id = 26 AND fee > 167) OR (room_id = 27 AND fee > 168) OR (room_id = 28 AND fee > 169) OR (room_id = 29 AND fee > 170) OR (room_id = 30 AND fee > 171))
  AND NOT ((room_id = 24 AND fee > 159) OR (room_id = 25 AND fee > 160) OR (room_id = 26 AND fee > 161) OR (room_id = 27 AND fee > 162) OR (room_id = 28 AND fee > 163) OR (room_id = 29 AND fee > 164) OR (room_id = 30 AND fee > 165) OR (room_id = 31 AND fee > 166) OR (room_id = 32 AND fee > 167) OR (room_id = 33 AND fee > 168) OR (room_id = 34 AND fee > 169) OR (room_id = 35 AND fee > 170) OR (room_id = 36 AND fee > 171) OR (room_id = 37 AND fee > 172))
  AND NOT ((room_id = 31 AND fee > 160) OR (room_id = 32 AND fee > 161) OR (room_id = 33 AND fee > 162) OR (room_id = 34 AND fee > 163) OR (room_id = 35 AND fee > 164) OR (room_id = 36 AND fee > 165) OR (room_id = 37 AND fee > 166) OR (room_id = 38 AND fee > 167) OR (room_id = 39 AND fee > 168) OR (room_id = 40 AND fee > 169) OR (room_id = 1 AND fee > 170) OR (room_id = 2 AND fee > 171) OR (room_id = 3 AND fee > 172) OR (room_id = 4 AND fee > 173))
  AND NOT ((room_id = 38 AND fee > 161) OR (room_id = 39 AND fee > 162) OR (room_id = 40 AND fee > 163) OR (room_id = 1 AND fee > 164) OR (room_id = 2 AND fee > 165) OR (room_id = 3 AND fee > 166) OR (room_id = 4 AND fee > 167) OR (room_id = 5 AND fee > 168) OR (room_id = 6 AND fee > 169) OR (room_id = 7 AND fee > 170) OR (room_id = 8 AND fee > 171) OR (room_id = 9 AND fee > 172) OR (room_id = 10 AND fee > 173) OR (room_id = 11 AND fee > 174))
  AND NOT ((room_id = 5 AND fee > 162) OR (room_id = 6 AND fee > 163) OR (room_id = 7 AND fee > 164) OR (room_id = 8 AND fee > 165) OR (room_id = 9 AND fee > 166) OR (room_id = 10 AND fee > 167) OR (room_id = 11 AND fee > 168) OR (room_id = 12 AND fee > 169) OR (room_id = 13 AND fee > 170) OR (room_id = 14 AND fee > 171) OR (room_id = 15 AND fee > 172) OR (room_id = 16 AND fee > 173) OR (room_id = 17 AND fee > 174) OR (room_id = 18 AND fee > 175))
  AND NOT ((room_id = 12 AND fee > 163) OR (room_id = 13 AND fee > 164) OR (room_id = 14 AND fee > 165) OR (room_id = 15 AND fee > 166) OR (room_id = 16 AND fee > 167) OR (room_id = 17 AND fee > 168) OR (room_id = 18 AND fee > 169) OR (room_id = 19 AND fee > 170) OR (room_id = 20 AND fee > 171) OR (room_id = 21 AND fee > 172) OR (room_id = 22 AND fee > 173) OR (room_id = 23 AND fee > 174) OR (room_id = 24 AND fee > 175) OR (room_id = 25 AND fee > 176));

-- case: planning-and-of-ors.saved-filter
-- query
SELECT count(*) FROM visit v JOIN prescription r ON r.visit_id = v.id WHERE v.patient_id = 99
  AND ((drug_id > 0 AND days <> 7) OR (drug_id > 3 AND days <> 14) OR (drug_id > 6 AND days <> 21) OR (drug_id > 9 AND days <> 28) OR (drug_id > 12 AND days <> 7) OR (drug_id > 15 AND days <> 14) OR (drug_id > 18 AND days <> 21) OR (drug_id > 21 AND days <> 28) OR (drug_id > 24 AND days <> 7) OR (drug_id > 27 AND days <> 14) OR (drug_id > 30 AND days <> 21) OR (drug_id > 33 AND days <> 28) OR (drug_id > 36 AND days <> 7) OR (drug_id > 39 AND days <> 14) OR (drug_id > 42 AND days <> 21) OR (drug_id > 45 AND days <> 28) OR (drug_id > 48 AND days <> 7) OR (drug_id > 51 AND days <> 14))
  AND ((drug_id > 1 AND days <> 14) OR (drug_id > 4 AND days <> 21) OR (drug_id > 7 AND days <> 28) OR (drug_id > 10 AND days <> 7) OR (drug_id > 13 AND days <> 14) OR (drug_id > 16 AND days <> 21) OR (drug_id > 19 AND days <> 28) OR (drug_id > 22 AND days <> 7) OR (drug_id > 25 AND days <> 14) OR (drug_id > 28 AND days <> 21) OR (drug_id > 31 AND days <> 28) OR (drug_id > 34 AND days <> 7) OR (drug_id > 37 AND days <> 14) OR (drug_id > 40 AND days <> 21) OR (drug_id > 43 AND days <> 28) OR (drug_id > 46 AND days <> 7) OR (drug_id > 49 AND days <> 14) OR (drug_id > 52 AND days <> 21))
  AND ((drug_id > 2 AND days <> 21) OR (drug_id > 5 AND days <> 28) OR (drug_id > 8 AND days <> 7) OR (drug_id > 11 AND days <> 14) OR (drug_id > 14 AND days <> 21) OR (drug_id > 17 AND days <> 28) OR (drug_id > 20 AND days <> 7) OR (drug_id > 23 AND days <> 14) OR (drug_id > 26 AND days <> 21) OR (drug_id > 29 AND days <> 28) OR (drug_id > 32 AND days <> 7) OR (drug_id > 35 AND days <> 14) OR (drug_id > 38 AND days <> 21) OR (drug_id > 41 AND days <> 28) OR (drug_id > 44 AND days <> 7) OR (drug_id > 47 AND days <> 14) OR (drug_id > 50 AND days <> 21) OR (drug_id > 53 AND days <> 28))
  AND ((drug_id > 3 AND days <> 28) OR (drug_id > 6 AND days <> 7) OR (drug_id > 9 AND days <> 14) OR (drug_id > 12 AND days <> 21) OR (drug_id > 15 AND days <> 28) OR (drug_id > 18 AND days <> 7) OR (drug_id > 21 AND days <> 14) OR (drug_id > 24 AND days <> 21) OR (drug_id > 27 AND days <> 28) OR (drug_id > 30 AND days <> 7) OR (drug_id > 33 AND days <> 14) OR (drug_id > 36 AND days <> 21) OR (drug_id > 39 AND days <> 28) OR (drug_id > 42 AND days <> 7) OR (drug_id > 45 AND days <> 14) OR (drug_id > 48 AND days <> 21) OR (drug_id > 51 AND days <> 28) OR (drug_id > 54 AND days <> 7))
  AND ((drug_id > 4 AND days <> 7) OR (drug_id > 7 AND days <> 14) OR (drug_id > 10 AND days <> 21) OR (drug_id > 13 AND days <> 28) OR (drug_id > 16 AND days <> 7) OR (drug_id > 19 AND days <> 14) OR (drug_id > 22 AND days <> 21) OR (drug_id > 25 AND days <> 28) OR (drug_id > 28 AND days <> 7) OR (drug_id > 31 AND days <> 14) OR (drug_id > 34 AND days <> 21) OR (drug_id > 37 AND days <> 28) OR (drug_id > 40 AND days <> 7) OR (drug_id > 43 AND days <> 14) OR (drug_id > 46 AND days <> 21) OR (drug_id > 49 AND days <> 28) OR (drug_id > 52 AND days <> 7) OR (drug_id > 55 AND days <> 14))
  AND ((drug_id > 5 AND days <> 14) OR (drug_id > 8 AND days <> 21) OR (drug_id > 11 AND days <> 28) OR (drug_id > 14 AND days <> 7) OR (drug_id > 17 AND days <> 14) OR (drug_id > 20 AND days <> 21) OR (drug_id > 23 AND days <> 28) OR (drug_id > 26 AND days <> 7) OR (drug_id > 29 AND days <> 14) OR (drug_id > 32 AND days <> 21) OR (drug_id > 35 AND days <> 28) OR (drug_id > 38 AND days <> 7) OR (drug_id > 41 AND days <> 14) OR (drug_id > 44 AND days <> 21) OR (drug_id > 47 AND days <> 28) OR (drug_id > 50 AND days <> 7) OR (drug_id > 53 AND days <> 14) OR (drug_id > 56 AND days <> 21))
  AND ((drug_id > 6 AND days <> 21) OR (drug_id > 9 AND days <> 28) OR (drug_id > 12 AND days <> 7) OR (drug_id > 15 AND days <> 14) OR (drug_id > 18 AND days <> 21) OR (drug_id > 21 AND days <> 28) OR (drug_id > 24 AND days <> 7) OR (drug_id > 27 AND days <> 14) OR (drug_id > 30 AND days <> 21) OR (drug_id > 33 AND days <> 28) OR (drug_id > 36 AND days <> 7) OR (drug_id > 39 AND days <> 14) OR (drug_id > 42 AND days <> 21) OR (drug_id > 45 AND days <> 28) OR (drug_id > 48 AND days <> 7) OR (drug_id > 51 AND days <> 14) OR (drug_id > 54 AND days <> 21) OR (drug_id > 57 AND days <> 28))
  AND ((drug_id > 7 AND days <> 28) OR (drug_id > 10 AND days <> 7) OR (drug_id > 13 AND days <> 14) OR (drug_id > 16 AND days <> 21) OR (drug_id > 19 AND days <> 28) OR (drug_id > 22 AND days <> 7) OR (drug_id > 25 AND days <> 14) OR (drug_id > 28 AND days <> 21) OR (drug_id > 31 AND days <> 28) OR (drug_id > 34 AND days <> 7) OR (drug_id > 37 AND days <> 14) OR (drug_id > 40 AND days <> 21) OR (drug_id > 43 AND days <> 28) OR (drug_id > 46 AND days <> 7) OR (drug_id > 49 AND days <> 14) OR (drug_id > 52 AND days <> 21) OR (drug_id > 55 AND days <> 28) OR (drug_id > 58 AND days <> 7))
  AND ((drug_id > 8 AND days <> 7) OR (drug_id > 11 AND days <> 14) OR (drug_id > 14 AND days <> 21) OR (drug_id > 17 AND days <> 28) OR (drug_id > 20 AND days <> 7) OR (drug_id > 23 AND days <> 14) OR (drug_id > 26 AND days <> 21) OR (drug_id > 29 AND days <> 28) OR (drug_id > 32 AND days <> 7) OR (drug_id > 35 AND days <> 14) OR (drug_id > 38 AND days <> 21) OR (drug_id > 41 AND days <> 28) OR (drug_id > 44 AND days <> 7) OR (drug_id > 47 AND days <> 14) OR (drug_id > 50 AND days <> 21) OR (drug_id > 53 AND days <> 28) OR (drug_id > 56 AND days <> 7) OR (drug_id > 59 AND days <> 14))
  AND ((drug_id > 9 AND days <> 14) OR (drug_id > 12 AND days <> 21) OR (drug_id > 15 AND days <> 28) OR (drug_id > 18 AND days <> 7) OR (drug_id > 21 AND days <> 14) OR (drug_id > 24 AND days <> 21) OR (drug_id > 27 AND days <> 28) OR (drug_id > 30 AND days <> 7) OR (drug_id > 33 AND days <> 14) OR (drug_id > 36 AND days <> 21) OR (drug_id > 39 AND days <> 28) OR (drug_id > 42 AND days <> 7) OR (drug_id > 45 AND days <> 14) OR (drug_id > 48 AND days <> 21) OR (drug_id > 51 AND days <> 28) OR (drug_id > 54 AND days <> 7) OR (drug_id > 57 AND days <> 14) OR (drug_id > 60 AND days <> 21))
  AND ((drug_id > 10 AND days <> 21) OR (drug_id > 13 AND days <> 28) OR (drug_id > 16 AND days <> 7) OR (drug_id > 19 AND days <> 14) OR (drug_id > 22 AND days <> 21) OR (drug_id > 25 AND days <> 28) OR (drug_id > 28 AND days <> 7) OR (drug_id > 31 AND days <> 14) OR (drug_id > 34 AND days <> 21) OR (drug_id > 37 AND days <> 28) OR (drug_id > 40 AND days <> 7) OR (drug_id > 43 AND days <> 14) OR (drug_id > 46 AND days <> 21) OR (drug_id > 49 AND days <> 28) OR (drug_id > 52 AND days <> 7) OR (drug_id > 55 AND days <> 14) OR (drug_id > 58 AND days <> 21) OR (drug_id > 61 AND days <> 28))
  AND ((drug_id > 11 AND days <> 28) OR (drug_id > 14 AND days <> 7) OR (drug_id > 17 AND days <> 14) OR (drug_id > 20 AND days <> 21) OR (drug_id > 23 AND days <> 28) OR (drug_id > 26 AND days <> 7) OR (drug_id > 29 AND days <> 14) OR (drug_id > 32 AND days <> 21) OR (drug_id > 35 AND days <> 28) OR (drug_id > 38 AND days <> 7) OR (drug_id > 41 AND days <> 14) OR (drug_id > 44 AND days <> 21) OR (drug_id > 47 AND days <> 28) OR (drug_id > 50 AND days <> 7) OR (drug_id > 53 AND days <> 14) OR (drug_id > 56 AND days <> 21) OR (drug_id > 59 AND days <> 28) OR (drug_id > 62 AND days <> 7))
  AND ((drug_id > 12 AND days <> 7) OR (drug_id > 15 AND days <> 14) OR (drug_id > 18 AND days <> 21) OR (drug_id > 21 AND days <> 28) OR (drug_id > 24 AND days <> 7) OR (drug_id > 27 AND days <> 14) OR (drug_id > 30 AND days <> 21) OR (drug_id > 33 AND days <> 28) OR (drug_id > 36 AND days <> 7) OR (drug_id > 39 AND days <> 14) OR (drug_id > 42 AND days <> 21) OR (drug_id > 45 AND days <> 28) OR (drug_id > 48 AND days <> 7) OR (drug_id > 51 AND days <> 14) OR (drug_id > 54 AND days <> 21) OR (drug_id > 57 AND days <> 28) OR (drug_id > 60 AND days <> 7) OR (drug_id > 63 AND days <> 14))
  AND ((drug_id > 13 AND days <> 14) OR (drug_id > 16 AND days <> 21) OR (drug_id > 19 AND days <> 28) OR (drug_id > 22 AND days <> 7) OR (drug_id > 25 AND days <> 14) OR (drug_id > 28 AND days <> 21) OR (drug_id > 31 AND days <> 28) OR (drug_id > 34 AND days <> 7) OR (drug_id > 37 AND days <> 14) OR (drug_id > 40 AND days <> 21) OR (drug_id > 43 AND days <> 28) OR (drug_id > 46 AND days <> 7) OR (drug_id > 49 AND days <> 14) OR (drug_id > 52 AND days <> 21) OR (drug_id > 55 AND days <> 28) OR (drug_id > 58 AND days <> 7) OR (drug_id > 61 AND days <> 14) OR (drug_id > 64 AND days <> 21))
  AND ((drug_id > 14 AND days <> 21) OR (drug_id > 17 AND days <> 28) OR (drug_id > 20 AND days <> 7) OR (drug_id > 23 AND days <> 14) OR (drug_id > 26 AND days <> 21) OR (drug_id > 29 AND days <> 28) OR (drug_id > 32 AND days <> 7) OR (drug_id > 35 AND days <> 14) OR (drug_id > 38 AND days <> 21) OR (drug_id > 41 AND days <> 28) OR (drug_id > 44 AND days <> 7) OR (drug_id > 47 AND days <> 14) OR (drug_id > 50 AND days <> 21) OR (drug_id > 53 AND days <> 28) OR (drug_id > 56 AND days <> 7) OR (drug_id > 59 AND days <> 14) OR (drug_id > 62 AND days <> 21) OR (drug_id > 65 AND days <> 28))
  AND ((drug_id > 15 AND days <> 28) OR (drug_id > 18 AND days <> 7) OR (drug_id > 21 AND days <> 14) OR (drug_id > 24 AND days <> 21) OR (drug_id > 27 AND days <> 28) OR (drug_id > 30 AND days <> 7) OR (drug_id > 33 AND days <> 14) OR (drug_id > 36 AND days <> 21) OR (drug_id > 39 AND days <> 28) OR (drug_id > 42 AND days <> 7) OR (drug_id > 45 AND days <> 14) OR (drug_id > 48 AND days <> 21) OR (drug_id > 51 AND days <> 28) OR (drug_id > 54 AND days <> 7) OR (drug_id > 57 AND days <> 14) OR (drug_id > 60 AND days <> 21) OR (drug_id > 63 AND days <> 28) OR (drug_id > 66 AND days <> 7))
  AND ((drug_id > 16 AND days <> 7) OR (drug_id > 19 AND days <> 14) OR (drug_id > 22 AND days <> 21) OR (drug_id > 25 AND days <> 28) OR (drug_id > 28 AND days <> 7) OR (drug_id > 31 AND days <> 14) OR (drug_id > 34 AND days <> 21) OR (drug_id > 37 AND days <> 28) OR (drug_id > 40 AND days <> 7) OR (drug_id > 43 AND days <> 14) OR (drug_id > 46 AND days <> 21) OR (drug_id > 49 AND days <> 28) OR (drug_id > 52 AND days <> 7) OR (drug_id > 55 AND days <> 14) OR (drug_id > 58 AND days <> 21) OR (drug_id > 61 AND days <> 28) OR (drug_id > 64 AND days <> 7) OR (drug_id > 67 AND days <> 14))
  AND ((drug_id > 17 AND days <> 14) OR (drug_id > 20 AND days <> 21) OR (drug_id > 23 AND days <> 28) OR (drug_id > 26 AND days <> 7) OR (drug_id > 29 AND days <> 14) OR (drug_id > 32 AND days <> 21) OR (drug_id > 35 AND days <> 28) OR (drug_id > 38 AND days <> 7) OR (drug_id > 41 AND days <> 14) OR (drug_id > 44 AND days <> 21) OR (drug_id > 47 AND days <> 28) OR (drug_id > 50 AND days <> 7) OR (drug_id > 53 AND days <> 14) OR (drug_id > 56 AND days <> 21) OR (drug_id > 59 AND days <> 28) OR (drug_id > 62 AND days <> 7) OR (drug_id > 65 AND days <> 14) OR (drug_id > 68 AND days <> 21));
