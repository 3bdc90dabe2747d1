-- Cursors scroll, start fast, and name the row for WHERE CURRENT OF.
\i sql/include/setup.sql

BEGIN;
DECLARE sorted SCROLL CURSOR FOR SELECT s.id, p.zone FROM ships s LEFT JOIN ports p ON p.id = s.port_id ORDER BY s.id;
FETCH 3 FROM sorted;
FETCH BACKWARD 2 FROM sorted;
FETCH LAST FROM sorted;
FETCH ABSOLUTE 2 FROM sorted;

-- An aggregate cannot run backwards, so its rows are stored.
SELECT check_plan('DECLARE c SCROLL CURSOR FOR SELECT count(*) FROM ships, ports', '^Materialize');
DECLARE grouped SCROLL CURSOR FOR
SELECT port_id, count(*), (SELECT max(zone) FROM ports) FROM ships GROUP BY port_id ORDER BY port_id;
FETCH ALL FROM grouped;
FETCH BACKWARD ALL FROM grouped;

DECLARE held CURSOR WITH HOLD FOR SELECT id FROM ships JOIN ports USING (id) ORDER BY id;
FETCH held;
COMMIT;
FETCH ALL FROM held;
CLOSE held;

BEGIN;
DECLARE plain CURSOR FOR SELECT id FROM ships WHERE tons = 70;
FETCH plain;
UPDATE ships SET tons = 71 WHERE CURRENT OF plain RETURNING *;
DECLARE locking CURSOR FOR SELECT s.id FROM ships s JOIN ports p ON p.id = s.port_id ORDER BY s.id FOR UPDATE OF s;
FETCH locking;
DELETE FROM ships WHERE CURRENT OF locking RETURNING *;
-- As a join, this subquery would hide the scan from WHERE CURRENT OF.
SET LOCAL optimizer.on_fallback = notice;
DECLARE filtered CURSOR FOR SELECT id FROM ships s WHERE port_id = (SELECT max(id) FROM ports WHERE id = s.port_id AND id > 1);
FETCH filtered;
UPDATE ships SET tons = 72 WHERE CURRENT OF filtered RETURNING *;
DECLARE inlined CURSOR FOR WITH s AS (SELECT * FROM ships)
SELECT id FROM s WHERE port_id = (SELECT max(id) FROM ports WHERE id = s.port_id AND id > 1);
FETCH inlined;
UPDATE ships SET tons = 73 WHERE CURRENT OF inlined RETURNING *;
DECLARE appended CURSOR FOR
SELECT id FROM ships s WHERE port_id = (SELECT max(id) FROM ports WHERE id = s.port_id AND id > 1) UNION ALL SELECT id FROM ports;
FETCH appended;
UPDATE ships SET tons = 74 WHERE CURRENT OF appended RETURNING *;
COMMIT;

-- The index is in no relation to the heap, so it wins only for the first rows.
CREATE TABLE crates AS SELECT g * 7919 % 20011 AS id, repeat('x', 100) AS label FROM generate_series(1, 20000) g;
CREATE INDEX ON crates (id);
ANALYZE crates;
SET random_page_cost = 400;
SET cursor_tuple_fraction = 0.0001;
SELECT check_plan('DECLARE c CURSOR FOR SELECT * FROM crates ORDER BY id', 'Index Scan', 'Sort');
SET cursor_tuple_fraction = 1;
SELECT check_plan('DECLARE c CURSOR FOR SELECT * FROM crates ORDER BY id', 'Sort');
