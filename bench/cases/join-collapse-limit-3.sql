-- about: A view of eight tables is not merged into its reader, so all of it is joined before the selective tables are.
-- setup
CREATE TABLE parcels (id int PRIMARY KEY, depot_id int NOT NULL, carrier_id int NOT NULL, route_id int NOT NULL, service_id int NOT NULL, zone_id int NOT NULL, tariff_id int NOT NULL, crate_id int NOT NULL);
CREATE TABLE claims (parcel_id int NOT NULL, clerk_id int NOT NULL);
CREATE TABLE clerks (id int PRIMARY KEY, badge int NOT NULL UNIQUE);
CREATE TABLE depots (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO depots SELECT g, 'depot ' || g FROM generate_series(0, 12) g;
CREATE TABLE carriers (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO carriers SELECT g, 'carrier ' || g FROM generate_series(0, 22) g;
CREATE TABLE routes (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO routes SELECT g, 'route ' || g FROM generate_series(0, 32) g;
CREATE TABLE services (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO services SELECT g, 'service ' || g FROM generate_series(0, 42) g;
CREATE TABLE zones (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO zones SELECT g, 'zone ' || g FROM generate_series(0, 52) g;
CREATE TABLE tariffs (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO tariffs SELECT g, 'tariff ' || g FROM generate_series(0, 62) g;
CREATE TABLE crates (id int PRIMARY KEY, name text NOT NULL);
INSERT INTO crates SELECT g, 'crate ' || g FROM generate_series(0, 72) g;
INSERT INTO parcels SELECT g, g % 13, g % 23, g % 33, g % 43, g % 53, g % 63, g % 73 FROM generate_series(1, 500000) g;
INSERT INTO clerks SELECT g, 9000 + g FROM generate_series(0, 999) g;
INSERT INTO claims SELECT g * 23, g % 1000 FROM generate_series(1, 20000) g;
CREATE INDEX ON claims (clerk_id);
CREATE VIEW parcel_details AS
SELECT p.id, depots.name AS depot, carriers.name AS carrier, routes.name AS route, services.name AS service, zones.name AS zone, tariffs.name AS tariff, crates.name AS crate
FROM parcels p, depots, carriers, routes, services, zones, tariffs, crates
WHERE depots.id = p.depot_id
  AND carriers.id = p.carrier_id
  AND routes.id = p.route_id
  AND services.id = p.service_id
  AND zones.id = p.zone_id
  AND tariffs.id = p.tariff_id
  AND crates.id = p.crate_id;
ANALYZE;
-- query
SELECT d.* FROM parcel_details d, claims c, clerks k WHERE c.parcel_id = d.id AND k.id = c.clerk_id AND k.badge = 9123;
-- reference
SET LOCAL from_collapse_limit = 16;
SELECT d.* FROM parcel_details d, claims c, clerks k WHERE c.parcel_id = d.id AND k.id = c.clerk_id AND k.badge = 9123;
