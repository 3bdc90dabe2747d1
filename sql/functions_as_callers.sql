-- The queries of PL/pgSQL and SQL functions, triggers and foreign keys are planned like any other.
\i sql/include/setup.sql

CREATE FUNCTION tons_in(wanted int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  total bigint;
BEGIN
  SELECT sum(tons) INTO STRICT total FROM ships s JOIN ports p ON p.id = s.port_id WHERE p.id = wanted;
  RETURN total;
END $$;
-- After five calls the plan may become generic.
SELECT array_agg(tons_in(g % 4) ORDER BY g) FROM generate_series(1, 12) g;

CREATE FUNCTION visitors() RETURNS SETOF int LANGUAGE plpgsql AS $$
DECLARE
  port record;
BEGIN
  FOR port IN SELECT p.* FROM ports p JOIN ships s USING (id) ORDER BY id DESC LOOP
    RETURN QUERY SELECT id FROM ships WHERE port_id = port.id AND EXISTS (SELECT FROM ports WHERE zone = port.zone) ORDER BY 1;
  END LOOP;
END $$;
SELECT * FROM visitors();

CREATE FUNCTION zone_of(ship int) RETURNS int LANGUAGE sql
  AS 'SELECT zone FROM ships s JOIN ports p ON p.id = s.port_id WHERE s.id = ship';
CREATE FUNCTION neighbours(ship ships) RETURNS SETOF int LANGUAGE sql
BEGIN ATOMIC SELECT id FROM ships WHERE port_id = (ship).port_id ORDER BY id; END;
SELECT id, zone_of(id), ARRAY(SELECT neighbours(s)) FROM ships s ORDER BY id;

CREATE FUNCTION report_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE NOTICE 'gained %', (SELECT sum(n.tons - o.tons) FROM new_ships n JOIN old_ships o USING (id) JOIN ports p ON p.id = n.port_id);
  RETURN NULL;
END $$;
CREATE TRIGGER report AFTER UPDATE ON ships REFERENCING OLD TABLE AS old_ships NEW TABLE AS new_ships
FOR EACH STATEMENT EXECUTE FUNCTION report_change();
UPDATE ships SET tons = tons + id;
UPDATE ships SET tons = 0 WHERE false;

-- Validating a foreign key is a query, which must not assume the key.
INSERT INTO ships VALUES (5, 9, 1);
ALTER TABLE ships ADD FOREIGN KEY (port_id) REFERENCES ports;
DELETE FROM ships WHERE id = 5;
ALTER TABLE ships ADD FOREIGN KEY (port_id) REFERENCES ports;
INSERT INTO ships VALUES (5, 9, 1);
