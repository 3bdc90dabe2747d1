-- about: A look-up of one key through twenty views that each join and group is planned quickly.
-- setup
CREATE TABLE t (id int PRIMARY KEY, p int, a int, b int);
INSERT INTO t SELECT i, i / 2, i % 100, i % 1000 FROM generate_series(1, 30000) i;
CREATE INDEX ON t (p);
CREATE INDEX ON t (b);
CREATE VIEW w0 AS SELECT id, a FROM t;
CREATE VIEW w1 AS SELECT w.id, max(w.a + t.a) AS a FROM w0 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w2 AS SELECT w.id, max(w.a + t.a) AS a FROM w1 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w3 AS SELECT w.id, max(w.a + t.a) AS a FROM w2 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w4 AS SELECT w.id, max(w.a + t.a) AS a FROM w3 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w5 AS SELECT w.id, max(w.a + t.a) AS a FROM w4 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w6 AS SELECT w.id, max(w.a + t.a) AS a FROM w5 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w7 AS SELECT w.id, max(w.a + t.a) AS a FROM w6 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w8 AS SELECT w.id, max(w.a + t.a) AS a FROM w7 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w9 AS SELECT w.id, max(w.a + t.a) AS a FROM w8 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w10 AS SELECT w.id, max(w.a + t.a) AS a FROM w9 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w11 AS SELECT w.id, max(w.a + t.a) AS a FROM w10 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w12 AS SELECT w.id, max(w.a + t.a) AS a FROM w11 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w13 AS SELECT w.id, max(w.a + t.a) AS a FROM w12 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w14 AS SELECT w.id, max(w.a + t.a) AS a FROM w13 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w15 AS SELECT w.id, max(w.a + t.a) AS a FROM w14 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w16 AS SELECT w.id, max(w.a + t.a) AS a FROM w15 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w17 AS SELECT w.id, max(w.a + t.a) AS a FROM w16 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w18 AS SELECT w.id, max(w.a + t.a) AS a FROM w17 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w19 AS SELECT w.id, max(w.a + t.a) AS a FROM w18 w JOIN t ON t.p = w.id GROUP BY w.id;
CREATE VIEW w20 AS SELECT w.id, max(w.a + t.a) AS a FROM w19 w JOIN t ON t.p = w.id GROUP BY w.id;
VACUUM ANALYZE;
-- connection
SET jit = off;
-- query
SELECT * FROM w20 WHERE id = 77;
