"""A small database, and queries over it that between them pass through every part of planning."""

SCHEMA = """
CREATE TABLE ports (id int PRIMARY KEY, zone int NOT NULL, name text);
CREATE TABLE ships (id int PRIMARY KEY, port_id int REFERENCES ports, tons numeric CHECK (tons > 0));
CREATE TABLE calls (ship_id int NOT NULL, day int, fee int) PARTITION BY RANGE (day);
CREATE TABLE early_calls PARTITION OF calls FOR VALUES FROM (0) TO (50);
CREATE TABLE late_calls PARTITION OF calls FOR VALUES FROM (50) TO (100);
CREATE INDEX ON calls (ship_id);
INSERT INTO ports SELECT g, g % 4, 'port ' || g FROM generate_series(1, 20) g;
INSERT INTO ships SELECT g, nullif(g % 21, 0), 1 + g % 17 FROM generate_series(1, 100) g;
INSERT INTO calls SELECT 1 + g % 90, g % 100, nullif(g % 13, 0) FROM generate_series(1, 600) g;
CREATE VIEW heavy_ships WITH (security_barrier) AS SELECT * FROM ships WHERE tons > 8;
-- Folding it plans a query in the middle of planning another.
CREATE FUNCTION usual_tons() RETURNS numeric IMMUTABLE LANGUAGE plpgsql AS $$
DECLARE tons numeric;
BEGIN
  EXECUTE 'SELECT max(s.tons) / 2 FROM ships s JOIN ports p ON p.id = s.port_id' INTO tons;
  RETURN tons;
END $$;
CREATE FUNCTION ships_at(port int) RETURNS SETOF ships STABLE LANGUAGE sql
  AS 'SELECT * FROM ships WHERE port_id = port';
ANALYZE ports, ships, calls;
"""

QUERIES = {
    "joins": "SELECT p.zone, count(*), sum(c.fee) FROM ports p JOIN ships s ON s.port_id = p.id"
             " JOIN calls c ON c.ship_id = s.id LEFT JOIN ports next ON next.id = p.id + 1 GROUP BY p.zone",
    "subqueries": "SELECT s.id FROM ships s WHERE tons > (SELECT avg(tons) FROM ships o WHERE o.port_id = s.port_id)"
                  " AND (id < 5 OR EXISTS (SELECT FROM calls WHERE ship_id = s.id AND day > 90))"
                  " AND id NOT IN (SELECT zone FROM ports)",
    "shared work": "WITH totals AS (SELECT ship_id, sum(fee) AS fees FROM calls GROUP BY ship_id)"
                   " SELECT a.ship_id FROM totals a JOIN totals b ON b.fees = a.fees + 1"
                   " EXCEPT SELECT id FROM heavy_ships",
    "windows": "SELECT zone, name FROM (SELECT *, rank() OVER (PARTITION BY zone ORDER BY id) FROM ports) ranked"
               " WHERE rank <= 2 ORDER BY zone, name LIMIT 5",
    "grouping sets": "SELECT port_id, tons, count(DISTINCT id) FROM ships GROUP BY ROLLUP (port_id, tons)",
    "functions": "SELECT p.name, s.id FROM ports p, ships_at(p.id) s WHERE s.tons > usual_tons()",
    "recursion": "WITH RECURSIVE route (id) AS (SELECT 1 UNION SELECT p.id + zone FROM route JOIN ports p USING (id))"
                 " SELECT * FROM route",
}
