-- about: Each trigger fires as often as under the stock planner and sees the same rows, also in transition tables.
-- setup
CREATE TABLE fired (what text);
CREATE TABLE herd (id int PRIMARY KEY, size int);
CREATE TABLE goat (id int PRIMARY KEY, herd_id int REFERENCES herd ON UPDATE CASCADE ON DELETE CASCADE, age int);
CREATE TABLE pen (id int, age int) PARTITION BY RANGE (age);
CREATE TABLE pen_young PARTITION OF pen FOR VALUES FROM (0) TO (5);
CREATE TABLE pen_old (age int, id int);
ALTER TABLE pen ATTACH PARTITION pen_old DEFAULT;
INSERT INTO herd VALUES (1, 0), (2, 0), (3, 0);
INSERT INTO goat SELECT g, 1 + g % 2, g FROM generate_series(1, 8) g;
INSERT INTO pen SELECT id, age FROM goat;
ANALYZE herd, goat, pen;
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO fired VALUES (concat_ws(' ', TG_NAME, TG_TABLE_NAME, TG_OP, OLD, NEW));
  RETURN coalesce(NEW, OLD);
END $$;
CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.age := NEW.age + 100;
  RETURN CASE WHEN NEW.id <> 3 THEN NEW END;
END $$;
CREATE FUNCTION compare() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO fired SELECT concat_ws(' ', 'changed', w, n) FROM was w FULL JOIN now n USING (id);
  UPDATE herd h SET size = size + (SELECT count(*) FROM now WHERE now.id % 3 = h.id) WHERE id IN (SELECT id FROM was);
  RETURN NULL;
END $$;
CREATE FUNCTION count_out() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM pen USING was WHERE was.id = pen.id;
  RETURN NULL;
END $$;
CREATE TRIGGER a_before BEFORE INSERT OR UPDATE OR DELETE ON goat FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER b_meddle BEFORE UPDATE OF age ON goat FOR EACH ROW EXECUTE FUNCTION meddle();
CREATE TRIGGER c_after AFTER UPDATE ON goat FOR EACH ROW WHEN (new.age <> old.age) EXECUTE FUNCTION note();
CREATE TRIGGER d_once BEFORE INSERT OR UPDATE OR DELETE ON goat EXECUTE FUNCTION note();
CREATE TRIGGER e_compare AFTER UPDATE ON goat REFERENCING OLD TABLE was NEW TABLE now EXECUTE FUNCTION compare();
CREATE TRIGGER f_count AFTER DELETE ON goat REFERENCING OLD TABLE was EXECUTE FUNCTION count_out();
CREATE TRIGGER a_before BEFORE INSERT OR UPDATE OR DELETE ON pen FOR EACH ROW EXECUTE FUNCTION note();
CREATE TRIGGER d_once AFTER UPDATE OR DELETE ON pen EXECUTE FUNCTION note();
CREATE TRIGGER e_compare AFTER UPDATE ON pen REFERENCING OLD TABLE was NEW TABLE now EXECUTE FUNCTION compare();
-- writes
UPDATE goat SET age = age + 1 WHERE id < 6 RETURNING *;
UPDATE goat SET herd_id = 3 WHERE id < 6 RETURNING *;
UPDATE goat SET age = age WHERE id = 1;
UPDATE goat SET age = 0 WHERE false;
UPDATE goat g SET age = 0 FROM pen p WHERE p.id % 2 = g.id % 2 AND g.id <> 3;
-- A row that its trigger skips stays as it was, so the trigger fires again for each further match.
UPDATE goat g SET age = 0 FROM pen p WHERE p.id % 2 = g.id % 2;
UPDATE goat SET age = 0 WHERE id IN (SELECT id FROM herd) OR age IN (SELECT id + 1 FROM herd);
DELETE FROM goat g USING pen p WHERE p.age > g.age + 4 RETURNING g.id;
DELETE FROM herd WHERE id IN (SELECT herd_id FROM goat WHERE age = 2);
UPDATE herd SET id = id + 10 WHERE id = 1;
UPDATE goat SET herd_id = 9 WHERE id = 1;
INSERT INTO goat SELECT id * 4, id, 0 FROM herd ON CONFLICT (id) DO UPDATE SET age = excluded.age RETURNING *;
UPDATE pen SET age = age + 2 RETURNING *;
UPDATE pen SET age = 0 WHERE age < 0 AND age > 9;
DELETE FROM pen WHERE false;
MERGE INTO goat g USING (VALUES (1), (2), (3), (20)) v (id) ON v.id = g.id
WHEN MATCHED AND g.age = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET age = 0 WHEN NOT MATCHED THEN INSERT VALUES (v.id, 1, 0);
MERGE INTO goat g USING herd h ON false WHEN MATCHED THEN DELETE;
