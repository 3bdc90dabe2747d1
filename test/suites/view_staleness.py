"""`max_staleness` gives old rows only to a client that reads, and never beside newer ones of the same table."""

import pytest

from tools.connection import Connection

_SETUP = """
CREATE TABLE usage (k int, d int) {};
INSERT INTO usage SELECT g % 10, g % 20 FROM generate_series(1, 50000) g;
CREATE TABLE bill (n bigint);
ANALYZE;
CREATE MATERIALIZED VIEW by_k AS SELECT k, count(*) FROM usage GROUP BY 1;
CREATE MATERIALIZED VIEW by_d AS SELECT d, count(*) FROM usage GROUP BY 1;
SELECT optimizer.enable_view('by_k', '1 hour');
INSERT INTO usage VALUES (77, 1);
SELECT optimizer.enable_view('by_d', '1 hour');
CREATE FUNCTION counted() RETURNS bigint STABLE LANGUAGE plpgsql
AS $$ BEGIN RETURN (SELECT count(*) FROM usage WHERE k = 77); END $$;
PREPARE p AS SELECT count(*) FROM usage WHERE k = 77;
"""
_PARTITIONS = """PARTITION BY RANGE (d);
CREATE TABLE low PARTITION OF usage FOR VALUES FROM (0) TO (10); CREATE TABLE high PARTITION OF usage DEFAULT"""
_COUNT = "SELECT count(*) FROM usage WHERE k = 77"


@pytest.fixture(params=["", _PARTITIONS], ids=["plain", "partitioned"])
def lagging(request: pytest.FixtureRequest, connection: Connection) -> Connection:
    connection.run(_SETUP.format(request.param))
    assert [result.text for result in connection.attempt_each(_COUNT, "EXECUTE p")] == ["0", "0"]
    assert connection.attempt_bound(_COUNT).text == "0"
    return connection


def test_a_reader_can_opt_out(lagging: Connection) -> None:
    for setting, count in (("off", "1"), ("on", "0")):
        lagging.run(f"SET optimizer.allow_stale = {setting}")
        assert [result.text for result in lagging.attempt_each(_COUNT, "EXECUTE p")] == [count, count]


def test_a_transaction_sees_its_own_writes(lagging: Connection) -> None:
    lagging.run("BEGIN; SAVEPOINT s; INSERT INTO usage VALUES (77, 15)")
    assert [result.text for result in lagging.attempt_each(_COUNT, "EXECUTE p")] == ["2", "2"]
    assert lagging.run("ROLLBACK TO s; EXECUTE p").text == "0"


def test_no_row_shows_that_a_policy_now_hides(connection: Connection) -> None:
    connection.run(_SETUP.format("") + """
        DO $$ BEGIN CREATE ROLE tenant; EXCEPTION WHEN duplicate_object THEN END $$;
        GRANT SELECT ON usage TO tenant; ALTER TABLE usage ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON usage USING (k = 1); REFRESH MATERIALIZED VIEW by_k; UPDATE usage SET k = 2 WHERE d = 1""")
    assert connection.run("SET ROLE tenant; SELECT count(*) FROM usage").text == "2500"


def test_no_write_is_fed(lagging: Connection) -> None:
    lagging.run(f"""
        INSERT INTO bill {_COUNT};
        INSERT INTO bill VALUES (counted());
        WITH w AS (INSERT INTO bill {_COUNT}) SELECT;
        DO $$ DECLARE n bigint; BEGIN {_COUNT} INTO n; INSERT INTO bill VALUES (n); END $$;
        CREATE TABLE a AS {_COUNT};
        CREATE TABLE b AS EXECUTE p;
        CREATE MATERIALIZED VIEW c AS {_COUNT};
        EXPLAIN ANALYZE CREATE TABLE d AS EXECUTE p""")
    assert lagging.run(" UNION ALL ".join(f"TABLE {name}" for name in ("bill", *"abcd"))).first_column == ["1"] * 8


@pytest.mark.parametrize("other", ["(SELECT max(d) FROM (SELECT d FROM usage WHERE k = 77 LIMIT 1) s)",
                                   "EXISTS (SELECT FROM usage WHERE k = 77)::int",
                                   "(SELECT count(*) - 2500 FROM usage WHERE d = 1)", "counted()",
                                   "(strpos(table_to_xml('usage', false, false, '')::text, '>77<') > 0)::int"])
def test_one_statement_sees_one_state(lagging: Connection, other: str) -> None:
    assert lagging.run(f"SELECT ({_COUNT}), {other}").rows == [("1", "1")]


@pytest.mark.parametrize("setup, other", [
    ("CREATE FUNCTION f(n bigint DEFAULT counted()) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n; END'",
     "f()"),
    ("CREATE FUNCTION fin(bigint) RETURNS bigint STABLE RETURN counted();"
     " CREATE AGGREGATE f(*) (sfunc = int8inc, stype = bigint, initcond = 0, finalfunc = fin)", "f(*)"),
    ("CREATE DOMAIN checked AS int CHECK (VALUE = counted())", "1::checked"),
    ("""INSERT INTO bill VALUES (1); ALTER TABLE bill ENABLE ROW LEVEL SECURITY;
        CREATE POLICY p ON bill USING (n = counted()); SET ROLE pg_read_all_data""", "(TABLE bill)")])
def test_a_hidden_call_sees_no_other_state(lagging: Connection, setup: str, other: str) -> None:
    assert lagging.run(f"{setup}; SELECT ({_COUNT}), {other}").rows == [("1", "1")]


def test_a_barrier_view_decides_by_the_present(lagging: Connection) -> None:
    for option, count in (("false", "0"), ("true", "1")):
        lagging.run(f"CREATE OR REPLACE VIEW used WITH (security_barrier = {option}) AS {_COUNT}")
        assert lagging.run("TABLE used").text == count


@pytest.mark.parametrize("constraint", ["ALTER TABLE usage ALTER k SET NOT NULL", "ALTER TABLE usage ADD CHECK (k > 0)",
                                        "CREATE UNIQUE INDEX ON usage (k, d)"])
def test_a_new_constraint_ends_the_old_rows(lagging: Connection, constraint: str) -> None:
    lagging.run("DELETE FROM usage WHERE k <> 77")
    assert lagging.run("CREATE INDEX ON usage (d); EXECUTE p").text == "0"
    assert lagging.run(f"{constraint}; EXECUTE p").text == "1"
