"""Races the queries of PostgreSQL's regression suite, each in the session in which its script is about to run it."""

import itertools

from test.corpora import checker
from test.fuzz.syntax import Node
from test.losses.campaign import Campaign, Context
from test.losses.statement import Statement
from test.losses.track import SETTINGS, Planner, Track
from tools import statements
from tools.connection import Connection

_SETTINGS = {planner: {**settings, "optimizer.verify": "off"} for planner, settings in SETTINGS.items()}


class Racer:
    """Takes the place of the corpora's checker."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._numbers = itertools.count(1)

    def check(self, connection: Connection, statement: checker.Statement, seconds: int, *, compares_rows: bool = True,
              stock_rows_are_right: bool = True) -> None:
        if statements.is_read_only(statement.sql):
            self._campaign.race(Track(dict.fromkeys(Planner, connection), _SETTINGS), *self._convert(statement))

    def record_crash(self, statement: checker.Statement, account: str) -> None:
        self._campaign.record_fault(*self._convert(statement), account)

    def _convert(self, statement: checker.Statement) -> tuple[Statement, Context]:
        name = f"{statement.place.partition('.')[0]}-{next(self._numbers)}"
        return Statement(name, statement.place, Node([statement.sql])), Context(lambda _: statement.history)
