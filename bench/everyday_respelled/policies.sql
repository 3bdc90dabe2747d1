-- Reads under row security. The policies are in schema.sql.

-- case: policy-function-called-per-row-2
-- about: Supabase's usual policy, author_id = auth.uid(), parses the token for every row that a PostgREST request scans.
-- connection
SET request.jwt.claims = '{"aud": "authenticated", "exp": 1767225600, "sub": "3eade83c-d10c-25f0-5a99-7b2a4ee9d59f", "role": "market_customer"}';
SET ROLE market_customer;
-- query
WITH pgrst_source AS (
  SELECT "public"."review"."id", "public"."review"."stars" FROM "public"."review" ORDER BY "public"."review"."written_at" DESC LIMIT 1000)
SELECT pg_catalog.count(_postgrest_t) AS page_total, coalesce(json_agg(_postgrest_t), '[]')::text AS body
FROM (SELECT * FROM pgrst_source) _postgrest_t;
-- reference
SELECT count(*) AS page_total, coalesce(json_agg(r), '[]')::text AS body
FROM (SELECT id, stars FROM review WHERE author_id = (SELECT auth.uid()) ORDER BY written_at DESC LIMIT 1000) r;

-- case: policy-function-called-per-row-3
-- about: A policy calls a stable PL/pgSQL function with constant arguments twice for every row of a Prisma groupBy.
-- connection
SET request.jwt.claims = '{"level": "moderator", "language": "l7", "exp": 1767225600}';
SET ROLE market_moderator;
-- query
SELECT COUNT(*) AS "_count$_all", "public"."review"."stars" FROM "public"."review" WHERE 1=1
GROUP BY "public"."review"."stars" ORDER BY "public"."review"."stars" ASC OFFSET 0;
-- reference
SELECT count(*) AS "_count$_all", stars FROM review
WHERE (SELECT auth.claim('level') = 'admin') OR language = (SELECT auth.claim('language')) GROUP BY stars ORDER BY stars;

-- case: policy-with-membership-subquery-2
-- about: A Supabase policy, shop_id IN (the user's shops), filters every row of a page instead of driving the shop index.
-- connection
SET request.jwt.claims = '{"sub": "00a7483c-72fc-2cb0-66f2-cf3865cd5d7f", "role": "market_seller"}';
SET ROLE market_seller;
-- query
SELECT "public"."purchase"."id", "public"."purchase"."shop_id", "public"."purchase"."cents" FROM "public"."purchase"
WHERE "public"."purchase"."cents" >= '5000' ORDER BY "public"."purchase"."cents" DESC, "public"."purchase"."id" LIMIT 50 OFFSET 0;
-- reference
SELECT id, shop_id, cents FROM purchase
WHERE shop_id = ANY (ARRAY(SELECT shop_id FROM staff WHERE user_id = auth.uid() AND role <> 'guest')) AND cents >= 5000
ORDER BY cents DESC, id LIMIT 50;

-- case: policy-with-membership-subquery-3
-- about: A policy reaches the membership through the parent table, and is tested on every row of an EF Core GroupBy.
-- connection
SET request.jwt.claims = '{"sub": "01e46f28-d480-202b-8d96-d61025aec84b", "role": "market_seller"}';
SET ROLE market_seller;
-- query
SELECT r.stars AS "Stars", count(*)::int AS "Count", max(r.written_at) AS "Latest" FROM review AS r GROUP BY r.stars ORDER BY r.stars DESC;
-- reference
SELECT stars AS "Stars", count(*)::int AS "Count", max(written_at) AS "Latest" FROM review
WHERE product_id = ANY (ARRAY(SELECT p.id FROM product p JOIN staff s ON s.shop_id = p.shop_id WHERE s.user_id = (SELECT auth.uid())))
GROUP BY stars ORDER BY stars DESC;
