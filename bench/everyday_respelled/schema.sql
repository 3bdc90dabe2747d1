-- A marketplace of 400 shops, of which the first 100 have a catalogue. Its history starts on 2025-01-01.
SET maintenance_work_mem = '256MB';

CREATE FUNCTION key_of(kind text, n bigint) RETURNS uuid LANGUAGE sql IMMUTABLE RETURN md5(kind || n::text)::uuid;

CREATE TABLE shop (id bigint PRIMARY KEY, slug varchar(50) NOT NULL UNIQUE, country varchar(2) NOT NULL);
INSERT INTO shop SELECT g, 'shop-' || g, (ARRAY['DE', 'FR', 'NL', 'PL', 'SE', 'ES', 'IT', 'PT'])[1 + g % 8]
FROM generate_series(1, 400) g;

-- Forty promoters referred most customers. The last 2,000 referred each other.
CREATE TABLE customer (id uuid NOT NULL, email varchar(254) NOT NULL, joined_at timestamptz NOT NULL, referrer_id uuid);
INSERT INTO customer
SELECT key_of('customer', g), 'c' || g || '@example.org',
       timestamptz '2025-01-01 00:00+00' + g * 7907 % 50021 * interval '10 min',
       CASE WHEN g > 48000 THEN key_of('customer', 47800 + (g - 47800) / 2 + 50)
            WHEN g > 40 THEN key_of('customer', 1 + g % 40) END
FROM generate_series(1, 50000) g;
ALTER TABLE customer ADD PRIMARY KEY (id);
CREATE INDEX ON customer (referrer_id);

CREATE TABLE address (id bigint PRIMARY KEY, customer_id uuid NOT NULL, city varchar(80) NOT NULL);
INSERT INTO address SELECT g, key_of('customer', 1 + g % 45000), 'city ' || g % 700 FROM generate_series(1, 110000) g;
CREATE INDEX ON address (customer_id);

CREATE TABLE staff (user_id uuid NOT NULL, shop_id bigint NOT NULL, role varchar(20) NOT NULL, PRIMARY KEY (user_id, shop_id));
INSERT INTO staff SELECT key_of('customer', 1 + g / 2), 1 + g * 37 % 400, CASE WHEN g % 5 = 0 THEN 'guest' ELSE 'editor' END
FROM generate_series(0, 3999) g;

-- 2,000 trees, up to five levels deep.
CREATE TABLE category (id bigint PRIMARY KEY, parent_id bigint, name varchar(80) NOT NULL);
INSERT INTO category SELECT g, CASE WHEN g > 2000 THEN 1 + (g - 2001) / 3 END, 'c' || g FROM generate_series(1, 120000) g;
CREATE INDEX ON category (parent_id);
CREATE RECURSIVE VIEW category_closure (ancestor_id, descendant_id, generations) AS
SELECT id, id, 0 FROM category
UNION ALL
SELECT up.ancestor_id, c.id, up.generations + 1 FROM category c JOIN category_closure up ON up.descendant_id = c.parent_id;

CREATE TABLE product (id bigint NOT NULL, shop_id bigint NOT NULL, category_id bigint NOT NULL, sku varchar(32) NOT NULL,
                      name varchar(120) NOT NULL, price numeric(10, 2) NOT NULL, listed_at timestamptz NOT NULL,
                      deleted_at timestamptz);
INSERT INTO product
SELECT g, 1 + (g - 1) / 1000, 1 + g * 6007 % 120000, 'SKU-' || lpad((g * 4801 % 100003)::text, 6, '0'), 'product ' || g,
       1 + g * 31 % 20000 / 100.0, timestamptz '2025-01-01 00:00+00' + g * 9973 % 100003 * interval '5 min',
       CASE WHEN g % 29 = 0 THEN timestamptz '2026-01-01 00:00+00' END
FROM generate_series(1, 100000) g;
ALTER TABLE product ADD PRIMARY KEY (id), ADD UNIQUE (sku);
CREATE INDEX ON product (shop_id);
CREATE INDEX ON product (category_id);
CREATE INDEX ON product (listed_at);

