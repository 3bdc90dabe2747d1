-- about: A merge join wants the outer operand first, but a B-tree's equality need not name a commutator.
-- setup
CREATE TYPE code;
CREATE FUNCTION code_in(cstring) RETURNS code STRICT IMMUTABLE LANGUAGE internal AS 'int4in';
CREATE FUNCTION code_out(code) RETURNS cstring STRICT IMMUTABLE LANGUAGE internal AS 'int4out';
CREATE TYPE code (INPUT = code_in, OUTPUT = code_out, LIKE = int);
CREATE FUNCTION code_eq(code, code) RETURNS boolean STRICT IMMUTABLE LANGUAGE internal AS 'int4eq';
CREATE FUNCTION code_lt(code, code) RETURNS boolean STRICT IMMUTABLE LANGUAGE internal AS 'int4lt';
CREATE FUNCTION code_cmp(code, code) RETURNS int STRICT IMMUTABLE LANGUAGE internal AS 'btint4cmp';
CREATE OPERATOR = (LEFTARG = code, RIGHTARG = code, FUNCTION = code_eq);
CREATE OPERATOR < (LEFTARG = code, RIGHTARG = code, FUNCTION = code_lt);
CREATE OPERATOR CLASS code_ops DEFAULT FOR TYPE code USING btree
  AS OPERATOR 1 <, OPERATOR 3 =, FUNCTION 1 code_cmp(code, code);
CREATE TABLE ships AS SELECT g::text::code AS code, g AS id FROM generate_series(1, 60) g;
CREATE TABLE calls AS SELECT g::text::code AS code, g::bigint AS id FROM generate_series(1, 90, 7) g;
ANALYZE ships, calls;
SET enable_nestloop = off;
SET enable_hashjoin = off;
-- query
SELECT * FROM ships s LEFT JOIN calls c ON s.code = c.code;
SELECT * FROM ships s LEFT JOIN calls c ON c.code = s.code;
SELECT * FROM ships s LEFT JOIN calls c ON c.id = s.id;
SELECT * FROM ships s WHERE EXISTS (SELECT FROM calls c WHERE c.code = s.code);
