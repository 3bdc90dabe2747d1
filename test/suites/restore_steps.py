"""Enabled views come back however the steps of a parallel restore overlap."""

from itertools import permutations

import pytest

from test.views.answers import expect_answer
from test.waiting import meanwhile
from tools.connection import Connection

_SPENT = "SELECT c.id, c.name, sum(total) FROM customers c JOIN orders ON customer = c.id GROUP BY c.id"
_TABLES = """
CREATE TABLE customers (id int PRIMARY KEY, name varchar(20)); INSERT INTO customers SELECT generate_series(1, 20);
CREATE TABLE orders AS SELECT 1 + g % 20 AS customer, g AS total FROM generate_series(1, 9999) g; ANALYZE"""
_LOAD_VIEW = "INSERT INTO optimizer.enabled_views VALUES ('public.spent', '0')"


def _create(view: str) -> str:
    return f"CREATE MATERIALIZED VIEW {view} AS {_SPENT} WITH NO DATA;"


@pytest.fixture(autouse=True)
def shop(connection: Connection) -> None:
    connection.run(_TABLES)


def _overlap(connection: Connection, other: Connection, earlier: str, later: str) -> None:
    """Starts the later step before the earlier one commits."""
    connection.run(f"BEGIN; {earlier}")
    with meanwhile(other.run, later, connection):
        connection.run("COMMIT")


@pytest.mark.parametrize("steps", permutations([_LOAD_VIEW, _create("spent")]), ids=["load first", "create first"])
def test_a_view_is_created_while_its_row_is_loaded(connection: Connection, other: Connection,
                                                   steps: tuple[str, str]) -> None:
    _overlap(connection, other, *steps)
    assert connection.run("SELECT view FROM optimizer.views").first_column == ["spent"]


def test_a_view_is_refreshed_while_another_refresh_gives_it_its_id(connection: Connection, other: Connection) -> None:
    """The row stays without an id if whoever creates the view has yet to be granted the rights to enable it."""
    connection.run(_create("spent") + _create("plain") + "SELECT optimizer.enable_view('spent');"
                   " DELETE FROM optimizer.view_states; UPDATE optimizer.enabled_views SET id = NULL")
    _overlap(connection, other, "REFRESH MATERIALIZED VIEW plain", "REFRESH MATERIALIZED VIEW spent")
    expect_answer(connection, _SPENT, "spent", True)


@pytest.mark.parametrize("tables", ["customers, orders", "orders, customers"])
def test_live_views_lock_their_tables_in_one_order(connection: Connection, other: Connection, tables: str) -> None:
    """The connection stands for another refresh, which has put its triggers on the older table."""
    sql = f"SELECT name, count(*) FROM {tables} WHERE customer = id GROUP BY name"
    connection.run(f"CREATE MATERIALIZED VIEW counted AS {sql} WITH NO DATA;"
                   " INSERT INTO optimizer.enabled_views VALUES ('public.counted', '0', NULL, true)")
    connection.run("BEGIN; LOCK customers IN SHARE ROW EXCLUSIVE MODE")
    with meanwhile(other.run, "REFRESH MATERIALIZED VIEW counted", connection):
        locked = connection.attempt("LOCK orders IN SHARE ROW EXCLUSIVE MODE NOWAIT")
        connection.run("COMMIT")
    assert locked.error == ""
    assert connection.run("SELECT live AND fresh FROM optimizer.views").text == "t"


def test_the_row_of_an_existing_view_waits_for_no_other_view(connection: Connection, other: Connection) -> None:
    other.run(_create("spent"))
    connection.run(f"BEGIN; {_create('plain')}")
    loaded = other.run(f"SET lock_timeout = '5s'; {_LOAD_VIEW}; SELECT view FROM optimizer.views")
    assert loaded.first_column == ["spent"]