CREATE TABLE colour (id int PRIMARY KEY, name varchar(30) NOT NULL);
INSERT INTO colour SELECT g, 'colour ' || g FROM generate_series(1, 300) g;

-- Indexed by its tenant, but not by its parent.
CREATE TABLE variant (id bigint PRIMARY KEY, shop_id bigint NOT NULL, product_id bigint NOT NULL, colour_id int, stock int NOT NULL);
INSERT INTO variant SELECT row_number() OVER (ORDER BY g, n), 1 + (g - 1) / 1000, g, nullif((g + n * 17) % 301, 0), g * n % 90
FROM generate_series(1, 100000) g, generate_series(1, g % 6) n ORDER BY g, n;
CREATE INDEX ON variant (shop_id);

CREATE TABLE photo (id bigint PRIMARY KEY, product_id bigint NOT NULL, file varchar(100) NOT NULL);
INSERT INTO photo SELECT g, 1 + g % 92000, g || '.jpg' FROM generate_series(1, 250000) g;
CREATE INDEX ON photo (product_id);

CREATE TABLE review (id bigint PRIMARY KEY, product_id bigint NOT NULL, author_id uuid NOT NULL, stars smallint NOT NULL,
                     language varchar(5) NOT NULL, written_at timestamptz NOT NULL);
INSERT INTO review
SELECT g, 1 + g * 13 % 85009, key_of('customer', 1 + g % 40009), 1 + g % 7 % 5, 'l' || g % 23,
       timestamptz '2025-01-01 00:00+00' + g * interval '97 s'
FROM generate_series(1, 300000) g;
CREATE INDEX ON review (product_id);

-- The first four attributes have few values, which no other attribute has.
CREATE TABLE property (product_id bigint NOT NULL, attribute_id int NOT NULL, value varchar(255) NOT NULL);
INSERT INTO property
SELECT g, a, CASE a WHEN 1 THEN CASE WHEN g % 3 = 0 THEN 'used' ELSE 'new' END
                    WHEN 2 THEN CASE WHEN g % 7 < 4 THEN 'cotton' WHEN g % 7 < 6 THEN 'wool' ELSE 'silk' END
                    WHEN 3 THEN CASE WHEN g % 5 < 3 THEN 'adult' ELSE 'child' END
                    WHEN 4 THEN CASE WHEN g % 11 < 8 THEN 'parcel' ELSE 'freight' END
                    ELSE (g * a % 4001)::text END
FROM generate_series(1, 100000) g, generate_series(1, 10) a;
ALTER TABLE property ADD PRIMARY KEY (product_id, attribute_id);
CREATE INDEX ON property (attribute_id, value);

-- Only a few of the oldest purchases came by fax.
CREATE TABLE purchase (id bigint NOT NULL, shop_id bigint NOT NULL, customer_id uuid NOT NULL, channel varchar(12) NOT NULL,
                       cents int NOT NULL, placed_at timestamptz NOT NULL, settled_at timestamptz, coupons varchar(20)[] NOT NULL);
INSERT INTO purchase
SELECT g, 1 + g * 7 % 400, key_of('customer', 1 + g % 49999),
       CASE WHEN g <= 60 AND g % 5 = 0 THEN 'fax' ELSE (ARRAY['web', 'ios', 'android', 'till', 'phone', 'feed', 'kiosk'])[1 + g % 7] END,
       100 + g * 53 % 30011, timestamptz '2025-01-01 00:00+00' + g * interval '30 s',
       CASE WHEN g % 4999 > 0 THEN timestamptz '2025-01-01 01:00+00' + g * interval '30 s' END,
       CASE WHEN g % 3 = 0 THEN '{}' ELSE ARRAY['SALE' || g % 12, 'FRIEND' || g % 5003] END
FROM generate_series(1, 1000000) g;
ALTER TABLE purchase ADD PRIMARY KEY (id);
CREATE INDEX ON purchase (shop_id, placed_at, id);
CREATE INDEX ON purchase (customer_id);
CREATE INDEX ON purchase (channel);
CREATE INDEX ON purchase (settled_at);
CREATE INDEX ON purchase USING gin (coupons);

