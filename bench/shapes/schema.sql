-- A parcel service. The other files of this folder query it.
CREATE TABLE depots (id int PRIMARY KEY, region int NOT NULL, name text NOT NULL);
CREATE TABLE couriers (id int PRIMARY KEY, depot_id int NOT NULL, shift int, pay int NOT NULL);
CREATE TABLE customers (id int NOT NULL, depot_id int NOT NULL, account_no int NOT NULL, street int NOT NULL, name text NOT NULL);
CREATE TABLE parcels (id int NOT NULL, customer_id int NOT NULL, depot_id int NOT NULL, courier_id int, barcode int NOT NULL,
  sent_at timestamp NOT NULL, state text NOT NULL CHECK (state IN ('sent', 'held', 'done')), grams int NOT NULL CHECK (grams > 0),
  fee numeric(8, 2) NOT NULL);
CREATE TABLE old_parcels (id int NOT NULL, customer_id int NOT NULL, depot_id int NOT NULL, fee numeric(8, 2) NOT NULL);
CREATE TABLE scans (parcel_id int, gate int NOT NULL, minute int NOT NULL);
CREATE TABLE calls (customer_id int NOT NULL, depot_id int NOT NULL, seconds int NOT NULL);
CREATE TABLE claims (id int PRIMARY KEY, customer_id int NOT NULL, parcel_id int, amount int NOT NULL, shift int);
CREATE TABLE tariffs (depot_id int NOT NULL, zone int NOT NULL, PRIMARY KEY (depot_id, zone));

INSERT INTO depots SELECT g, g % 5, 'depot-of-the-town-' || g FROM generate_series(0, 39) g;
INSERT INTO couriers SELECT g, g % 40, nullif(g % 1500, 0), 900 + g * 37 % 1201 FROM generate_series(1, 3000) g;
INSERT INTO customers SELECT g, g % 40, 800000 + g * 3, g % 15000, 'customer-' || g FROM generate_series(0, 99999) g;
INSERT INTO parcels SELECT g, g::bigint * 7919 % 100000, g % 40, nullif(g % 3001, 0), 5000000 + g * 7,
  timestamp '2019-01-01' + g * interval '5 minutes', (ARRAY['sent', 'held', 'done'])[1 + g % 3], 1 + g::bigint * 104729 % 999983,
  g % 9973 * 0.01 FROM generate_series(1, 600000) g;
INSERT INTO old_parcels SELECT -g, g::bigint * 104729 % 100000, g % 40, g % 7919 * 0.01 FROM generate_series(1, 300000) g;
INSERT INTO scans SELECT 1 + g::bigint * 7919 % 600000, g % 23, g % 1440 FROM generate_series(1, 500000) g;
INSERT INTO calls SELECT g::bigint * 31 % 100000, g % 40, 5 + g % 601 FROM generate_series(1, 300000) g;
INSERT INTO claims SELECT g, g % 1500 * 61, g * 97, 10 + g * 53 % 4999, nullif(g % 2000, 0) FROM generate_series(1, 4000) g;
INSERT INTO tariffs SELECT d, z FROM generate_series(0, 39) d, generate_series(1, 6) z;

ALTER TABLE customers ADD PRIMARY KEY (id), ADD UNIQUE (account_no);
ALTER TABLE parcels ADD PRIMARY KEY (id), ADD UNIQUE (barcode), ADD FOREIGN KEY (customer_id) REFERENCES customers;
CREATE INDEX ON customers (street);
CREATE INDEX ON parcels (customer_id);
CREATE INDEX ON parcels (depot_id, id);
CREATE INDEX ON parcels (sent_at);
CREATE INDEX ON old_parcels (customer_id);

CREATE VIEW spending AS SELECT customer_id, count(*) AS parcels, sum(round(fee * 1.2)) AS gross FROM parcels GROUP BY 1;
CREATE VIEW all_parcels AS
  SELECT id, customer_id, depot_id, fee FROM parcels UNION ALL SELECT id, customer_id, depot_id, fee FROM old_parcels;
CREATE VIEW depot_spread AS
  SELECT depot_id, stddev(fee * grams) AS spread FROM parcels p LEFT JOIN couriers c USING (depot_id, id) GROUP BY 1;
