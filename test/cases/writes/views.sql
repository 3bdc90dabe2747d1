-- about: Writes through updatable views, their check options, and views with INSTEAD OF triggers.
-- setup
CREATE TABLE shelf (id int PRIMARY KEY, is_open boolean);
CREATE TABLE book (id int PRIMARY KEY, shelf_id int, pages int DEFAULT 100, title text);
CREATE TABLE journal (entry text);
INSERT INTO shelf VALUES (1, true), (2, true), (3, false);
INSERT INTO book SELECT g, 1 + g % 3, g * 40, 'b' || g FROM generate_series(1, 12) g;
ANALYZE shelf, book;
CREATE VIEW thin AS SELECT title AS name, id, pages, pages / 2 AS leaves, shelf_id FROM book WHERE pages < 300;
CREATE VIEW on_show AS SELECT * FROM thin t WHERE EXISTS (SELECT FROM shelf s WHERE s.id = t.shelf_id AND is_open)
WITH LOCAL CHECK OPTION;
CREATE VIEW strictly_on_show AS SELECT * FROM on_show WHERE id < 50 WITH CASCADED CHECK OPTION;
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM book WHERE pages <> 80 WITH CHECK OPTION;
CREATE VIEW placed AS SELECT b.id, b.title, s.is_open FROM book b JOIN shelf s ON s.id = b.shelf_id;
CREATE VIEW filled AS SELECT shelf_id AS id, count(*) AS books FROM book GROUP BY 1;
CREATE FUNCTION note_instead() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO journal VALUES (concat_ws(' ', TG_OP, OLD, NEW));
  RETURN CASE WHEN OLD.id = 2 THEN NULL WHEN TG_OP = 'DELETE' THEN OLD ELSE NEW END;
END $$;
CREATE TRIGGER instead INSTEAD OF INSERT OR UPDATE OR DELETE ON placed FOR EACH ROW EXECUTE FUNCTION note_instead();
CREATE TRIGGER instead INSTEAD OF UPDATE OR DELETE ON filled FOR EACH ROW EXECUTE FUNCTION note_instead();
CREATE FUNCTION per_page(pages int) RETURNS int LANGUAGE plpgsql COST 0.001 AS 'BEGIN RETURN 1000 / (pages - 80); END';
-- writes
UPDATE thin SET pages = pages + 200 WHERE leaves > 50 RETURNING *, thin;
UPDATE thin t SET name = s.is_open FROM shelf s WHERE s.id = t.shelf_id RETURNING name, leaves;
DELETE FROM thin WHERE shelf_id IN (SELECT id FROM shelf WHERE is_open) RETURNING leaves;
INSERT INTO thin (id, name) VALUES (1, 'again'), (20, 'new') ON CONFLICT (id) DO UPDATE SET name = excluded.name || thin.leaves
RETURNING *;
UPDATE on_show SET pages = 900 RETURNING id;
UPDATE on_show SET shelf_id = 3 - shelf_id;
UPDATE on_show SET shelf_id = 3 WHERE id = 1;
UPDATE strictly_on_show SET pages = 900;
INSERT INTO on_show (id, shelf_id) SELECT id + 20, id FROM shelf WHERE is_open RETURNING *;
INSERT INTO on_show (id, shelf_id) SELECT id + 20, id FROM shelf;
INSERT INTO on_show (id, shelf_id) VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET shelf_id = 3;
-- The function divides by zero if it is shown the hidden row.
DELETE FROM guarded WHERE per_page(pages) > 5 RETURNING id;
UPDATE guarded g SET title = 'x' FROM shelf s WHERE s.id = g.shelf_id AND per_page(g.pages) > s.id;
UPDATE guarded SET pages = 80 WHERE id = 1;
UPDATE shelf s SET is_open = NULL FROM guarded g WHERE g.id = s.id AND per_page(g.pages) > 0;
INSERT INTO placed SELECT id + 20, 'new', is_open FROM shelf RETURNING *;
UPDATE placed SET title = title || '!' WHERE id < 5 RETURNING *;
UPDATE placed p SET is_open = s.is_open FROM shelf s WHERE s.id = p.id RETURNING p, s.id;
UPDATE placed p SET (title, is_open) = (SELECT 'shelf', is_open FROM shelf WHERE id = p.id);
-- A view's row has no identity, so its trigger fires for every match.
DELETE FROM placed p USING book b WHERE b.shelf_id = p.id RETURNING p.id;
DELETE FROM placed WHERE id IN (SELECT shelf_id FROM book) OR id IN (SELECT id * 3 FROM shelf);
UPDATE filled SET books = books + 1 RETURNING *;
-- needs PostgreSQL 17
MERGE INTO on_show v USING shelf s ON s.id = v.id WHEN MATCHED THEN UPDATE SET pages = leaves
WHEN NOT MATCHED THEN INSERT (id, shelf_id) VALUES (s.id + 20, 1) RETURNING merge_action(), v.*;
-- needs PostgreSQL 17
MERGE INTO on_show v USING shelf s ON s.id = v.id WHEN MATCHED THEN UPDATE SET shelf_id = 3;
-- needs PostgreSQL 17
MERGE INTO placed p USING (VALUES (1), (30)) v (id) ON v.id = p.id WHEN MATCHED THEN UPDATE SET title = 'm'
WHEN NOT MATCHED THEN INSERT VALUES (v.id) WHEN NOT MATCHED BY SOURCE AND p.id > 10 THEN DELETE RETURNING p.*;
-- needs PostgreSQL 18
UPDATE thin SET pages = pages * 2 RETURNING old.leaves, new.leaves, old, new;
-- needs PostgreSQL 18
DELETE FROM thin RETURNING old.leaves, new.leaves, new IS NULL;
