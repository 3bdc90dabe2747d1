"""What drivers send: bound parameters, named statements and portals give the stock planner's answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timezone
from decimal import Decimal

import pytest
from psycopg.types.numeric import Int4, Int8

from test.differential import FREE_PARALLELISM, USUAL_AND_CHAOTIC, assert_same_answers, assert_same_rows
from test.portals import Portal
from test.session import Session
from test.stage import Stage
from test.stress import harbour
from tools.connection import Connection
from tools.planners import OURS, STOCK, run_and_undo, set_statements
from tools.result import Result
from tools.values import Row

_CUSTOM_PLANS_FIRST = 5  # The server's, before it considers a generic plan.


@dataclass(frozen=True)
class Query:
    """Its ORDER BY leaves no ties. The first of its sets of parameters has no NULL, and gives rows.

    It joins or groups, since a cursor over one table is left to the stock planner.
    """

    sql: str
    parameters: Sequence[Sequence[object]]


_QUERIES = {
    "a filter through a join": Query(
        "SELECT s.id, p.name FROM ships s JOIN ports p ON p.id = s.port_id WHERE p.id = $1 ORDER BY s.id",
        [[Int4(3)], [Int4(99)], [None]]),
    "pruned partitions": Query(
        "SELECT s.port_id, count(*), sum(fee) FROM calls JOIN ships s ON s.id = ship_id WHERE day BETWEEN $1 AND $2"
        " GROUP BY 1 ORDER BY 1",
        [[Int4(0), Int4(10)], [Int4(40), Int4(60)], [Int4(70), Int4(20)], [None, Int4(60)]]),
    "a correlated subquery": Query(
        "SELECT s.id FROM ships s JOIN ports p ON p.id = s.port_id"
        " WHERE tons > (SELECT avg(tons) * $1 FROM ships WHERE port_id = p.id) ORDER BY 1",
        [[Decimal("1.25")], [Decimal("0")], [None]]),
    "an outer join that a parameter may reduce": Query(
        "SELECT s.id, p.zone FROM ships s LEFT JOIN ports p ON p.id = s.port_id WHERE $1 OR p.zone = $2 ORDER BY 1",
        [[True, Int4(1)], [False, Int4(1)], [None, None]]),
    "NOT IN": Query(
        "SELECT zone, count(*) FROM ports WHERE id NOT IN (SELECT nullif(port_id, $1) FROM ships WHERE id < 9)"
        " GROUP BY 1 ORDER BY 1", [[Int4(50)], [Int4(2)], [None]]),
    "an array": Query(
        "SELECT p.id, count(s.id) FROM ports p LEFT JOIN ships s ON s.port_id = p.id WHERE p.id = ANY ($1)"
        " GROUP BY 1 ORDER BY 1", [[[Int4(1), Int4(7), Int4(20)]], [[Int4(2), None]], [None]]),
    "LIMIT and OFFSET": Query(
        "SELECT s.id, p.name FROM ships s LEFT JOIN ports p ON p.id = s.port_id ORDER BY s.id LIMIT $1 OFFSET $2",
        [[Int8(5), Int8(18)], [Int8(0), Int8(0)], [None, None], [Int8(-1), Int8(0)]]),
    "the top rows of each group": Query(
        "SELECT * FROM (SELECT port_id, id, rank() OVER (PARTITION BY port_id ORDER BY id) FROM ships) r"
        " WHERE rank <= $1 ORDER BY id", [[Int8(2)], [Int8(0)], [None]]),
    "a shared CTE": Query(
        "WITH t AS (SELECT ship_id, sum(fee) AS fees FROM calls WHERE day < $1 GROUP BY 1)"
        " SELECT a.ship_id, b.ship_id FROM t a JOIN t b ON b.fees = a.fees + $2 ORDER BY 1, 2",
        [[Int4(60), Int4(1)], [Int4(5), Int4(0)], [Int4(60), None]]),
    "a pattern": Query(
        "SELECT s.id FROM ports p JOIN ships s ON s.port_id = p.id WHERE name LIKE $1 ORDER BY 1",
        [["port 1%"], ["\u00e9'\\_"], [None]]),
    "a guarded division": Query(
        "SELECT s.id, CASE WHEN $1 <> 0 THEN s.id / $1 END, p.id / $2 FROM ships s JOIN ports p ON p.id = s.port_id"
        " ORDER BY 1", [[Int4(2), Int4(1)], [Int4(0), Int4(1)], [Int4(1), Int4(0)]]),
    "outputs of many types": Query(
        "SELECT $1::numeric * zone, $2::date + zone, $3::timestamptz, $4::bytea, $5::float8 / count(*)"
        " FROM ports GROUP BY zone ORDER BY zone",
        [[Decimal("1.50"), date(2024, 2, 28), datetime(2024, 3, 1, tzinfo=timezone.utc), b"\0\xff", 0.1], [None] * 5]),
}

each_query = pytest.mark.parametrize("query", _QUERIES.values(), ids=list(_QUERIES))
each_format = pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])


@pytest.fixture
def connection(stage: Stage[Session]) -> Iterator[Connection]:
    shared = stage.after([harbour.SCHEMA]).connection
    yield shared
    if shared.is_alive():
        shared.attempt_each("ROLLBACK", "DEALLOCATE ALL; RESET plan_cache_mode")


def _stock(connection: Connection, sql: str, parameters: Sequence[object]) -> Result:
    return run_and_undo(connection, sql, STOCK, lambda _, text: connection.attempt_bound(text, parameters))


@each_format
@each_query
def test_bound_parameters(connection: Connection, query: Query, binary: bool) -> None:
    assert _stock(connection, query.sql, query.parameters[0]).rows
    for parameters in query.parameters:
        assert_same_answers(connection, query.sql, _stock(connection, query.sql, parameters),
                            {**USUAL_AND_CHAOTIC, **FREE_PARALLELISM},
                            send=lambda _, sql: connection.attempt_bound(sql, parameters, binary))


@each_format
@pytest.mark.parametrize("mode", ["force_custom_plan", "force_generic_plan", "auto"])
@each_query
def test_a_named_statement(connection: Connection, query: Query, mode: str, binary: bool) -> None:
    # The stock planner's answers come first: a change of our settings drops the cached plan.
    rounds = [(parameters, _stock(connection, query.sql, parameters)) for parameters in query.parameters]
    connection.run(f"SET plan_cache_mode = {mode}")
    assert not connection.parse("named", query.sql, query.parameters[0]).error
    for parameters, stock in rounds * _CUSTOM_PLANS_FIRST:
        ours = connection.attempt_parsed("named", parameters, binary)
        assert (ours.sqlstate, ours.columns, ours.rows) == (stock.sqlstate, stock.columns, stock.rows), parameters
    ((custom, generic),) = connection.run("SELECT custom_plans > 0, generic_plans > 0 FROM pg_prepared_statements").rows
    assert (custom, generic) == {"force_custom_plan": ("t", "f"), "force_generic_plan": ("f", "t"),
                                 "auto": ("t", generic)}[mode]


def test_we_plan_what_is_bound(connection: Connection) -> None:
    """Otherwise the other tests would compare the stock planner with itself."""
    query = _QUERIES["a filter through a join"]
    count = "SELECT coalesce(sum(statements), 0) FROM optimizer.stats WHERE outcome = 'planned'"
    before = int(run_and_undo(connection, count, STOCK).text)
    connection.attempt_bound(query.sql, query.parameters[0])
    connection.run("SET plan_cache_mode = force_generic_plan")
    connection.parse("named", query.sql, query.parameters[0])
    for parameters in query.parameters:
        connection.attempt_parsed("named", parameters)
    assert int(run_and_undo(connection, count, STOCK).text) - before == 2


def test_a_named_statement_outlives_a_key(connection: Connection) -> None:
    sql = "SELECT DISTINCT id FROM ships WHERE id < $1"
    connection.run("BEGIN; SET plan_cache_mode = force_generic_plan")
    connection.parse("named", sql, [Int4(3)])
    assert len(connection.attempt_parsed("named", [Int4(3)]).rows) == 2
    connection.run("ALTER TABLE ships DROP CONSTRAINT ships_pkey; INSERT INTO ships VALUES (1, 1, 1)")
    ours = connection.attempt_parsed("named", [Int4(3)])
    assert_same_rows(_stock(connection, sql, [Int4(3)]), ours)


@each_query
def test_a_cursor_with_parameters(connection: Connection, query: Query) -> None:
    """It is read forwards, backwards, and again after its transaction has ended."""
    stock = _stock(connection, query.sql, query.parameters[0]).rows
    connection.run("BEGIN")
    assert not connection.attempt_bound(f"DECLARE c SCROLL CURSOR WITH HOLD FOR {query.sql}", query.parameters[0]).error
    assert connection.attempt_bound("FETCH ALL c").rows == stock
    assert connection.attempt_bound("FETCH BACKWARD ALL c").rows == stock[::-1]
    assert connection.run("COMMIT; FETCH ALL c; CLOSE c").rows == stock


@pytest.mark.parametrize("settings", [OURS, *FREE_PARALLELISM.values()], ids=["usual", "free parallelism"])
@pytest.mark.parametrize("sql", harbour.QUERIES.values(), ids=list(harbour.QUERIES))
def test_portals_that_take_turns(connection: Connection, sql: str, settings: dict[str, str]) -> None:
    """Each Execute asks for a few rows, so the executor stops and resumes, and may start no workers."""
    stock = run_and_undo(connection, sql, STOCK)
    connection.run("BEGIN;" + set_statements(settings, "LOCAL"))
    portals = {size: Portal(connection, f"by {size}", sql) for size in (1, 7)}
    fetched: dict[int, list[Row]] = {size: [] for size in portals}
    for _ in range(len(stock.rows) + 1):
        for size, portal in portals.items():
            fetched[size] += portal.fetch(size)
    assert stock.rows
    for rows in fetched.values():
        assert_same_rows(stock, Result(stock.columns, rows))


def test_portals_keep_their_own_parameters(connection: Connection) -> None:
    sql = _QUERIES["a filter through a join"].sql
    connection.run("BEGIN")
    portals = {port: Portal(connection, port, sql, [port]) for port in ("3", "4")}
    first = {port: portal.fetch(2) for port, portal in portals.items()}
    for port, portal in portals.items():
        assert len(first[port]) == 2
        assert first[port] + portal.fetch() == _stock(connection, sql, [port]).rows
