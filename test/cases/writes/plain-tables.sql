-- about: UPDATE, DELETE and INSERT over plain tables, with joins, subqueries and RETURNING.
-- setup
CREATE TABLE depot (id int PRIMARY KEY, zone text, rate int);
CREATE TABLE crate (id int PRIMARY KEY, gone text, depot_id int, weight int DEFAULT 5 CHECK (weight < 1000), tags int[]);
CREATE TABLE scan (crate_id int, gate int);
ALTER TABLE crate DROP COLUMN gone;
INSERT INTO depot VALUES (1, 'north', 2), (2, 'north', 3), (3, 'south', NULL), (4, NULL, 7);
INSERT INTO crate SELECT g, nullif(g % 6, 0), g * 3 % 17, ARRAY[g, g + 1] FROM generate_series(1, 30) g;
INSERT INTO scan SELECT nullif(g % 12, 0), g % 4 FROM generate_series(1, 40) g;
CREATE INDEX ON crate (depot_id);
CREATE INDEX ON crate (weight);
ANALYZE depot, crate, scan;
-- writes
UPDATE crate SET weight = weight + 1;
UPDATE crate SET weight = DEFAULT, tags[2] = id, tags[3] = 0 WHERE id = 4 RETURNING *;
UPDATE crate SET weight = depot_id, depot_id = weight WHERE id < 5 RETURNING crate;
UPDATE crate SET weight = 1 WHERE false RETURNING id;
UPDATE crate SET weight = 1 WHERE id = 1 AND id = 2;
-- The index that finds the rows gets their new versions.
UPDATE crate SET weight = weight + 4 WHERE weight > 3;
UPDATE crate SET weight = (SELECT max(weight) + 1 FROM crate);
UPDATE crate c SET weight = (SELECT sum(weight) FROM crate o WHERE o.id < c.id);
UPDATE crate SET weight = 1000 WHERE id = 9;
UPDATE crate SET id = 1 WHERE id = 2;
UPDATE crate c SET weight = d.rate FROM depot d WHERE d.id = c.depot_id RETURNING c.id, d.zone, d.*, d, d.ctid;
-- Several rows match, and the target changes once.
UPDATE crate c SET weight = weight + 100 FROM scan s WHERE s.crate_id = c.id RETURNING c.id, c.weight;
UPDATE crate c SET weight = o.weight FROM crate o WHERE o.id = c.id + 1;
UPDATE crate c SET weight = s.n FROM (SELECT crate_id, count(*) AS n FROM scan GROUP BY 1) s WHERE s.crate_id = c.id
RETURNING c.id, s;
UPDATE crate c SET weight = v.w FROM (VALUES (1, 50), (2, 60), (99, 70)) v (id, w) WHERE v.id = c.id RETURNING v.w;
UPDATE crate c SET weight = u.n FROM unnest(ARRAY[7, 3]) WITH ORDINALITY u (id, n) WHERE u.id = c.id;
UPDATE crate c SET weight = coalesce(o.rate, -1) FROM depot d LEFT JOIN depot o ON o.id = d.id + 2
WHERE d.id = c.depot_id RETURNING c.id, o.zone, o IS NULL;
UPDATE crate c SET weight = l.n FROM depot d, LATERAL (SELECT count(*) AS n FROM scan WHERE gate = d.id) l
WHERE d.id = c.depot_id;
UPDATE crate c SET weight = 0 FROM (SELECT id FROM depot UNION ALL SELECT gate + 10 FROM scan) u WHERE u.id = c.id;
UPDATE crate c SET weight = (SELECT count(*) FROM scan s WHERE s.crate_id = c.id),
  depot_id = (SELECT max(gate) FROM scan s WHERE s.crate_id = c.id);
UPDATE crate c SET weight = (SELECT gate FROM scan s WHERE s.crate_id = c.id);
-- The subquery has several rows only for crates that the statement leaves alone.
UPDATE crate c SET weight = (SELECT gate FROM scan s WHERE s.crate_id = c.id) WHERE id > 20;
UPDATE crate SET weight = 100 / weight WHERE id IN (SELECT id FROM crate WHERE weight <> 0);
UPDATE crate c SET weight = 2 WHERE id < 9 RETURNING id, (SELECT weight FROM crate o WHERE o.id = c.id),
  depot_id IN (SELECT id FROM depot), (SELECT count(*) FROM scan), tableoid::regclass;
DELETE FROM crate;
DELETE FROM ONLY crate WHERE ctid = '(0,3)' RETURNING ctid, *;
DELETE FROM crate c USING scan s WHERE s.crate_id = c.id RETURNING c.id;
DELETE FROM crate c USING scan s, depot d WHERE s.crate_id = c.id AND d.id = c.depot_id RETURNING c.id, d.zone;
DELETE FROM crate USING depot;
DELETE FROM crate WHERE id IN (SELECT crate_id FROM scan) OR depot_id IN (SELECT id FROM depot WHERE zone = 'south');
DELETE FROM crate WHERE id NOT IN (SELECT crate_id FROM scan);
DELETE FROM crate WHERE id NOT IN (SELECT crate_id FROM scan WHERE crate_id IS NOT NULL);
DELETE FROM crate c WHERE NOT EXISTS (SELECT FROM depot d WHERE d.id = c.depot_id);
DELETE FROM crate c WHERE weight > (SELECT avg(weight) FROM crate o WHERE o.depot_id = c.depot_id);
DELETE FROM crate WHERE id IN (SELECT id FROM crate ORDER BY weight, id LIMIT 7) RETURNING id;
DELETE FROM crate WHERE ctid = ANY (ARRAY(SELECT ctid FROM crate ORDER BY id DESC LIMIT 3));
-- Equal rows have different addresses.
DELETE FROM scan WHERE crate_id IN (SELECT id FROM crate WHERE weight < 9) OR gate IN (SELECT rate FROM depot);
DELETE FROM scan s USING scan o WHERE o.crate_id = s.crate_id AND o.ctid < s.ctid;
DELETE FROM scan WHERE crate_id IN (SELECT crate_id FROM scan ORDER BY crate_id LIMIT 1);
INSERT INTO scan DEFAULT VALUES RETURNING *;
INSERT INTO crate (id) VALUES (40), ((SELECT max(id) + 1 FROM crate)) RETURNING *;
INSERT INTO scan SELECT * FROM scan RETURNING gate + (SELECT count(*) FROM scan);
INSERT INTO crate (id, tags[1]) SELECT id + 100, rate FROM depot RETURNING crate;
-- setup
PREPARE move (int, int) AS UPDATE crate c SET weight = $2 FROM depot d WHERE d.id = c.depot_id AND d.rate = $1;
-- writes
EXECUTE move(3, 77);
