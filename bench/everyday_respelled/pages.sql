-- Pages of a list, their totals and their nested children.

-- case: distinct-page-over-joins-2
-- about: TypeORM's skip and take pick a page of ids with DISTINCT over joins to children that cannot change it.
-- query
SELECT DISTINCT "distinctAlias"."Product_id" AS "ids_Product_id", "distinctAlias"."Product_price"
FROM (SELECT "Product"."id" AS "Product_id", "Product"."name" AS "Product_name", "Product"."price" AS "Product_price",
             "variants"."id" AS "variants_id", "variants"."stock" AS "variants_stock",
             "reviews"."id" AS "reviews_id", "author"."email" AS "author_email"
      FROM "product" "Product"
      LEFT JOIN "variant" "variants" ON "variants"."product_id" = "Product"."id"
      LEFT JOIN "review" "reviews" ON "reviews"."product_id" = "Product"."id" AND ("reviews"."stars" >= 3)
      LEFT JOIN "customer" "author" ON "author"."id" = "reviews"."author_id"
      WHERE ("Product"."deleted_at" IS NULL)) "distinctAlias"
ORDER BY "distinctAlias"."Product_price" DESC, "Product_id" ASC LIMIT 30 OFFSET 60;
-- reference
SELECT id AS "ids_Product_id", price AS "Product_price" FROM product WHERE deleted_at IS NULL ORDER BY price DESC, id LIMIT 30 OFFSET 60;

-- case: distinct-page-over-joins-3
-- about: Hibernate sends select distinct of a whole entity, over left joins that a criteria query added for unused filters.
-- query
select distinct c1_0.id, c1_0.email, c1_0.joined_at, c1_0.referrer_id
from customer c1_0 left join address a1_0 on c1_0.id = a1_0.customer_id left join review r1_0 on c1_0.id = r1_0.author_id
where 1 = 1 and c1_0.email like '%@example.org' escape ''
order by c1_0.joined_at desc, c1_0.id offset 0 rows fetch first 20 rows only;
-- reference
SELECT id, email, joined_at, referrer_id FROM customer WHERE email LIKE '%@example.org' ORDER BY joined_at DESC, id LIMIT 20;

-- case: in-subquery-order-by-limit-2
-- about: Rails' where(shop_id: ids) with a list of ids sorts all their rows, although the page lies at the end of each shop's index range.
-- query
SELECT "purchase".* FROM "purchase"
WHERE "purchase"."shop_id" IN (3, 14, 15, 26, 35, 58, 79, 93, 97, 116, 128, 141, 159, 173, 197, 205, 223, 238, 246, 264, 279, 288, 307, 327,
                               338, 351, 375, 384, 393, 399)
ORDER BY "purchase"."placed_at" DESC, "purchase"."id" DESC LIMIT 25;
-- reference
SELECT p.* FROM unnest('{3,14,15,26,35,58,79,93,97,116,128,141,159,173,197,205,223,238,246,264,279,288,307,327,338,351,375,384,393,399}'::bigint[]) s (id),
     LATERAL (SELECT * FROM purchase WHERE shop_id = s.id ORDER BY placed_at DESC, id DESC LIMIT 25) p
ORDER BY p.placed_at DESC, p.id DESC LIMIT 25;

-- case: in-subquery-order-by-limit-3
-- about: Django filters through a foreign key with a join, and the second page of a country's purchases sorts all of them.
-- query
SELECT "purchase"."id", "purchase"."cents", "purchase"."placed_at", "shop"."slug"
FROM "purchase" INNER JOIN "shop" ON ("purchase"."shop_id" = "shop"."id")
WHERE ("shop"."country" = 'NL' AND "purchase"."placed_at" >= '2025-02-01T00:00:00+00:00'::timestamptz)
ORDER BY "purchase"."placed_at" ASC, "purchase"."id" ASC LIMIT 15 OFFSET 15;
-- reference
SELECT p.id, p.cents, p.placed_at, s.slug FROM shop s,
     LATERAL (SELECT * FROM purchase WHERE shop_id = s.id AND placed_at >= '2025-02-01 00:00+00' ORDER BY placed_at, id LIMIT 30) p
