-- Recursive queries that touch a small part of their tables.

-- case: filter-on-recursive-view-2
-- about: SQLAlchemy's recursive cte() builds the path of every category, and only then keeps three roots.
-- query
WITH RECURSIVE tree(id, root_id, path) AS (
  SELECT category.id AS id, category.id AS root_id, CAST(category.name AS TEXT) AS path FROM category WHERE category.parent_id IS NULL
  UNION ALL
  SELECT category_1.id AS id, tree_1.root_id AS root_id, tree_1.path || ' / ' || category_1.name AS anon_1
  FROM category AS category_1, tree AS tree_1 WHERE category_1.parent_id = tree_1.id)
SELECT tree.root_id, tree.id, tree.path FROM tree WHERE tree.root_id IN (12, 640, 1999) ORDER BY tree.path;
-- reference
WITH RECURSIVE tree (id, root_id, path) AS (
  SELECT id, id, name::text FROM category WHERE parent_id IS NULL AND id IN (12, 640, 1999)
  UNION ALL
  SELECT c.id, t.root_id, t.path || ' / ' || c.name FROM tree t JOIN category c ON c.parent_id = t.id)
SELECT root_id, id, path FROM tree ORDER BY path;

-- case: filter-on-recursive-view-3
-- about: Rails joins a model backed by a recursive closure view, which is expanded for all ancestors to read one.
-- query
SELECT "product"."id", "product"."name" FROM "product"
INNER JOIN "category_closure" ON "category_closure"."descendant_id" = "product"."category_id"
WHERE "category_closure"."ancestor_id" = 2750 AND "product"."deleted_at" IS NULL ORDER BY "product"."name" ASC;
-- reference
WITH RECURSIVE below AS (
  SELECT id FROM category WHERE id = 2750
  UNION ALL
  SELECT c.id FROM below b JOIN category c ON c.parent_id = b.id)
SELECT p.id, p.name FROM product p JOIN below b ON b.id = p.category_id WHERE p.deleted_at IS NULL ORDER BY p.name;

-- case: recursive-cte-overestimated-2
-- about: Rails' with_recursive follows a thread of seven messages, but the replies to announcements make each step a scan of the table.
-- query
WITH RECURSIVE "thread" AS (
  (SELECT "message"."id" FROM "message" WHERE "message"."reply_to_id" = 420000)
  UNION
  (SELECT "message"."id" FROM "message" INNER JOIN "thread" ON "message"."reply_to_id" = "thread"."id"))
SELECT "message"."id", "message"."subject", "message"."sent_at" FROM "message"
WHERE "message"."id" IN (SELECT "thread"."id" FROM "thread") ORDER BY "message"."sent_at" ASC;
-- reference
WITH RECURSIVE thread AS (
  SELECT id FROM message WHERE reply_to_id = 420000
  UNION
  SELECT m.id FROM thread t, LATERAL (SELECT id FROM message WHERE reply_to_id = t.id OFFSET 0) m)
SELECT id, subject, sent_at FROM message WHERE id = ANY (ARRAY(SELECT id FROM thread)) ORDER BY sent_at;

-- case: recursive-cte-overestimated-3
-- about: django-cte walks a few referrals by uuid, which are estimated at thousands, so all purchases are scanned to sum theirs.
-- query
WITH RECURSIVE "cte" AS (
  (SELECT "customer"."id", 0 AS "level" FROM "customer" WHERE "customer"."id" = '6139207a-b78f-6efc-38a0-3a687c5f7571'::uuid)
  UNION ALL
  (SELECT "customer"."id", ("cte"."level" + 1) AS "level" FROM "customer" INNER JOIN "cte" ON "customer"."referrer_id" = ("cte"."id")))
SELECT "cte"."level" AS "level", COUNT("purchase"."id") AS "purchases", SUM("purchase"."cents") AS "revenue"
FROM "cte" LEFT OUTER JOIN "purchase" ON "purchase"."customer_id" = ("cte"."id") GROUP BY 1 ORDER BY 1 ASC;
-- reference
WITH RECURSIVE downline AS (
  SELECT id, 0 AS level FROM customer WHERE id = '6139207a-b78f-6efc-38a0-3a687c5f7571'
  UNION ALL
  SELECT c.id, d.level + 1 FROM downline d, LATERAL (SELECT id FROM customer WHERE referrer_id = d.id OFFSET 0) c)
SELECT d.level, count(p.id) AS purchases, sum(p.cents) AS revenue
FROM downline d LEFT JOIN LATERAL (SELECT id, cents FROM purchase WHERE customer_id = d.id OFFSET 0) p ON true GROUP BY 1 ORDER BY 1;
