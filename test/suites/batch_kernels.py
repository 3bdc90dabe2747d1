"""Each kernel of the batch operators gives what the server's own function gives, at the edges of its types."""

import random
from collections.abc import Iterator
from itertools import product

import pytest

from test.batches import assert_same_in_batches
from test.differential import FREE_PARALLELISM
from test.session import Session
from test.stage import Stage
from tools.connection import Connection, literal

_RANDOM = random.Random(1)


def _around_limits(bits: int) -> list[str]:
    edges = [0, 1, 2, 7, 2 ** (bits // 2 - 1), 2 ** (bits // 2), 2 ** (bits - 2), 2 ** (bits - 1) - 1]
    return [str(value) for value in {*edges, *(-each for each in edges), -2 ** (bits - 1)}]


def _random_numeric() -> str:
    def digits(count: int) -> str:
        return "".join(_RANDOM.choice("0001234567899") for _ in range(count))

    whole, fraction = (digits(_RANDOM.choice([0, 1, 2, 3, 4, 5, 8, 9, 12, 16, 18, 19, 22])) for _ in range(2))
    return f"{_RANDOM.choice(['', '-'])}0{whole}.{fraction}"


_TEXTS = ["", " ", "a", "a ", "A", "ab", "abc  ", "abcabc", "1234567", "12345678", "1234567 ", "ä", "aäb", "a%b", "a_b"]
_VALUES = {
    "smallint": _around_limits(16),
    "integer": _around_limits(32),
    "bigint": _around_limits(64),
    "numeric": ["0", "0.00", "1", "1.0", "-1.000", "0.0001", "0.00001", "9999", "10000", "100000000.00", "NaN",
                "Infinity", "-Infinity", "9223372036854775807", "9223372036854775808", "-9223372036854775808",
                "922337203685477580.7", "0.000000000000000001", "0.0000000000000000001", "1e40", "1e300", "1e-70",
                *(_random_numeric() for _ in range(60))],
    "float8": ["0", "-0", "1.5", "-2", "NaN", "-NaN", "Infinity", "-Infinity"],
    "boolean": ["true", "false"],
    "date": ["-infinity", "4713-01-01 BC", "1999-12-31", "2000-01-01", "2000-01-02", "5874897-12-31", "infinity"],
    "time": ["00:00", "12:00:00.000001", "24:00"],
    "timestamp": ["-infinity", "1999-12-31 23:59:59.999999", "2000-01-01", "294276-12-31", "infinity"],
    "timestamptz": ["-infinity", "2000-01-01 00:00Z", "2000-01-01 01:00+01", "2000-01-01 00:00+01", "infinity"],
    "interval": ["1 day", "24 hours", "1 month", "30 days", "-1 second"],
    "uuid": ["00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"],
    "oid": ["0", "2147483648", "4294967295"],
    "text": [*_TEXTS, "abc" * 3000, "".join(_RANDOM.choices("abcdefgh", k=5000))],
    "varchar": _TEXTS,
    "bpchar": _TEXTS,
    "folded": _TEXTS,
}
_INTEGERS = ["smallint", "integer", "bigint"]
_COMPARABLE = [*product(_INTEGERS, _INTEGERS), ("integer", "numeric"), ("date", "timestamp"), ("varchar", "text"),
               *((type, type) for type in _VALUES if type not in _INTEGERS)]
_CALLS = "sum(v)::text, avg(v)::text, count(v), trim_scale(min(v)::numeric), trim_scale(max(v)::numeric), stddev(v)"
_SETUP = [
    # A server without ICU has no such collation, and tests `folded` as a plain domain.
    """DO $$BEGIN CREATE COLLATION ignoring_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
       EXCEPTION WHEN feature_not_supported THEN CREATE COLLATION ignoring_case FROM "C"; END$$""",
    "CREATE DOMAIN folded AS text COLLATE ignoring_case",
    *(f"""CREATE TABLE of_{type} AS SELECT n::int, v::{type} FROM unnest(ARRAY[{', '.join(map(literal, values))}, NULL])
          WITH ORDINALITY u (v, n)""" for type, values in _VALUES.items()),
    *(f"""CREATE TABLE {left}_{right} AS
          SELECT x.n * 1000 + y.n AS n, x.v AS a, y.v AS b FROM of_{left} x, of_{right} y"""
      for left, right in _COMPARABLE),
    "ANALYZE",
]


@pytest.fixture
def session(stage: Stage[Session]) -> Iterator[Session]:
    yield stage.after(_SETUP)


@pytest.mark.parametrize("left, right", _COMPARABLE)
def test_comparisons(connection: Connection, left: str, right: str) -> None:
    sql = f"SELECT n, a < b, a <= b, a = b, a >= b, a > b, a <> b FROM {left}_{right}"
    assert_same_in_batches(connection, sql, "Batch Compute")


@pytest.mark.parametrize("operator", "+-*")
def test_numeric_arithmetic_keeps_its_scale(connection: Connection, operator: str) -> None:
    sql = f"SELECT n, (a {operator} b)::text, ((a {operator} 1.50) * b)::text FROM numeric_numeric"
    assert_same_in_batches(connection, sql, "Batch Compute")


@pytest.mark.parametrize("operator, large", [("+", "1e308"), ("-", "-1e308"), ("*", "1e308"), ("*", "1e-320")])
def test_float_arithmetic(connection: Connection, operator: str, large: str) -> None:
    assert_same_in_batches(connection, f"SELECT n, (a {operator} b)::text FROM float8_float8", "Batch Compute")
    other = "1e-10" if large == "1e-320" else "1e308"
    assert_same_in_batches(connection, f"SELECT (v * {other}) {operator} {large} FROM of_float8 WHERE v = 1.5",
                           "Batch Compute", sqlstate="22003")


@pytest.mark.parametrize("left, right", list(product(_INTEGERS, _INTEGERS)))
@pytest.mark.parametrize("operator", "+-*")
def test_integer_arithmetic_overflows_where_the_servers_does(connection: Connection, left: str, right: str,
                                                             operator: str) -> None:
    limit = 2 ** (16 << max(map(_INTEGERS.index, (left, right)))) // 2
    exact = f"a::numeric {operator} b"
    fits = f"{exact} BETWEEN {-limit} AND {limit - 1}"
    table = f"{left}_{right}"
    assert_same_in_batches(connection, f"SELECT n, CASE WHEN {fits} THEN a {operator} b END FROM {table}",
                           "Batch Compute")
    for side in (f"{exact} > 0", f"{exact} < 0"):
        nearest = connection.run(f"SELECT n FROM {table} WHERE NOT {fits} AND {side} ORDER BY abs({exact}) LIMIT 1")
        assert_same_in_batches(connection, f"SELECT a {operator} b FROM {table} WHERE n = {nearest.text}",
                               "Batch Compute", sqlstate="22003")


@pytest.mark.parametrize("type", _VALUES)
def test_lists_and_constants(connection: Connection, type: str) -> None:
    first, *others = (f"{literal(value)}::{type}" for value in _VALUES[type][:9])
    listed = ", ".join([first, *others[1:]] * 2)
    assert_same_in_batches(connection, f"""
        SELECT n, v = {first}, v <> {others[0]}, v IN ({listed}), v NOT IN ({listed}), v IN ({listed}, NULL),
          v NOT IN ({listed}, NULL), v = ANY ('{{}}'), v <> ALL ('{{NULL}}'), v IS NULL, coalesce(v, {first})::text
        FROM of_{type}""", "Batch Compute")


@pytest.mark.parametrize("type", ["text", "varchar", "bpchar"])
def test_like(connection: Connection, type: str) -> None:
    patterns = ["", "%", "%%", "a", "a%", "%c", "%b%", "a%c", "abc%abc", "ab%bc", "%a%b%c%", "%c%%a%", "%ä%", "% ",
                "a_b", "a\\%b"]
    tests = ", ".join(f"v LIKE '{pattern}', v NOT LIKE '{pattern}'" for pattern in patterns)
    assert_same_in_batches(connection, f"SELECT n, {tests} FROM of_{type}", "Batch Compute")


def test_three_valued_logic(connection: Connection) -> None:
    assert_same_in_batches(connection, """
        SELECT n, a AND b, a OR b, NOT a, NOT (a AND b) OR a, CASE WHEN a THEN 1 WHEN b THEN 2 END
        FROM boolean_boolean""", "Batch Compute")


def test_a_function_that_returns_an_unsigned_word_compares_as_signed(connection: Connection) -> None:
    assert_same_in_batches(connection, "SELECT n, hashint4(v) < 0, v::oid::int < 0 FROM of_integer", "Batch Compute")


def test_a_numeric_keeps_its_stored_size(connection: Connection) -> None:
    assert_same_in_batches(connection, "SELECT n, pg_column_size(v) FROM of_numeric WHERE v <> 5", "Batch Compute")


@pytest.mark.parametrize("left, right", [pair for pair in _COMPARABLE if pair != ("date", "timestamp")])
def test_keys_of_joins(connection: Connection, left: str, right: str) -> None:
    assert_same_in_batches(connection, f"SELECT x.n, y.n FROM of_{left} x FULL JOIN of_{right} y ON x.v = y.v",
                           "Batch Hash Join")


@pytest.mark.parametrize("type", _VALUES)
def test_keys_of_groups(connection: Connection, type: str) -> None:
    assert_same_in_batches(connection, f"SELECT min(n), count(*), count(a) FROM {type}_{type} GROUP BY a, b",
                           "Batch Aggregate")


@pytest.mark.parametrize("type", [*_INTEGERS, "numeric"])
def test_sums(connection: Connection, type: str) -> None:
    for sql in (f"SELECT n, {_CALLS} FROM {_pairs(type)} GROUP BY n",
                f"SELECT k, {_CALLS} FROM of_{type} JOIN (SELECT n AS k FROM of_{type}) s ON n >= k GROUP BY k",
                f"SELECT {_CALLS} FROM of_{type} WHERE n < 0"):
        assert_same_in_batches(connection, sql, "Batch Aggregate")


@pytest.mark.parametrize("type", [*_INTEGERS, "numeric"])
@pytest.mark.parametrize("least_rows, phases", [(0, r"(?s)Partial Mode: Finalize.*Partial Mode: Partial"),
                                                (10 ** 6, r"(?s)Finalize \w+Aggregate.*Partial Mode: Partial")])
def test_partial_states(connection: Connection, type: str, least_rows: int, phases: str) -> None:
    """The table claims far more rows than groups, so that a least number of rows can part the two phases."""
    settings = {**FREE_PARALLELISM["parallel plans made free"], "optimizer.force_rules": "",
                "optimizer.sampling": "off", "optimizer.cost_parameters": f"promise.rows_for_batches={least_rows}"}
    connection.run(f"""BEGIN; CREATE TABLE inflated AS SELECT * FROM {_pairs(type)}; ANALYZE inflated;
        UPDATE pg_statistic SET stadistinct = 1000 WHERE starelid = 'inflated'::regclass;
        UPDATE pg_class SET reltuples = 1e8 WHERE oid = 'inflated'::regclass""")
    try:
        assert_same_in_batches(connection, f"SELECT n, {_CALLS} FROM inflated GROUP BY n", phases, settings)
    finally:
        connection.run("ROLLBACK")


def _pairs(type: str) -> str:
    return f"(SELECT n, a AS v FROM {type}_{type} UNION ALL SELECT n, b FROM {type}_{type}) s"
