-- about: Fifty small CTEs, each read twice, are planned quickly.
-- setup
CREATE TABLE t (id int PRIMARY KEY, p int, a int, b int);
INSERT INTO t SELECT i, i / 2, i % 100, i % 1000 FROM generate_series(1, 30000) i;
CREATE INDEX ON t (p);
CREATE INDEX ON t (b);
VACUUM ANALYZE;
-- connection
SET jit = off;
-- query
WITH c0 AS (SELECT a, count(*) n FROM t WHERE b = 0 GROUP BY a),
c1 AS (SELECT a, count(*) n FROM t WHERE b = 1 GROUP BY a),
c2 AS (SELECT a, count(*) n FROM t WHERE b = 2 GROUP BY a),
c3 AS (SELECT a, count(*) n FROM t WHERE b = 3 GROUP BY a),
c4 AS (SELECT a, count(*) n FROM t WHERE b = 4 GROUP BY a),
c5 AS (SELECT a, count(*) n FROM t WHERE b = 5 GROUP BY a),
c6 AS (SELECT a, count(*) n FROM t WHERE b = 6 GROUP BY a),
c7 AS (SELECT a, count(*) n FROM t WHERE b = 7 GROUP BY a),
c8 AS (SELECT a, count(*) n FROM t WHERE b = 8 GROUP BY a),
c9 AS (SELECT a, count(*) n FROM t WHERE b = 9 GROUP BY a),
c10 AS (SELECT a, count(*) n FROM t WHERE b = 10 GROUP BY a),
c11 AS (SELECT a, count(*) n FROM t WHERE b = 11 GROUP BY a),
c12 AS (SELECT a, count(*) n FROM t WHERE b = 12 GROUP BY a),
c13 AS (SELECT a, count(*) n FROM t WHERE b = 13 GROUP BY a),
c14 AS (SELECT a, count(*) n FROM t WHERE b = 14 GROUP BY a),
c15 AS (SELECT a, count(*) n FROM t WHERE b = 15 GROUP BY a),
c16 AS (SELECT a, count(*) n FROM t WHERE b = 16 GROUP BY a),
c17 AS (SELECT a, count(*) n FROM t WHERE b = 17 GROUP BY a),
c18 AS (SELECT a, count(*) n FROM t WHERE b = 18 GROUP BY a),
c19 AS (SELECT a, count(*) n FROM t WHERE b = 19 GROUP BY a),
c20 AS (SELECT a, count(*) n FROM t WHERE b = 20 GROUP BY a),
c21 AS (SELECT a, count(*) n FROM t WHERE b = 21 GROUP BY a),
c22 AS (SELECT a, count(*) n FROM t WHERE b = 22 GROUP BY a),
c23 AS (SELECT a, count(*) n FROM t WHERE b = 23 GROUP BY a),
c24 AS (SELECT a, count(*) n FROM t WHERE b = 24 GROUP BY a),
c25 AS (SELECT a, count(*) n FROM t WHERE b = 25 GROUP BY a),
c26 AS (SELECT a, count(*) n FROM t WHERE b = 26 GROUP BY a),
c27 AS (SELECT a, count(*) n FROM t WHERE b = 27 GROUP BY a),
c28 AS (SELECT a, count(*) n FROM t WHERE b = 28 GROUP BY a),
c29 AS (SELECT a, count(*) n FROM t WHERE b = 29 GROUP BY a),
c30 AS (SELECT a, count(*) n FROM t WHERE b = 30 GROUP BY a),
c31 AS (SELECT a, count(*) n FROM t WHERE b = 31 GROUP BY a),
c32 AS (SELECT a, count(*) n FROM t WHERE b = 32 GROUP BY a),
c33 AS (SELECT a, count(*) n FROM t WHERE b = 33 GROUP BY a),
c34 AS (SELECT a, count(*) n FROM t WHERE b = 34 GROUP BY a),
c35 AS (SELECT a, count(*) n FROM t WHERE b = 35 GROUP BY a),
c36 AS (SELECT a, count(*) n FROM t WHERE b = 36 GROUP BY a),
c37 AS (SELECT a, count(*) n FROM t WHERE b = 37 GROUP BY a),
c38 AS (SELECT a, count(*) n FROM t WHERE b = 38 GROUP BY a),
c39 AS (SELECT a, count(*) n FROM t WHERE b = 39 GROUP BY a),
c40 AS (SELECT a, count(*) n FROM t WHERE b = 40 GROUP BY a),
c41 AS (SELECT a, count(*) n FROM t WHERE b = 41 GROUP BY a),
c42 AS (SELECT a, count(*) n FROM t WHERE b = 42 GROUP BY a),
c43 AS (SELECT a, count(*) n FROM t WHERE b = 43 GROUP BY a),
c44 AS (SELECT a, count(*) n FROM t WHERE b = 44 GROUP BY a),
c45 AS (SELECT a, count(*) n FROM t WHERE b = 45 GROUP BY a),
c46 AS (SELECT a, count(*) n FROM t WHERE b = 46 GROUP BY a),
c47 AS (SELECT a, count(*) n FROM t WHERE b = 47 GROUP BY a),
c48 AS (SELECT a, count(*) n FROM t WHERE b = 48 GROUP BY a),
c49 AS (SELECT a, count(*) n FROM t WHERE b = 49 GROUP BY a)
SELECT (SELECT sum(n) FROM c0) + (SELECT max(a) FROM c0)
+ (SELECT sum(n) FROM c1) + (SELECT max(a) FROM c1)
+ (SELECT sum(n) FROM c2) + (SELECT max(a) FROM c2)
+ (SELECT sum(n) FROM c3) + (SELECT max(a) FROM c3)
+ (SELECT sum(n) FROM c4) + (SELECT max(a) FROM c4)
+ (SELECT sum(n) FROM c5) + (SELECT max(a) FROM c5)
+ (SELECT sum(n) FROM c6) + (SELECT max(a) FROM c6)
+ (SELECT sum(n) FROM c7) + (SELECT max(a) FROM c7)
+ (SELECT sum(n) FROM c8) + (SELECT max(a) FROM c8)
+ (SELECT sum(n) FROM c9) + (SELECT max(a) FROM c9)
+ (SELECT sum(n) FROM c10) + (SELECT max(a) FROM c10)
+ (SELECT sum(n) FROM c11) + (SELECT max(a) FROM c11)
+ (SELECT sum(n) FROM c12) + (SELECT max(a) FROM c12)
+ (SELECT sum(n) FROM c13) + (SELECT max(a) FROM c13)
+ (SELECT sum(n) FROM c14) + (SELECT max(a) FROM c14)
+ (SELECT sum(n) FROM c15) + (SELECT max(a) FROM c15)
+ (SELECT sum(n) FROM c16) + (SELECT max(a) FROM c16)
+ (SELECT sum(n) FROM c17) + (SELECT max(a) FROM c17)
+ (SELECT sum(n) FROM c18) + (SELECT max(a) FROM c18)
+ (SELECT sum(n) FROM c19) + (SELECT max(a) FROM c19)
+ (SELECT sum(n) FROM c20) + (SELECT max(a) FROM c20)
+ (SELECT sum(n) FROM c21) + (SELECT max(a) FROM c21)
+ (SELECT sum(n) FROM c22) + (SELECT max(a) FROM c22)
+ (SELECT sum(n) FROM c23) + (SELECT max(a) FROM c23)
+ (SELECT sum(n) FROM c24) + (SELECT max(a) FROM c24)
+ (SELECT sum(n) FROM c25) + (SELECT max(a) FROM c25)
+ (SELECT sum(n) FROM c26) + (SELECT max(a) FROM c26)
+ (SELECT sum(n) FROM c27) + (SELECT max(a) FROM c27)
+ (SELECT sum(n) FROM c28) + (SELECT max(a) FROM c28)
+ (SELECT sum(n) FROM c29) + (SELECT max(a) FROM c29)
+ (SELECT sum(n) FROM c30) + (SELECT max(a) FROM c30)
+ (SELECT sum(n) FROM c31) + (SELECT max(a) FROM c31)
+ (SELECT sum(n) FROM c32) + (SELECT max(a) FROM c32)
+ (SELECT sum(n) FROM c33) + (SELECT max(a) FROM c33)
+ (SELECT sum(n) FROM c34) + (SELECT max(a) FROM c34)
+ (SELECT sum(n) FROM c35) + (SELECT max(a) FROM c35)
+ (SELECT sum(n) FROM c36) + (SELECT max(a) FROM c36)
+ (SELECT sum(n) FROM c37) + (SELECT max(a) FROM c37)
+ (SELECT sum(n) FROM c38) + (SELECT max(a) FROM c38)
+ (SELECT sum(n) FROM c39) + (SELECT max(a) FROM c39)
+ (SELECT sum(n) FROM c40) + (SELECT max(a) FROM c40)
+ (SELECT sum(n) FROM c41) + (SELECT max(a) FROM c41)
+ (SELECT sum(n) FROM c42) + (SELECT max(a) FROM c42)
+ (SELECT sum(n) FROM c43) + (SELECT max(a) FROM c43)
+ (SELECT sum(n) FROM c44) + (SELECT max(a) FROM c44)
+ (SELECT sum(n) FROM c45) + (SELECT max(a) FROM c45)
+ (SELECT sum(n) FROM c46) + (SELECT max(a) FROM c46)
+ (SELECT sum(n) FROM c47) + (SELECT max(a) FROM c47)
+ (SELECT sum(n) FROM c48) + (SELECT max(a) FROM c48)
+ (SELECT sum(n) FROM c49) + (SELECT max(a) FROM c49);