WHERE s.country = 'NL' ORDER BY p.placed_at, p.id LIMIT 15 OFFSET 15;

-- case: nested-json-per-parent-2
-- about: Drizzle's relational query builds arrays in nested lateral joins, which read the shop's variants again for every product.
-- query
select "product"."id", "product"."name", "product_variants"."data"::text as "variants"
from "product" "product"
left join lateral (
  select coalesce(json_agg(json_build_array("product_variants"."id", "product_variants"."stock", "product_variants_colour"."data")
                           order by "product_variants"."id" asc), '[]'::json) as "data"
  from (select *, row_number() over (order by "product_variants"."id" asc) from "variant" "product_variants"
        where ("product_variants"."product_id" = "product"."id" and "product_variants"."shop_id" = 42)
        order by "product_variants"."id" asc) "product_variants"
  left join lateral (
    select json_build_array("product_variants_colour"."name") as "data"
    from (select * from "colour" "product_variants_colour" where "product_variants_colour"."id" = "product_variants"."colour_id" limit 1)
         "product_variants_colour") "product_variants_colour" on true) "product_variants" on true
where "product"."shop_id" = 42 order by "product"."id" asc;
-- reference
SELECT p.id, p.name, coalesce(v.data, '[]')::text AS variants FROM product p
LEFT JOIN (SELECT v.product_id,
                  json_agg(json_build_array(v.id, v.stock, CASE WHEN c.id IS NOT NULL THEN json_build_array(c.name) END) ORDER BY v.id) AS data
           FROM variant v LEFT JOIN colour c ON c.id = v.colour_id WHERE v.shop_id = 42 GROUP BY 1) v ON v.product_id = p.id
WHERE p.shop_id = 42 ORDER BY p.id;

-- case: nested-json-per-parent-3
-- about: Kysely's jsonArrayFrom is a subquery of the select list, joined by tenant and parent, so it reads the tenant's children for every parent.
-- query
select "p"."sku",
       (select coalesce(jsonb_agg("agg" order by "agg"."id"), '[]')
        from (select "v"."id", "v"."stock", "c"."name" as "colour" from "variant" as "v" inner join "colour" as "c" on "c"."id" = "v"."colour_id"
              where "v"."shop_id" = "p"."shop_id" and "p"."id" = "v"."product_id" and "v"."stock" > 0) as "agg") as "variants"
from "product" as "p" where "p"."shop_id" = '17' and "p"."deleted_at" is null order by "p"."sku";
-- reference
SELECT p.sku, coalesce(v.data, '[]') AS variants FROM product p
LEFT JOIN (SELECT v.product_id, jsonb_agg(jsonb_build_object('id', v.id, 'stock', v.stock, 'colour', c.name) ORDER BY v.id) AS data
           FROM variant v JOIN colour c ON c.id = v.colour_id WHERE v.shop_id = 17 AND v.stock > 0 GROUP BY 1) v ON v.product_id = p.id
WHERE p.shop_id = 17 AND p.deleted_at IS NULL ORDER BY p.sku;

-- case: nulls-last-on-not-null-column-2
-- about: Drizzle declares an index DESC NULLS LAST and orders by plain DESC, which differ only for nulls that the column cannot hold.
-- query
select "id", "subject", "sent_at" from "message" where "message"."inbox_id" <> 4 order by "message"."sent_at" desc limit 50;
-- reference
SELECT id, subject, sent_at FROM message WHERE inbox_id <> 4 ORDER BY sent_at DESC NULLS LAST LIMIT 50;

