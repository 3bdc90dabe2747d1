-- A subquery that the stock planner does not merge into its reader computes each output once for a row.
\i sql/include/setup.sql

CREATE SEQUENCE calls;
CREATE FUNCTION dear(n bigint) RETURNS bigint LANGUAGE plpgsql STABLE AS $$ BEGIN PERFORM nextval('calls'); RETURN n; END $$;
CREATE FUNCTION calls_in(query text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM setval('calls', 1, false);
  EXECUTE query;
  RETURN nextval('calls') - 1;
END $$;

-- There are four ships.
SELECT calls_in('SELECT y + 1, y + 2 FROM (SELECT dear(id) y FROM ships OFFSET 0) s');
SELECT calls_in('SELECT y + 1, y + 2 FROM (SELECT dear(id) y FROM ships ORDER BY tons LIMIT ALL) s');
SELECT calls_in('SELECT y FROM (SELECT dear(id) y FROM ships OFFSET 0) s WHERE y > 0 AND y < 9');
SELECT calls_in('SELECT y, CASE WHEN id > 0 THEN y END FROM (SELECT id, dear(id) y FROM ships OFFSET 0) s');
SELECT calls_in('SELECT y FROM (SELECT dear(id) y FROM ships OFFSET 0) s LEFT JOIN ports p ON p.id = y');
SELECT calls_in('SELECT y + 1, y + 2 FROM (SELECT dear(id) y FROM ships LIMIT 10) s');
SELECT calls_in('SELECT y + 1, y + 2 FROM (SELECT dear(rank() OVER (ORDER BY id)) y FROM ships) s');

-- They have three values of port_id.
SELECT calls_in('SELECT y + 1, y + 2 FROM (SELECT dear(count(*)) y FROM ships GROUP BY port_id) s');

-- An output that nothing reads is not computed.
SELECT calls_in('SELECT id FROM (SELECT id, dear(id) y FROM ships OFFSET 0) s');