-- Most messages reply to one of 200 announcements, and the rest form short threads. Inbox 99 was closed early.
CREATE TABLE message (id bigint NOT NULL, inbox_id int NOT NULL, reply_to_id bigint, sender_id uuid NOT NULL,
                      sent_at timestamptz NOT NULL, expires_on date, watcher_ids bigint[] NOT NULL, subject text NOT NULL);
INSERT INTO message
SELECT g, CASE WHEN g <= 25 THEN 99 ELSE 1 + g % 10 END,
       CASE WHEN g <= 200 OR g % 2000 = 0 THEN NULL WHEN g % 250 = 0 THEN g - 250 ELSE 1 + g % 200 END,
       key_of('customer', 1 + g % 3001), timestamptz '2025-01-01 00:00+00' + g * interval '40 s',
       CASE WHEN g % 3500 > 0 THEN date '2025-02-01' + g / 2160 END, ARRAY[g % 4001, 5000 + g % 6007], 'subject ' || g
FROM generate_series(1, 700000) g;
ALTER TABLE message ADD PRIMARY KEY (id);
CREATE INDEX ON message (inbox_id);
CREATE INDEX ON message (reply_to_id);
CREATE INDEX ON message (sent_at DESC NULLS LAST);  -- What Drizzle's index().on(column.desc()) creates.
CREATE INDEX ON message (expires_on);
CREATE INDEX ON message USING gin (watcher_ids);

CREATE TABLE ledger_entry (shop_id bigint NOT NULL, account varchar(10) NOT NULL, cents bigint NOT NULL) PARTITION BY HASH (shop_id);
CREATE TABLE page_hit (day date NOT NULL, device smallint NOT NULL, millis int NOT NULL) PARTITION BY RANGE (day);
DO $$ BEGIN FOR i IN 0..51 LOOP
  EXECUTE format('CREATE TABLE ledger_entry_%s PARTITION OF ledger_entry FOR VALUES WITH (MODULUS 52, REMAINDER %s)', i, i);
  EXECUTE format('CREATE TABLE page_hit_%s PARTITION OF page_hit FOR VALUES FROM (%L) TO (%L)',
                 i, date '2025-01-01' + 7 * i, date '2025-01-08' + 7 * i);
END LOOP; END $$;
INSERT INTO ledger_entry SELECT 1 + g / 2500, 'a' || g % 6, g % 9001 - 3000 FROM generate_series(0, 999999) g;
INSERT INTO page_hit SELECT date '2025-01-01' + g / 2750, g % 4, g % 1201 FROM generate_series(0, 999999) g;

CREATE TABLE calendar (day date PRIMARY KEY, campaign varchar(30));
INSERT INTO calendar SELECT date '2025-01-01' + g, CASE WHEN g % 30 < 5 THEN 'campaign ' || g / 30 END FROM generate_series(0, 363) g;

CREATE TABLE network (first_ip inet NOT NULL, last_ip inet NOT NULL, country varchar(2) NOT NULL);
INSERT INTO network SELECT inet '10.0.0.0' + g * 256, inet '10.0.0.0' + (g * 256 + 127 + g % 129), chr(65 + g % 13) || 'X'
FROM generate_series(0, 39999) g;
CREATE INDEX ON network (first_ip, last_ip);

CREATE TABLE sign_in (id bigint PRIMARY KEY, ip inet NOT NULL, failed boolean NOT NULL);
INSERT INTO sign_in SELECT g, inet '10.0.0.0' + g::bigint * 2750159 % 10240000, g % 20 = 0 FROM generate_series(1, 5000) g;

CREATE TABLE exchange_rate (valid_from timestamptz NOT NULL, valid_until timestamptz NOT NULL, rate numeric(8, 4) NOT NULL,
                            PRIMARY KEY (valid_from, valid_until));
INSERT INTO exchange_rate
SELECT t, t + interval '10 min', 1 + g % 997 / 10000.0
FROM generate_series(0, 52559) g, LATERAL (SELECT timestamptz '2025-01-01 00:00+00' + g * interval '10 min') s (t);