-- case: nulls-last-on-not-null-column-3
-- about: Hibernate's default null ordering adds NULLS FIRST to a primary key, so a page joins and sorts the whole table.
-- query
select p1_0.id, p1_0.cents, s1_0.slug from purchase p1_0 join shop s1_0 on s1_0.id = p1_0.shop_id
order by p1_0.id asc nulls first offset 40 rows fetch first 20 rows only;
-- reference
SELECT p.id, p.cents, s.slug FROM purchase p JOIN shop s ON s.id = p.shop_id ORDER BY p.id LIMIT 20 OFFSET 40;

-- case: offset-computes-skipped-rows-2
-- about: Django's Subquery and Exists annotations are computed for every row that a deep page skips.
-- query
SELECT "product"."id", "product"."name",
       COALESCE((SELECT COUNT(U0."id") AS "n" FROM "review" U0 WHERE U0."product_id" = ("product"."id") GROUP BY U0."product_id"), 0) AS "reviews",
       (SELECT U0."file" FROM "photo" U0 WHERE U0."product_id" = ("product"."id") ORDER BY U0."id" ASC LIMIT 1) AS "cover",
       EXISTS(SELECT 1 AS "a" FROM "category" U0 WHERE U0."parent_id" = ("product"."category_id") LIMIT 1) AS "has_subcategories"
FROM "product" WHERE "product"."deleted_at" IS NULL ORDER BY "product"."sku" ASC LIMIT 24 OFFSET 36000;
-- reference
SELECT p.id, p.name, (SELECT count(*) FROM review WHERE product_id = p.id) AS reviews,
       (SELECT file FROM photo WHERE product_id = p.id ORDER BY id LIMIT 1) AS cover,
       EXISTS (SELECT FROM category WHERE parent_id = p.category_id) AS has_subcategories
FROM (SELECT * FROM product WHERE deleted_at IS NULL ORDER BY sku LIMIT 24 OFFSET 36000) p ORDER BY p.sku;

-- case: offset-computes-skipped-rows-3
-- about: PostgREST embeds children with a lateral aggregate, which also runs for the rows before the requested range.
-- query
WITH pgrst_source AS (
  SELECT "public"."product"."id", "public"."product"."name", COALESCE("product_photo_1"."product_photo_1", '[]') AS "photo"
  FROM "public"."product"
  LEFT JOIN LATERAL (
    SELECT json_agg("product_photo_1")::jsonb AS "product_photo_1"
    FROM (SELECT "photo_1"."id", "photo_1"."file" FROM "public"."photo" AS "photo_1"
          WHERE "photo_1"."product_id" = "public"."product"."id" ORDER BY "photo_1"."id") AS "product_photo_1") AS "product_photo_1" ON TRUE
  ORDER BY "public"."product"."id" DESC LIMIT 20 OFFSET 50000)
SELECT null::bigint AS total_result_set, pg_catalog.count(_postgrest_t) AS page_total, coalesce(json_agg(_postgrest_t), '[]')::text AS body
FROM (SELECT * FROM pgrst_source) _postgrest_t;
-- reference
SELECT null::bigint AS total_result_set, count(*) AS page_total, coalesce(json_agg(t ORDER BY t.id DESC), '[]')::text AS body
FROM (SELECT p.id, p.name,
             coalesce((SELECT json_agg(f ORDER BY f.id)::jsonb FROM (SELECT id, file FROM photo WHERE product_id = p.id) f), '[]') AS photo
      FROM (SELECT * FROM product ORDER BY id DESC LIMIT 20 OFFSET 50000) p) t;

-- case: page-of-grouped-parents-2
-- about: Django's annotate with Count and Avg groups every product's reviews before a page of the newest products is cut.
-- query
SELECT "product"."id", "product"."name", "shop"."slug", COUNT("review"."id") FILTER (WHERE "review"."stars" >= 4) AS "praise",
       AVG("review"."stars") AS "rating"
