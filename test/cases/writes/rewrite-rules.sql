-- about: Rules turn one write into several, or into another, and each of those is planned.
-- setup
CREATE TABLE seat (id int PRIMARY KEY, holder text, price int);
CREATE TABLE seat_history (id int, was int, now int);
CREATE TABLE refund (id int PRIMARY KEY);
CREATE TABLE overflow (LIKE seat);
INSERT INTO seat SELECT g, 'h' || g % 3, g * 10 FROM generate_series(1, 9) g;
INSERT INTO refund VALUES (2), (4), (40);
ANALYZE seat, refund;
CREATE RULE remember AS ON UPDATE TO seat WHERE new.price <> old.price
DO ALSO INSERT INTO seat_history VALUES (old.id, old.price, new.price);
CREATE RULE spill AS ON INSERT TO seat WHERE new.id > 20 DO INSTEAD INSERT INTO overflow VALUES (new.*);
CREATE RULE settle AS ON DELETE TO seat DO ALSO DELETE FROM refund WHERE id = old.id;
CREATE RULE frozen AS ON UPDATE TO refund DO INSTEAD NOTHING;
CREATE VIEW refunded AS SELECT s.id, s.holder FROM seat s JOIN refund USING (id);
CREATE RULE release AS ON DELETE TO refunded DO INSTEAD DELETE FROM refund WHERE id = old.id RETURNING refund.id, 'nobody'::text;
CREATE RULE rename AS ON UPDATE TO refunded
DO INSTEAD (UPDATE seat SET holder = new.holder, price = 0 WHERE id = old.id; DELETE FROM refund WHERE id = old.id);
CREATE RULE request AS ON INSERT TO refunded DO INSTEAD INSERT INTO refund VALUES (new.id) RETURNING id, 'asked'::text;
-- writes
UPDATE seat SET price = greatest(price, 50) RETURNING id;
UPDATE seat s SET price = r.id FROM refund r WHERE r.id = s.id;
UPDATE seat s SET price = (SELECT sum(price) FROM seat o WHERE o.holder = s.holder) WHERE id IN (SELECT id FROM refund);
INSERT INTO seat SELECT id + 10, 'new', 1 FROM refund;
INSERT INTO seat VALUES (15, 'a', 1), (25, 'b', 2);
DELETE FROM seat WHERE price < 35 RETURNING *;
-- The rule's DELETE runs first, and leaves the subquery nothing to find.
DELETE FROM seat WHERE id IN (SELECT id FROM refund);
UPDATE refund SET id = 0;
DELETE FROM refunded WHERE holder = 'h1' RETURNING *;
UPDATE refunded SET holder = upper(holder);
INSERT INTO refunded SELECT id FROM seat WHERE price > 70 RETURNING holder, id + 1;
-- setup
CREATE TABLE dials (id int, reading int);
CREATE TABLE dial_history (reading int, moment text);
INSERT INTO dials VALUES (1, 10), (2, 20);
CREATE RULE keep_both AS ON UPDATE TO dials DO ALSO INSERT INTO dial_history VALUES (old.reading, 'before'), (new.reading, 'after');
-- writes
UPDATE dials SET reading = reading + 1 WHERE id = 2;
