"""Under a snapshot that sees rows which break a table's constraints, queries answer as over a copy without them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from test.differential import USUAL_AND_CHAOTIC
from test.waiting import meanwhile
from tools import rows
from tools.connection import Connection, literal
from tools.planners import OURS, STOCK, explain, run_and_undo

_ROWS = "INSERT INTO {t} SELECT g, g FROM generate_series(1, 200) g"
_BAD_ROWS = "INSERT INTO {t} VALUES (1, -5), (NULL, 3)"
_CLEAN_UP = "DELETE FROM {t} WHERE v < 0 OR id IS NULL"
_CONSTRAIN = "ALTER TABLE kept ADD PRIMARY KEY (id), ADD CHECK (v > 0)"
_PARTITIONED = """CREATE TABLE kept (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
                  CREATE TABLE low PARTITION OF kept FOR VALUES FROM (0) TO (1000)"""
_PLAIN = "CREATE TABLE kept (id int, v int)"
_KEYED = "CREATE TABLE kept (id int PRIMARY KEY, v int)"

_QUERIES = [
    "SELECT id, count(*), sum(v) FROM {t} GROUP BY id",
    "SELECT count(DISTINCT id) FROM {t}",
    "SELECT count(*) FROM {t} a JOIN {t} b USING (id)",
    "SELECT count(*) FROM generate_series(1, 3) n WHERE n IN (SELECT id FROM {t})",
    "SELECT count(*) FROM generate_series(1, 3) n LEFT JOIN {t} ON id = n",
    "SELECT count(*) FROM generate_series(199, 205) n WHERE n NOT IN (SELECT id FROM {t})",
    "SELECT v, count(*) FROM {t} WHERE v < 0 GROUP BY v",
]


@dataclass(frozen=True)
class History:
    """What happens around our snapshot. A statement with `{t}` runs on the table and on its copy."""

    name: str
    before: Sequence[str]
    others: Sequence[str]
    own: Sequence[str] = ()
    isolation: str = "REPEATABLE READ"


_HISTORIES = [
    *(History(f"a key inserted again, {level}", [_KEYED, _ROWS], ["DELETE FROM {t} WHERE id = 1"],
              ["INSERT INTO {t} VALUES (1, 11)"], level) for level in ("REPEATABLE READ", "SERIALIZABLE")),
    History("a key updated to a deleted one", [_KEYED, _ROWS], ["DELETE FROM {t} WHERE id = 1"],
            ["UPDATE {t} SET id = 1 WHERE id = 2"]),
    History("a key inserted again into a partition", [_PARTITIONED, _ROWS], ["DELETE FROM {t} WHERE id = 1"],
            ["INSERT INTO low VALUES (1, 11)", "INSERT INTO copy VALUES (1, 11)"]),
    History("constraints that another transaction adds", [_PLAIN, _ROWS, _BAD_ROWS], [_CLEAN_UP, _CONSTRAIN]),
    History("constraints that this transaction adds", [_PLAIN, _ROWS, _BAD_ROWS], [_CLEAN_UP], [_CONSTRAIN]),
    History("a CHECK that is validated later",
            [_PLAIN, _ROWS, _BAD_ROWS, "ALTER TABLE kept ADD CONSTRAINT c CHECK (v > 0) NOT VALID"],
            [_CLEAN_UP, "ALTER TABLE kept VALIDATE CONSTRAINT c"]),
    History("a partition that is attached",
            [_PARTITIONED, _ROWS, "CREATE TABLE high (id int NOT NULL, v int)",
             *(f"INSERT INTO {table} VALUES (1000, 1), (1000, 2)" for table in ("high", "copy"))],
            [*(f"DELETE FROM {table} WHERE id = 1000 AND v = 2" for table in ("high", "copy")),
             "ALTER TABLE kept ATTACH PARTITION high FOR VALUES FROM (1000) TO (2000)"]),
]


@pytest.fixture
def ours(connection: Connection) -> Connection:
    """The one whose snapshot is at stake."""
    return connection


def _run_on_both(connection: Connection, statements: Sequence[str]) -> None:
    for sql in statements:
        for table in ("kept", "copy") if "{t}" in sql else ("",):
            connection.run(sql.format(t=table))


@pytest.mark.parametrize("history", _HISTORIES, ids=[history.name for history in _HISTORIES])
def test_rows_of_an_old_snapshot(ours: Connection, other: Connection, history: History) -> None:
    _run_on_both(other, ["CREATE TABLE copy (id int, v int)", *history.before, "ANALYZE"])
    for number, sql in enumerate(_QUERIES):
        ours.run(f"PREPARE cached_{number} AS {sql.format(t='kept')}; EXECUTE cached_{number}")
    ours.run(f"BEGIN ISOLATION LEVEL {history.isolation}; SELECT 1")
    _run_on_both(other, history.others)
    _run_on_both(ours, history.own)
    # The cached plans come first, and twice: a change of our settings would drop them.
    cached = [[ours.run(f"EXECUTE cached_{number}") for _ in range(2)] for number in range(len(_QUERIES))]
    for sql, answers in zip(_QUERIES, cached):
        wanted = run_and_undo(ours, sql.format(t="copy"), STOCK)
        answers += [run_and_undo(ours, sql.format(t="kept"), variant) for variant in USUAL_AND_CHAOTIC.values()]
        for answer in answers:
            assert not answer.sqlstate and rows.same_rows(wanted, answer, rows.FLOATS), \
                f"{sql}\n{rows.describe_difference(wanted, answer)}"


def test_stable_function_under_read_committed(ours: Connection, other: Connection) -> None:
    """It reads under the snapshot of its cursor, which did not lock the table."""
    _run_on_both(other, ["CREATE TABLE copy (id int, v int)", _PLAIN, _ROWS, _BAD_ROWS])
    ours.run("""CREATE FUNCTION keys() RETURNS bigint STABLE LANGUAGE plpgsql AS
                'BEGIN RETURN (SELECT count(DISTINCT id) FROM kept); END';""")
    ours.run("BEGIN; DECLARE old CURSOR FOR SELECT keys()")
    _run_on_both(other, [_CLEAN_UP, _CONSTRAIN])
    ours.run("SELECT keys()")  # Caches a plan that relies on the key.
    assert ours.run("FETCH old").text == "200"


def test_plan_cached_under_a_newer_snapshot(ours: Connection, other: Connection) -> None:
    _run_on_both(other, ["CREATE TABLE copy (id int, v int)", _PLAIN, _ROWS, _BAD_ROWS])
    snapshot = other.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_export_snapshot()").text
    _run_on_both(ours, [_CLEAN_UP, _CONSTRAIN])
    ours.run(f"PREPARE cached AS {_QUERIES[-1].format(t='kept')}; EXECUTE cached")
    ours.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
    answer = ours.run(f"SET TRANSACTION SNAPSHOT {literal(snapshot)}; EXECUTE cached").rows
    assert answer == [("-5", "1")]


def test_keys_are_still_used(ours: Connection, other: Connection) -> None:
    """Where they bind: in a transaction that has only read the table, or made it, and under READ COMMITTED."""
    _run_on_both(other, ["CREATE TABLE copy (id int, v int)", _KEYED, _ROWS])
    for begin in ("BEGIN ISOLATION LEVEL REPEATABLE READ; INSERT INTO copy VALUES (1, 1)",
                  "BEGIN; INSERT INTO kept VALUES (0, 1)",
                  f"BEGIN ISOLATION LEVEL REPEATABLE READ; DROP TABLE kept; {_KEYED}; INSERT INTO kept VALUES (0, 1)"):
        ours.run(begin)
        plan = explain(ours, _QUERIES[0].format(t="kept"), OURS)
        ours.run("ROLLBACK")
        assert "Aggregate" not in plan, f"after {begin}:\n{plan}"


def test_actions_of_a_rule(ours: Connection, other: Connection) -> None:
    """They share a snapshot even under READ COMMITTED, and the first waits for the key to be deleted."""
    _run_on_both(other, ["CREATE TABLE copy (id int, v int)", _KEYED, _ROWS])
    ours.run("""CREATE TABLE counts (n bigint); CREATE VIEW entry AS SELECT 0 AS id; SET optimizer.on_fallback = silent;
                CREATE RULE both_actions AS ON INSERT TO entry DO INSTEAD (
                  INSERT INTO kept VALUES (NEW.id); INSERT INTO counts SELECT count(DISTINCT id) FROM kept)""")
    other.run("BEGIN; DELETE FROM kept WHERE id = 1")
    with meanwhile(ours.run, "INSERT INTO entry VALUES (1)", other):
        other.run("COMMIT")
    assert ours.run("TABLE counts").text == "200"


def test_null_tests_keep_their_index(ours: Connection, other: Connection) -> None:
    other.run("CREATE TABLE kept AS SELECT g AS id, nullif(g, 1) AS v FROM generate_series(1, 20000) g;"
              " CREATE INDEX ON kept (v); ANALYZE kept")
    ours.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    other.run("ALTER TABLE kept ALTER id SET NOT NULL")
    plan = explain(ours, "SELECT count(*) FROM kept WHERE v IS NULL", OURS)
    assert "Index Cond" in plan, plan
