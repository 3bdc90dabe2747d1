"""Runs a statement that may have to wait for another connection's lock."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from tools.connection import Connection
from tools.result import Result


@contextmanager
def meanwhile(run: Callable[[str], Result], sql: str, holder: Connection) -> Iterator[Future[Result]]:
    """Enters once `run(sql)` has ended or waits for a lock, which the body has to release. Raises what `run` raised."""
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(run, sql)
        while not outcome.done() and not holder.run("SELECT FROM pg_locks WHERE NOT granted").rows:
            time.sleep(0.01)
        yield outcome
        outcome.result()
