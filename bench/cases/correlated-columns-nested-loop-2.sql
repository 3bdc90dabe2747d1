-- about: Each side is filtered by a model and by the maker and class that follow from it, and the two meet in an EXISTS.
-- setup
CREATE TABLE vehicles (vin text NOT NULL, maker text NOT NULL, model text NOT NULL, class text NOT NULL);
CREATE TABLE repairs (vin text NOT NULL, garage int NOT NULL, town int NOT NULL, manager int NOT NULL, hours int NOT NULL);
INSERT INTO vehicles SELECT 'v' || g, 'maker-' || g % 60, 'model-' || g % 60, 'class-' || g % 60 FROM generate_series(1, 60000) g;
INSERT INTO repairs SELECT 'v' || 1 + g * 11 % 60000, g % 53, 100 + g % 53, 500 + g % 53, g % 9 FROM generate_series(1, 50000) g;
ANALYZE vehicles, repairs;
-- query
SELECT count(*) FROM vehicles v
WHERE v.maker = 'maker-4' AND v.model = 'model-4' AND v.class = 'class-4'
  AND EXISTS (SELECT FROM repairs r WHERE r.vin = v.vin AND r.garage = 9 AND r.town = 109 AND r.manager = 509);
-- reference
SET LOCAL enable_nestloop = off;
SELECT count(*) FROM vehicles v
WHERE v.maker = 'maker-4' AND v.model = 'model-4' AND v.class = 'class-4'
  AND EXISTS (SELECT FROM repairs r WHERE r.vin = v.vin AND r.garage = 9 AND r.town = 109 AND r.manager = 509);
