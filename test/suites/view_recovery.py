"""Views are exactly fresh under two-phase commit, on a hot standby, and after its promotion."""

from collections.abc import Iterator
from contextlib import ExitStack

import pytest

from test.stage import Stage
from tools.cluster import Cluster, await_replay, running_cluster
from tools.connection import Connection, literal
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, PRELOADED

_SERVER = {**PRELOADED, "wal_level": "replica", "max_wal_senders": "2", "max_prepared_transactions": "2"}

_SETUP = """
CREATE EXTENSION optimizer;
CREATE TABLE sales (shop int, amount int);
INSERT INTO sales SELECT g % 10, g % 7 FROM generate_series(1, 5000) g;
ANALYZE;
CREATE MATERIALIZED VIEW sums AS SELECT shop, sum(amount) FROM sales GROUP BY shop;
CREATE UNIQUE INDEX ON sums (shop);
SELECT optimizer.enable_view('sums');
"""
_QUERY = "SELECT sum(amount) FROM sales"
_FROM_TABLE = "SELECT sum(amount) FROM (SELECT amount FROM sales OFFSET 0) s"
_WRITE = "INSERT INTO sales VALUES (1, 1000)"
_REFRESH = "REFRESH MATERIALIZED VIEW sums"
_REFRESH_CONCURRENTLY = "REFRESH MATERIALIZED VIEW CONCURRENTLY sums"


def _prepared(sql: str) -> str:
    return f"BEGIN; {sql}; PREPARE TRANSACTION 't'"


# What the writer does next, a request to a line, and whether the view is fresh afterwards.
_STEPS = [
    ("a write", _WRITE, False),
    ("a refresh", _REFRESH, True),
    ("a prepared write", _prepared(_WRITE), True),
    ("its rollback", "ROLLBACK PREPARED 't'", True),
    ("another prepared write", _prepared(_WRITE), True),
    ("a write beside it", _WRITE, False),
    ("a refresh beside it", _REFRESH, True),
    ("its commit", "COMMIT PREPARED 't'", False),
    ("a prepared refresh", f"{_prepared(_REFRESH)}\nCOMMIT PREPARED 't'", True),
    ("a prepared refresh that misses a write", f"{_prepared(_REFRESH)}\n{_WRITE}\nCOMMIT PREPARED 't'", False),
    ("a prepared refresh that is rolled back", f"{_prepared(_REFRESH)}\nROLLBACK PREPARED 't'", False),
    ("a concurrent refresh", _REFRESH_CONCURRENTLY, True),
    ("a rewrite of the table", "CLUSTER sales USING by_shop", False),
    ("a refresh after the rewrite", _REFRESH, True),
]
_WRITES = {name: sql for name, sql, _ in _STEPS}

# What happens after those, to the standby and then to the primary, and whether the view is fresh there afterwards.
_LATER_STEPS = [
    ("a refresh after the reader's snapshot", "standby", False),  # A plain REFRESH writes rows that all snapshots see.
    ("the end of that snapshot", "standby", True),
    ("a promotion beside a prepared write", "standby", True),
    ("its commit after the promotion", "standby", False),
    ("a refresh after the promotion", "standby", True),
    ("a crash beside that prepared write", "primary", True),
    ("its commit after the crash", "primary", False),
]
_HISTORY = [name for name, _, _ in (*_STEPS, *_LATER_STEPS)]
_CHECKS = [(name, server, fresh) for name, _, fresh in _STEPS for server in ("primary", "standby")] + _LATER_STEPS


class Servers:
    """A primary and its standby, each with a reader that keeps a cached plan."""

    def __init__(self, installation: Installation) -> None:
        with ExitStack() as stack:
            self._primary = stack.enter_context(running_cluster(installation, _SERVER))
            self._writer = stack.enter_context(self._primary.connect())
            self._writer.run(f"{_SETUP} CREATE INDEX by_shop ON sales (shop)")
            standby = stack.enter_context(running_cluster(installation, _SERVER, self._primary.back_up()))
            self.readers = {"primary": _reader(self._primary), "standby": _reader(standby)}
            self._stack = stack.pop_all()

    def close(self) -> None:
        for reader in self.readers.values():
            reader.close()
        self._stack.close()

    def is_alive(self) -> bool:
        return all(reader.is_alive() for reader in self.readers.values())

    def require(self, step: str) -> None:
        far = self.readers["standby"]
        match step:
            case "a refresh after the reader's snapshot":
                far.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
                self._replay(f"{_WRITE}; {_REFRESH}")
            case "the end of that snapshot":
                far.run("COMMIT")
            case "a promotion beside a prepared write":
                self._replay(_prepared(_WRITE))
                far.run("SELECT pg_promote()")
            case "its commit after the promotion":
                far.run("COMMIT PREPARED 't'")
            case "a refresh after the promotion":
                far.run(_REFRESH)
            case "a crash beside that prepared write":
                self._writer.kill_backend()
                self._primary.recover()
                self.readers["primary"].close()
                self.readers["primary"] = _reader(self._primary)
            case "its commit after the crash":
                self.readers["primary"].run("COMMIT PREPARED 't'")
            case _:
                self._replay(_WRITES[step])

    def _replay(self, sql: str) -> None:
        for line in sql.splitlines():
            self._writer.run(line)
        await_replay(self.readers["standby"], self._writer)


@pytest.fixture(scope="module")
def servers(installation: Installation) -> Iterator[Stage[Servers]]:
    with Stage(lambda: Servers(installation)) as stage:
        yield stage


@pytest.mark.parametrize("step, server, fresh", _CHECKS, ids=[f"{server} after {step}" for step, server, _ in _CHECKS])
def test_freshness(servers: Stage[Servers], step: str, server: str, fresh: bool) -> None:
    reader = servers.after(_HISTORY[:_HISTORY.index(step) + 1]).readers[server]
    expected = reader.run(_FROM_TABLE).text
    assert reader.run(_QUERY).text == expected
    assert reader.run("EXECUTE cached").text == expected
    used, reason = reader.run(f"SELECT used, reason FROM optimizer.explain_views({literal(_QUERY)})").rows[0]
    assert (used == "t") == fresh, reason


def _reader(cluster: Cluster) -> Connection:
    reader = cluster.connect(settings={**OURS, **NO_FALLBACK})
    reader.run(f"PREPARE cached AS {_QUERY}; EXECUTE cached")
    return reader
