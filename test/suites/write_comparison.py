"""The comparison of writes sees each way in which two of them can differ."""

from collections.abc import Callable

import pytest

from test.differential import assert_same_answers, stock_answer
from test.session import Session
from test.stage import Stage
from tools.connection import Connection
from tools.planners import STOCK
from tools.result import Result
from tools.writes import run_write, run_write_cheaply

_SCHEMA = """
CREATE TABLE t (id int PRIMARY KEY, a int); INSERT INTO t VALUES (1, 0), (2, 0);
CREATE TABLE numbered (id serial, a int);
CREATE TABLE hidden (a int);
CREATE RULE copied AS ON INSERT TO t DO ALSO INSERT INTO hidden VALUES (new.a);
CREATE ROLE clerk; GRANT ALL ON t, numbered, numbered_id_seq TO clerk; SET ROLE clerk"""
# Its value tells the runs apart.
_OURS = "(current_setting('optimizer.enabled') = 'on')::int"


@pytest.fixture
def connection(stage: Stage[Session]) -> Connection:
    return stage.after(["DROP ROLE IF EXISTS clerk", _SCHEMA]).connection


@pytest.mark.parametrize("sql, complaint", [
    (f"UPDATE t SET a = {_OURS}", r"in public.t, only ours: +\(\(1,1\)\)"),
    (f"UPDATE t SET a = a WHERE id > {_OURS}", "UPDATE 2\nours:  UPDATE 1"),
    (f"DELETE FROM t RETURNING {_OURS}", r"only ours: +\(1\)"),
    (f"UPDATE t SET a = 1 / {_OURS}", "stock: ERROR 22012"),
    (f"INSERT INTO t VALUES (3, {_OURS})", "in public.hidden"),
    (f"SELECT a FROM t WHERE id = 1 + {_OURS} FOR SHARE", r"only ours: +\(\(2,0\) locked\)")])
def test_a_difference_fails(connection: Connection, sql: str, complaint: str) -> None:
    with pytest.raises(AssertionError, match=complaint):
        assert_same_answers(connection, sql, stock_answer(connection, sql))


@pytest.mark.parametrize("run", [run_write, run_write_cheaply])
def test_each_run_draws_the_same_numbers(connection: Connection, run: Callable[..., Result]) -> None:
    assert run(connection, "INSERT INTO numbered (a) SELECT 1 / (2 - id) FROM t", STOCK).sqlstate == "22012"
    for _ in range(2):
        assert run(connection, "INSERT INTO numbered (a) VALUES (0) RETURNING id", STOCK).text == "1"


def test_a_cheap_run_reads_only_what_was_written(connection: Connection) -> None:
    assert run_write_cheaply(connection, "INSERT INTO t VALUES (3, 7)", STOCK).tables == {
        "public.t": ["(1,0)", "(2,0)", "(3,7)"], "public.hidden": ["(7)"]}
    assert run_write_cheaply(connection, "DELETE FROM t WHERE id = 9", STOCK).tables == {}
    assert connection.run("SELECT current_user").text == "clerk"
