-- about: A subquery groups the base table, although a fresh materialized view holds the same maxima at a finer grain.
-- setup
CREATE TABLE rivers (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE levels (river_id int NOT NULL, gauge int NOT NULL, cm int NOT NULL);
INSERT INTO rivers SELECT g, 'river-' || g FROM generate_series(0, 29) g;
INSERT INTO levels SELECT g % 30, g % 11, g::bigint * 7919 % 100003 FROM generate_series(1, 600000) g;
CREATE MATERIALIZED VIEW peaks AS SELECT river_id, gauge, max(cm) AS cm FROM levels GROUP BY 1, 2;
ANALYZE rivers, levels, peaks;
-- query
SELECT r.name, p.cm FROM rivers r LEFT JOIN (SELECT river_id, max(cm) AS cm FROM levels GROUP BY 1) p ON p.river_id = r.id;
-- reference
SELECT r.name, p.cm FROM rivers r LEFT JOIN (SELECT river_id, max(cm) AS cm FROM peaks GROUP BY 1) p ON p.river_id = r.id;
