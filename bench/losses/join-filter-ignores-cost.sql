-- about: The cheap condition of a join runs before a function of COST 10000.
-- setup
CREATE TABLE sm AS SELECT generate_series(1, 200) AS x;
CREATE FUNCTION dear(a int, b int) RETURNS bool LANGUAGE plpgsql STABLE COST 10000 AS $$ BEGIN RETURN (SELECT count(*) FROM generate_series(1, 500)) > 0; END $$;
VACUUM ANALYZE;
-- query
SELECT count(*) FROM sm a JOIN sm b ON dear(a.x, b.x) AND a.x + b.x < 10;
