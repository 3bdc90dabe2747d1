-- A city's transport as a snowflake: three fact tables that share their dimensions.
CREATE TABLE calendar (id int PRIMARY KEY, year int NOT NULL, month int NOT NULL, week int NOT NULL, is_holiday bool NOT NULL);
CREATE TABLE borough (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE district (id int PRIMARY KEY, borough_id int NOT NULL, name text NOT NULL);
CREATE TABLE stop (id int PRIMARY KEY, district_id int NOT NULL, name text NOT NULL, zone int NOT NULL);
CREATE TABLE employer (id int PRIMARY KEY, sector text NOT NULL);
CREATE TABLE rider (id int PRIMARY KEY, district_id int NOT NULL, employer_id int, name text NOT NULL, born int NOT NULL);
CREATE TABLE fare (id int PRIMARY KEY, kind text NOT NULL);
CREATE TABLE depot (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE vehicle (id int PRIMARY KEY, depot_id int NOT NULL, fuel text NOT NULL, seats int NOT NULL);
CREATE TABLE ride (id bigint PRIMARY KEY, day_id int NOT NULL, rider_id int, from_id int NOT NULL, to_id int NOT NULL,
  vehicle_id int NOT NULL, fare_id int NOT NULL, minutes int NOT NULL, paid numeric NOT NULL);
CREATE TABLE hire (id bigint PRIMARY KEY, day_id int NOT NULL, rider_id int, from_id int NOT NULL, minutes int NOT NULL,
  paid numeric NOT NULL);
CREATE TABLE refund (ride_id bigint PRIMARY KEY, day_id int NOT NULL, rider_id int, reason text NOT NULL, paid numeric NOT NULL);
CREATE INDEX ON ride (day_id);
CREATE VIEW takings AS
SELECT 'ride' AS source, day_id, rider_id, from_id, paid FROM ride UNION ALL SELECT 'hire', day_id, rider_id, from_id, paid FROM hire;
