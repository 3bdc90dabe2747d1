"""Generated queries give the stock planner's rows with generated views enabled, and use them in every known way."""

import os

import pytest

from test.differential import FREE_PARALLELISM, assert_same_answers, is_malformed
from test.fuzz.dice import Dice
from test.session import Session
from test.stage import Stage
from test.views.blocks import make_query, make_view
from tools.command import ROOT
from tools.connection import Connection, literal
from tools.planners import OURS, STOCK, chaos, run_and_undo

_ROUNDS = 60
_VIEWS_AT_ONCE = 2
_QUERIES_PER_VIEW = 10

_WAYS = {"one table", "several tables", "view delta", "filter", "equivalent column", "range", "expression",
         "further join", "inner join", "roll-up", "average", "distinct aggregate", "union"}


class Rounds:
    """Remembers the ways that each round has used, so that none has to run twice."""

    def __init__(self, stage: Stage[Session]) -> None:
        self._stage = stage
        self._seed = os.environ.get("SEED", "1")
        self.ways: dict[int, set[str]] = {}

    def check(self, number: int) -> None:
        schema = (ROOT / "test" / "views" / "schema.sql").read_text()
        connection = self._stage.after([schema, "SET optimizer.trust_foreign_keys = on"]).connection
        ways = self.ways[number] = set()
        dice = Dice(f"{self._seed} {number}")
        views = [make_view(dice) for _ in range(_VIEWS_AT_ONCE)]
        setup = "".join(f"CREATE MATERIALIZED VIEW v{i} AS {view.sql()};\nSELECT optimizer.enable_view('v{i}');\n"
                        for i, view in enumerate(views))
        print(f"-- seed {self._seed}\n{setup}")  # Shown with a failure.
        connection.run("DROP MATERIALIZED VIEW IF EXISTS " + ", ".join(f"v{i}" for i in range(len(views))))
        connection.run(setup)
        for sql in [make_query(dice, view) for view in views for _ in range(_QUERIES_PER_VIEW)]:
            _check_query(connection, sql, dice)
            ways.update(connection.run("SELECT unnest(rule_set || compensations)"
                                       f" FROM optimizer.explain_views({literal(sql)}) WHERE used").first_column)


@pytest.fixture(scope="module")
def rounds(stage: Stage[Session]) -> Rounds:
    return Rounds(stage)


@pytest.mark.parametrize("number", range(_ROUNDS))
def test_round(rounds: Rounds, number: int) -> None:
    rounds.check(number)


def test_every_way_is_used(rounds: Rounds) -> None:
    for number in set(range(_ROUNDS)) - set(rounds.ways):
        rounds.check(number)
    assert not _WAYS.difference(*rounds.ways.values())


def _check_query(connection: Connection, sql: str, dice: Dice) -> None:
    stock = run_and_undo(connection, sql, STOCK)
    assert not is_malformed(stock), sql
    seed = dice.between(1, 1000)
    another = FREE_PARALLELISM if dice.chance(5) else {f"chaos {seed}": chaos(seed)}
    assert_same_answers(connection, sql, stock, {"optimizer on": OURS, **another})