-- Imported feeds, with no index on the code that joins them.
CREATE TABLE supplier (id int PRIMARY KEY, code varchar(12) NOT NULL, details jsonb NOT NULL);
INSERT INTO supplier
SELECT g, 'S' || g, jsonb_build_object('verified', g % 4 > 0, 'terms', jsonb_build_object('currency', CASE WHEN g % 5 = 0 THEN 'USD' ELSE 'EUR' END,
                                                                                           'days', 30 * (1 + g % 3)))
FROM generate_series(1, 2500) g;
CREATE TABLE offer (id int PRIMARY KEY, supplier_code varchar(12) NOT NULL, payload jsonb NOT NULL);
INSERT INTO offer
SELECT g, 'S' || 1 + g % 2477, jsonb_build_object('state', CASE WHEN g % 3 = 0 THEN 'draft' ELSE 'live' END, 'units', g % 500,
                                                  'delivery', jsonb_build_object('mode', CASE WHEN g % 2 = 0 THEN 'road' ELSE 'sea' END, 'zone', g % 7 / 4))
FROM generate_series(1, 14000) g;

CREATE TABLE subscriber (id bigint PRIMARY KEY, list_id uuid NOT NULL, email varchar(254) NOT NULL, opens int NOT NULL)
WITH (autovacuum_enabled = off);
CREATE TABLE bounce (id bigint PRIMARY KEY, list_id uuid NOT NULL, email varchar(254) NOT NULL, kind varchar(4) NOT NULL)
WITH (autovacuum_enabled = off);
INSERT INTO subscriber SELECT g, key_of('list', g % 25), 's' || g || '@example.org', g % 19 FROM generate_series(1, 150000) g;
INSERT INTO bounce SELECT id, list_id, email, CASE WHEN id % 3 = 0 THEN 'soft' ELSE 'hard' END FROM subscriber WHERE id % 2 = 0;
CREATE INDEX ON subscriber (list_id);
CREATE INDEX ON bounce (list_id);

-- Each policy is for one role. The other cases run as the owner, to whom none applies.
CREATE SCHEMA auth;
CREATE FUNCTION auth.uid() RETURNS uuid LANGUAGE sql STABLE
AS $$ SELECT (nullif(current_setting('request.jwt.claims', true), '')::jsonb ->> 'sub')::uuid $$;
CREATE FUNCTION auth.claim(name text) RETURNS text LANGUAGE plpgsql STABLE
AS $$ BEGIN RETURN current_setting('request.jwt.claims', true)::jsonb ->> name; END $$;
DO $$ DECLARE name text; BEGIN FOREACH name IN ARRAY '{market_customer,market_moderator,market_seller}'::text[] LOOP
  IF to_regrole(name) IS NULL THEN EXECUTE format('CREATE ROLE %I IN ROLE pg_read_all_data', name); END IF;
END LOOP; END $$;
ALTER TABLE review ENABLE ROW LEVEL SECURITY;
ALTER TABLE purchase ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_reviews ON review FOR SELECT TO market_customer USING (author_id = auth.uid());
CREATE POLICY own_language ON review FOR SELECT TO market_moderator
USING (auth.claim('level') = 'admin' OR language = auth.claim('language'));
CREATE POLICY own_shops ON purchase FOR SELECT TO market_seller
USING (shop_id IN (SELECT shop_id FROM staff WHERE user_id = auth.uid() AND role <> 'guest'));
CREATE POLICY own_products ON review FOR SELECT TO market_seller
USING (EXISTS (SELECT FROM product p JOIN staff s ON s.shop_id = p.shop_id
               WHERE p.id = review.product_id AND s.user_id = (SELECT auth.uid())));

VACUUM ANALYZE;

-- A mailing list that the statistics do not know.
INSERT INTO subscriber SELECT g, '00000000-0000-4000-8000-000000000026', 's' || g || '@example.org', g % 19
FROM generate_series(150001, 153500) g;
INSERT INTO bounce SELECT id, list_id, email, CASE WHEN id % 3 = 0 THEN 'soft' ELSE 'hard' END
FROM subscriber WHERE id > 150000 AND id % 2 = 0;
