-- Filters that keep far more rows than the statistics suggest.

-- case: eav-filters-underestimated-2
-- about: Django joins the attribute table once for each chained filter, and the underestimated matches are all collected for one page.
-- query
SELECT "product"."id", "product"."sku", "product"."price" FROM "product"
INNER JOIN "property" ON ("product"."id" = "property"."product_id")
INNER JOIN "property" T3 ON ("product"."id" = T3."product_id")
INNER JOIN "property" T4 ON ("product"."id" = T4."product_id")
WHERE ("property"."attribute_id" = 1 AND "property"."value" = 'new' AND T3."attribute_id" = 2 AND T3."value" IN ('cotton', 'silk')
       AND T4."attribute_id" = 3 AND T4."value" = 'child')
ORDER BY "product"."sku" ASC LIMIT 48;
-- reference
SELECT p.id, p.sku, p.price FROM product p
WHERE (SELECT value FROM property WHERE product_id = p.id AND attribute_id = 1) = 'new'
  AND (SELECT value FROM property WHERE product_id = p.id AND attribute_id = 2) IN ('cotton', 'silk')
  AND (SELECT value FROM property WHERE product_id = p.id AND attribute_id = 3) = 'child'
ORDER BY p.sku LIMIT 48;

-- case: eav-filters-underestimated-3
-- about: Prisma's relation filters are IN subqueries, four of which look so selective that the index on the order goes unused.
-- query
SELECT "public"."product"."id", "public"."product"."name" FROM "public"."product"
WHERE (("public"."product"."id") IN (SELECT "t1"."product_id" FROM "public"."property" AS "t1"
                                     WHERE ("t1"."attribute_id" = 1 AND "t1"."value" = 'new' AND "t1"."product_id" IS NOT NULL))
   AND ("public"."product"."id") IN (SELECT "t2"."product_id" FROM "public"."property" AS "t2"
                                     WHERE ("t2"."attribute_id" = 2 AND "t2"."value" = 'cotton' AND "t2"."product_id" IS NOT NULL))
   AND ("public"."product"."id") IN (SELECT "t3"."product_id" FROM "public"."property" AS "t3"
                                     WHERE ("t3"."attribute_id" = 3 AND "t3"."value" = 'adult' AND "t3"."product_id" IS NOT NULL))
   AND ("public"."product"."id") IN (SELECT "t4"."product_id" FROM "public"."property" AS "t4"
                                     WHERE ("t4"."attribute_id" = 4 AND "t4"."value" = 'parcel' AND "t4"."product_id" IS NOT NULL)))
ORDER BY "public"."product"."listed_at" DESC, "public"."product"."id" ASC LIMIT 20 OFFSET 20;
-- reference
SELECT p.id, p.name FROM product p
WHERE (SELECT count(*) FROM property WHERE product_id = p.id
       AND (attribute_id, value) IN ((1, 'new'), (2, 'cotton'), (3, 'adult'), (4, 'parcel'))) = 4
ORDER BY p.listed_at DESC, p.id LIMIT 20 OFFSET 20;

-- case: jsonb-filters-misestimated-2
-- about: Django's JSONField look-ups compare jsonb values by key and path, on both sides of an EXISTS that becomes a nested loop.
-- query
SELECT COUNT(*) AS "__count" FROM "offer"
WHERE (("offer"."payload" -> 'state') = '"draft"'::jsonb AND ("offer"."payload" #> ARRAY['delivery', 'mode']) = '"road"'::jsonb
  AND ("offer"."payload" -> 'units') < '200'::jsonb
  AND EXISTS(SELECT 1 AS "a" FROM "supplier" U0
             WHERE (U0."code" = ("offer"."supplier_code") AND (U0."details" -> 'verified') = 'true'::jsonb
                    AND (U0."details" #> ARRAY['terms', 'days']) = '60'::jsonb) LIMIT 1));
-- reference
SELECT count(*) AS "__count" FROM offer
WHERE payload -> 'state' = '"draft"' AND payload #> '{delivery,mode}' = '"road"' AND payload -> 'units' < '200'
  AND (supplier_code IN (SELECT code FROM supplier WHERE details -> 'verified' = 'true' AND details #> '{terms,days}' = '60')) IS TRUE;

-- case: jsonb-filters-misestimated-3
-- about: EF Core casts the fields of owned JSON entities, and a left join of two sides estimated at one row becomes a nested loop.
-- query
SELECT o.id, s0.id AS "SupplierId" FROM offer AS o
LEFT JOIN (SELECT s.id, s.code FROM supplier AS s
           WHERE (s.details #>> '{terms,currency}') = 'USD' AND (CAST(s.details #>> '{terms,days}' AS integer)) IN (30, 60)) AS s0
  ON o.supplier_code = s0.code
WHERE (o.payload ->> 'state') = 'draft' AND (CAST(o.payload #>> '{delivery,zone}' AS integer)) = 0 AND (o.payload #>> '{delivery,mode}') = 'sea'
ORDER BY o.id, s0.id;
-- reference
SELECT o.id, s.id AS "SupplierId" FROM offer o
LEFT JOIN supplier s ON s.code = o.supplier_code
 AND CASE WHEN s.details #>> '{terms,currency}' = 'USD' THEN (s.details #>> '{terms,days}')::int IN (30, 60) END
WHERE CASE WHEN o.payload ->> 'state' = 'draft' THEN (o.payload #>> '{delivery,zone}')::int = 0 AND o.payload #>> '{delivery,mode}' = 'sea' END
ORDER BY o.id, s.id;

-- case: new-tenant-not-in-statistics-2
-- about: Rails' where.missing is a left join with IS NULL, which for a list imported since ANALYZE runs as a nested loop.
-- query
SELECT "subscriber"."id", "subscriber"."email" FROM "subscriber"
LEFT OUTER JOIN "bounce" ON "bounce"."list_id" = "subscriber"."list_id" AND "bounce"."email" = "subscriber"."email"
WHERE "subscriber"."list_id" = '00000000-0000-4000-8000-000000000026' AND "bounce"."id" IS NULL
ORDER BY "subscriber"."email" ASC LIMIT 100;
-- reference
SELECT id, email FROM subscriber
WHERE list_id = '00000000-0000-4000-8000-000000000026'
  AND email NOT IN (SELECT email FROM bounce WHERE list_id = '00000000-0000-4000-8000-000000000026')
ORDER BY email LIMIT 100;

-- case: new-tenant-not-in-statistics-3
-- about: EF Core's global query filter repeats the new tenant on both sides of an inner join, and each is estimated at one row.
-- query
SELECT b0.kind AS "Kind", count(*)::int AS "Count", COALESCE(sum(s.opens), 0)::int AS "Opens" FROM subscriber AS s
INNER JOIN (SELECT b.email, b.kind FROM bounce AS b WHERE b.list_id = '00000000-0000-4000-8000-000000000026') AS b0 ON s.email = b0.email
WHERE s.list_id = '00000000-0000-4000-8000-000000000026' GROUP BY b0.kind ORDER BY b0.kind;
-- reference
SELECT kind AS "Kind", count(*)::int AS "Count", sum(opens)::int AS "Opens"
FROM (SELECT b.kind, s.opens FROM (SELECT * FROM subscriber WHERE list_id = '00000000-0000-4000-8000-000000000026') s
      FULL JOIN (SELECT * FROM bounce WHERE list_id = '00000000-0000-4000-8000-000000000026') b USING (email) OFFSET 0) j
WHERE kind IS NOT NULL AND opens IS NOT NULL GROUP BY kind ORDER BY kind;
