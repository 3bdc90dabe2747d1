-- about: One column is compared by the equalities of two operator families, which sort it differently.
-- setup
CREATE FUNCTION same_size(int, int) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql AS 'BEGIN RETURN abs($1) = abs($2); END';
CREATE FUNCTION smaller(int, int) RETURNS bool IMMUTABLE STRICT LANGUAGE plpgsql AS 'BEGIN RETURN abs($1) < abs($2); END';
CREATE FUNCTION by_size(int, int) RETURNS int IMMUTABLE STRICT RETURN btint4cmp(abs($1), abs($2));
CREATE OPERATOR |=| (LEFTARG = int, RIGHTARG = int, FUNCTION = same_size, COMMUTATOR = |=|, MERGES, JOIN = eqjoinsel);
CREATE OPERATOR |<| (LEFTARG = int, RIGHTARG = int, FUNCTION = smaller);
CREATE OPERATOR CLASS size_ops FOR TYPE int USING btree AS OPERATOR 1 |<|, OPERATOR 3 |=|, FUNCTION 1 by_size(int, int);
CREATE TABLE m (id int PRIMARY KEY, v int);
INSERT INTO m SELECT i, i % 5 FROM generate_series(-100, 100) i;
ANALYZE m;
-- query
SELECT count(*) FROM m a JOIN m b ON a.id |=| b.id AND a.id = b.v;
SELECT count(*) FROM m a JOIN m b ON a.v = b.id AND a.id |=| b.id;
