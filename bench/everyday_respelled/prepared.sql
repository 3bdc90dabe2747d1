-- Prepared statements that run on a generic plan.

-- case: generic-plan-on-skewed-key-2
-- about: Hibernate over JDBC reuses a page by varchar key until it turns generic, and then walks the primary key for a rare value.
-- connection
PREPARE by_channel (varchar, int) AS
select p1_0.id, p1_0.cents, p1_0.placed_at from purchase p1_0 where p1_0.channel = $1 and p1_0.cents >= $2
order by p1_0.id desc fetch first 10 rows only;
PREPARE by_channel_reference (varchar, int) AS
WITH head AS MATERIALIZED (
  SELECT id, cents, placed_at FROM (SELECT * FROM purchase ORDER BY id DESC LIMIT 1000) p
  WHERE channel = $1 AND cents >= $2 ORDER BY id DESC LIMIT 10)
SELECT * FROM head WHERE (SELECT count(*) = 10 FROM head)
UNION ALL
SELECT id, cents, placed_at FROM (SELECT * FROM purchase WHERE channel = $1 AND cents >= $2 OFFSET 0) p WHERE (SELECT count(*) < 10 FROM head)
ORDER BY id DESC LIMIT 10;
EXECUTE by_channel ('web', 20000); EXECUTE by_channel ('ios', 20000); EXECUTE by_channel ('till', 20000);
EXECUTE by_channel ('web', 22000); EXECUTE by_channel ('feed', 22000); EXECUTE by_channel ('kiosk', 22000);
EXECUTE by_channel_reference ('web', 20000); EXECUTE by_channel_reference ('ios', 20000); EXECUTE by_channel_reference ('till', 20000);
EXECUTE by_channel_reference ('web', 22000); EXECUTE by_channel_reference ('feed', 22000); EXECUTE by_channel_reference ('kiosk', 22000);
-- query
EXECUTE by_channel ('fax', 0);
-- reference
EXECUTE by_channel_reference ('fax', 0);

-- case: generic-plan-on-skewed-key-3
-- about: Prisma's aggregate _max turns generic after busy inboxes, and then walks the whole time index for a closed one.
-- connection
PREPARE last_sent (int) AS
SELECT MAX("sent_at") AS "_max$sent_at"
FROM (SELECT "public"."message"."sent_at" FROM "public"."message" WHERE "public"."message"."inbox_id" = $1) AS "sub";
PREPARE last_sent_reference (int) AS
SELECT coalesce((SELECT max(sent_at) FROM (SELECT * FROM message ORDER BY sent_at DESC NULLS LAST LIMIT 500) m WHERE inbox_id = $1),
                (SELECT max(sent_at) FROM (SELECT sent_at FROM message WHERE inbox_id = $1 OFFSET 0) m)) AS "_max$sent_at";
EXECUTE last_sent (2); EXECUTE last_sent (9); EXECUTE last_sent (4); EXECUTE last_sent (2); EXECUTE last_sent (7); EXECUTE last_sent (1);
EXECUTE last_sent_reference (2); EXECUTE last_sent_reference (9); EXECUTE last_sent_reference (4);
EXECUTE last_sent_reference (2); EXECUTE last_sent_reference (7); EXECUTE last_sent_reference (1);
-- query
EXECUTE last_sent (99);
-- reference
EXECUTE last_sent_reference (99);

-- case: generic-plan-optional-filters-2
-- about: A Spring Data query binds each optional filter twice, once for its null test, and its generic plan can use no index.
-- connection
PREPARE find (uuid, uuid, bigint, bigint, timestamptz, timestamptz) AS
select p1_0.id, p1_0.shop_id, p1_0.cents from purchase p1_0
where (p1_0.customer_id = $1 or cast($2 as uuid) is null) and (p1_0.shop_id = $3 or $4 is null)
  and (p1_0.placed_at >= $5 or cast($6 as timestamp(6) with time zone) is null)
order by p1_0.cents desc, p1_0.id;
PREPARE find_reference (uuid, uuid, bigint, bigint, timestamptz, timestamptz) AS
SELECT id, shop_id, cents FROM (SELECT * FROM purchase WHERE $2 IS NOT NULL AND customer_id = $1
                                UNION ALL SELECT * FROM purchase WHERE $2 IS NULL OFFSET 0) p
WHERE (shop_id = $3 OR $4 IS NULL) AND (placed_at >= $5 OR $6 IS NULL) ORDER BY cents DESC, id;
SET plan_cache_mode = force_generic_plan;
-- query
EXECUTE find ('3eade83c-d10c-25f0-5a99-7b2a4ee9d59f', '3eade83c-d10c-25f0-5a99-7b2a4ee9d59f', NULL, NULL,
              '2025-03-01 00:00+00', '2025-03-01 00:00+00');
-- reference
EXECUTE find_reference ('3eade83c-d10c-25f0-5a99-7b2a4ee9d59f', '3eade83c-d10c-25f0-5a99-7b2a4ee9d59f', NULL, NULL,
                        '2025-03-01 00:00+00', '2025-03-01 00:00+00');

-- case: generic-plan-optional-filters-3
-- about: sqlc over pgx spells optional filters with CASE on a flag and with COALESCE, and the generic plan scans the table.
-- connection
PREPARE count_purchases (boolean, bigint[], varchar) AS
SELECT channel, count(*) AS purchases, max(cents) AS largest FROM purchase
WHERE CASE WHEN $1::boolean THEN shop_id = ANY ($2::bigint[]) ELSE TRUE END AND channel = COALESCE($3, channel)
GROUP BY channel ORDER BY channel;
PREPARE count_purchases_reference (boolean, bigint[], varchar) AS
SELECT channel, count(*) AS purchases, max(cents) AS largest
FROM (SELECT channel, cents FROM purchase WHERE $1 AND shop_id = ANY ($2)
      UNION ALL SELECT channel, cents FROM purchase WHERE $1 IS NOT TRUE OFFSET 0) p
WHERE channel = coalesce($3, channel) GROUP BY channel ORDER BY channel;
SET plan_cache_mode = force_generic_plan;
-- query
EXECUTE count_purchases (true, '{77}', NULL);
-- reference
EXECUTE count_purchases_reference (true, '{77}', NULL);