FROM "product" LEFT OUTER JOIN "review" ON ("product"."id" = "review"."product_id") INNER JOIN "shop" ON ("product"."shop_id" = "shop"."id")
WHERE "product"."deleted_at" IS NULL
GROUP BY "product"."id", "shop"."id" ORDER BY "product"."listed_at" DESC, "product"."id" DESC LIMIT 24 OFFSET 24;
-- reference
SELECT p.id, p.name, p.slug, r.praise, r.rating
FROM (SELECT p.*, s.slug FROM product p JOIN shop s ON s.id = p.shop_id WHERE p.deleted_at IS NULL
      ORDER BY p.listed_at DESC, p.id DESC LIMIT 24 OFFSET 24) p,
     LATERAL (SELECT count(*) FILTER (WHERE stars >= 4) AS praise, avg(stars) AS rating FROM review WHERE product_id = p.id) r
ORDER BY p.listed_at DESC, p.id DESC;

-- case: page-of-grouped-parents-3
-- about: SQLAlchemy groups by every selected column of a parent with a uuid key, over two children, to show ten parents.
-- query
SELECT customer.id AS customer_id, customer.email AS customer_email, customer.joined_at AS customer_joined_at,
       array_agg(DISTINCT address_1.city) AS cities, count(DISTINCT customer_1.id) AS referrals
FROM customer LEFT OUTER JOIN address AS address_1 ON customer.id = address_1.customer_id
LEFT OUTER JOIN customer AS customer_1 ON customer.id = customer_1.referrer_id
GROUP BY customer.id, customer.email, customer.joined_at ORDER BY customer.joined_at DESC, customer.email FETCH FIRST (10) ROWS ONLY;
-- reference
SELECT c.id AS customer_id, c.email AS customer_email, c.joined_at AS customer_joined_at,
       coalesce((SELECT array_agg(DISTINCT city) FROM address WHERE customer_id = c.id), '{NULL}') AS cities,
       (SELECT count(*) FROM customer WHERE referrer_id = c.id) AS referrals
FROM (SELECT * FROM customer ORDER BY joined_at DESC, email LIMIT 10) c ORDER BY c.joined_at DESC, c.email;

-- case: page-total-over-left-joins-2
-- about: Sequelize's findAndCountAll with distinct keeps every optional include, one of them a nested inner join, in the count.
-- query
SELECT count(DISTINCT("Product"."id")) AS "count" FROM "product" AS "Product"
LEFT OUTER JOIN "photo" AS "photos" ON "Product"."id" = "photos"."product_id"
LEFT OUTER JOIN ("variant" AS "variants" INNER JOIN "colour" AS "variants->colour" ON "variants"."colour_id" = "variants->colour"."id")
  ON "Product"."id" = "variants"."product_id" AND "variants"."stock" > 0
INNER JOIN "shop" AS "shop" ON "Product"."shop_id" = "shop"."id" AND "shop"."country" IN ('DE', 'FR', 'NL', 'PL', 'SE')
WHERE ("Product"."deleted_at" IS NULL AND "Product"."price" >= 10);
-- reference
SELECT count(*) FROM product p JOIN shop s ON s.id = p.shop_id
WHERE s.country IN ('DE', 'FR', 'NL', 'PL', 'SE') AND p.deleted_at IS NULL AND p.price >= 10;

-- case: page-total-over-left-joins-3
-- about: Doctrine's paginator counts the distinct uuid keys of the whole list query, two derived tables deep.
-- query
SELECT COUNT(*) AS dctrn_count FROM (
  SELECT DISTINCT id_0 FROM (
    SELECT c0_.id AS id_0, c0_.email AS email_1, a1_.id AS id_2, a1_.city AS city_3, r2_.id AS id_4, r2_.stars AS stars_5
    FROM customer c0_ LEFT JOIN address a1_ ON c0_.id = a1_.customer_id LEFT JOIN review r2_ ON c0_.id = r2_.author_id
    WHERE c0_.joined_at >= '2025-02-01 00:00:00+00') dctrn_result) dctrn_table;
-- reference
SELECT count(*) AS dctrn_count FROM customer WHERE joined_at >= '2025-02-01 00:00+00';
