"""Runs a statement into rows that other transactions have changed, and ends each of those once it is waited for."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from test.differential import optimizer_session
from tools.cluster import Cluster
from tools.connection import Settings
from tools.result import Result
from tools.writes import run_write

_MOST_RIVALS = 3
_POLL_SECONDS = 0.0005


@dataclass(frozen=True)
class Rival:
    """What the other transactions do, one script for each."""

    name: str
    scripts: Sequence[str]
    ending: str = "COMMIT"


@dataclass(frozen=True)
class Outcome:
    result: Result
    waits: int  # For how many of the other transactions.


class Arena:
    """A database, with the optimizer on in `connection` alone."""

    def __init__(self, cluster: Cluster) -> None:
        self._session = optimizer_session(cluster)
        self.connection = self._session.connection
        self._referee, *self._rivals = (self._session.another_connection() for _ in range(1 + _MOST_RIVALS))
        self._runner = ThreadPoolExecutor(1)

    def require(self, sql: str) -> None:
        self._referee.run(sql)

    def is_alive(self) -> bool:
        return self._session.is_alive()

    def close(self) -> None:
        for connection in (self._referee, *self._rivals):
            connection.close()
        self._runner.shutdown()
        self._session.close()

    def race(self, sql: str, settings: Settings, rival: Rival) -> Outcome:
        """The statement is rolled back. What the rival commits stays."""
        holders = {holder.backend: holder for holder in self._rivals[:len(rival.scripts)]}
        try:
            for holder, script in zip(holders.values(), rival.scripts, strict=True):
                holder.run(f"BEGIN; {script}")
            running = self._runner.submit(run_write, self.connection, sql, settings)
            while holders and (blocker := self._await_blocker(running)):
                holders.pop(blocker).run(rival.ending)
            return Outcome(running.result(), len(rival.scripts) - len(holders))
        finally:
            for holder in holders.values():
                holder.attempt("ROLLBACK")

    def _await_blocker(self, running: Future[Result]) -> int | None:
        """None if the statement ends instead."""
        while not wait([running], _POLL_SECONDS).done:
            if blockers := self._referee.run(f"SELECT unnest(pg_blocking_pids({self.connection.backend}))").rows:
                return int(str(blockers[0][0]))
        return None
