-- Conditions whose spelling hides an index or a partition.

-- case: any-of-array-column-2
-- about: Rails' where("? = ANY (coupons)"), twice with or, scans a table whose varchar array has a GIN index.
-- query
SELECT COUNT(*), SUM("purchase"."cents") FROM "purchase"
WHERE (('FRIEND1200' = ANY (coupons)) OR ('FRIEND88' = ANY (coupons))) AND "purchase"."channel" != 'till';
-- reference
SELECT count(*), sum(cents) FROM purchase WHERE coupons && '{FRIEND1200,FRIEND88}' AND channel <> 'till';

-- case: any-of-array-column-3
-- about: SQLAlchemy's any_() compares an integer with a bigint array, here beside a join, and leaves the GIN index unused.
-- query
SELECT message.id AS message_id, message.subject AS message_subject, customer_1.email AS customer_1_email
FROM message LEFT OUTER JOIN customer AS customer_1 ON customer_1.id = message.sender_id
WHERE 7315::INTEGER = ANY (message.watcher_ids) ORDER BY message.subject;
-- reference
SELECT m.id AS message_id, m.subject AS message_subject, c.email AS customer_1_email
FROM message m LEFT JOIN customer c ON c.id = m.sender_id WHERE m.watcher_ids @> ARRAY[7315::bigint] ORDER BY m.subject;

-- case: coalesce-hides-index-2
-- about: EF Core turns (ExpiresOn ?? DateOnly.MaxValue) into COALESCE with infinity, here on the right, which hides the indexed date.
-- query
SELECT m.inbox_id AS "Key", count(*)::int AS "Count" FROM message AS m
WHERE DATE '2025-12-21' <= COALESCE(m.expires_on, DATE 'infinity') GROUP BY m.inbox_id ORDER BY m.inbox_id;
-- reference
SELECT inbox_id AS "Key", count(*)::int AS "Count" FROM message WHERE expires_on >= '2025-12-21' OR expires_on IS NULL GROUP BY 1 ORDER BY 1;

-- case: coalesce-hides-index-3
-- about: A Metabase custom column falls back from one time to another with CASE, and a filter for one day on it uses no index.
-- query
SELECT "source"."channel" AS "channel", COUNT(*) AS "count", SUM("source"."cents") AS "sum"
FROM (SELECT "public"."purchase"."channel" AS "channel", "public"."purchase"."cents" AS "cents",
             CASE WHEN "public"."purchase"."settled_at" IS NULL THEN "public"."purchase"."placed_at"
                  ELSE "public"."purchase"."settled_at" END AS "Booked at"
      FROM "public"."purchase") AS "source"
WHERE ("source"."Booked at" >= timestamp with time zone '2025-08-14 00:00:00.000Z')
  AND ("source"."Booked at" < timestamp with time zone '2025-08-15 00:00:00.000Z')
GROUP BY "source"."channel" ORDER BY "source"."channel" ASC;
-- reference
SELECT channel, count(*), sum(cents) FROM purchase
WHERE (settled_at >= '2025-08-14 00:00+00' AND settled_at < '2025-08-15 00:00+00')
   OR (settled_at IS NULL AND placed_at >= '2025-08-14 00:00+00' AND placed_at < '2025-08-15 00:00+00')
GROUP BY 1 ORDER BY 1;

-- case: partitions-not-pruned-by-join-2
-- about: Rails' where(shop: relation) picks two tenants by slug in an IN subquery, and every hash partition is read.
-- query
SELECT SUM("ledger_entry"."cents") AS "sum_cents", "ledger_entry"."account" AS "ledger_entry_account" FROM "ledger_entry"
WHERE "ledger_entry"."shop_id" IN (SELECT "shop"."id" FROM "shop" WHERE "shop"."slug" IN ('shop-58', 'shop-311'))
GROUP BY "ledger_entry"."account" ORDER BY "ledger_entry"."account" ASC;
-- reference
SELECT sum(e.cents) AS sum_cents, e.account AS ledger_entry_account
FROM shop s, LATERAL (SELECT * FROM ledger_entry WHERE shop_id = s.id OFFSET 0) e
WHERE s.slug IN ('shop-58', 'shop-311') GROUP BY 2 ORDER BY 2;

-- case: partitions-not-pruned-by-join-3
-- about: Metabase filters through a left join to a calendar, and all weekly partitions are read for a campaign of five days.
-- query
SELECT "public"."page_hit"."device" AS "device", COUNT(*) AS "count", MAX("public"."page_hit"."millis") AS "max"
FROM "public"."page_hit" LEFT JOIN "public"."calendar" AS "calendar__via__day" ON "public"."page_hit"."day" = "calendar__via__day"."day"
WHERE "calendar__via__day"."campaign" = 'campaign 6'
GROUP BY "public"."page_hit"."device" ORDER BY "public"."page_hit"."device" ASC;
-- reference
SELECT h.device, count(*), max(h.millis) FROM calendar c, LATERAL (SELECT * FROM page_hit WHERE day = c.day OFFSET 0) h
WHERE c.campaign = 'campaign 6' GROUP BY 1 ORDER BY 1;
