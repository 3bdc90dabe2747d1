"""A backend does not grow, however many statements it plans or is stopped from planning."""

import itertools
import random

from test.stress import harbour
from test.stress.backend import memory_kb
from tools.cluster import running_cluster
from tools.connection import Connection
from tools.installation import Installation
from tools.planners import NO_FALLBACK, OURS, PRELOADED

_WARM_UP = 1000
_SLACK_KB = 512  # For malloc's own habits. A leak of eight bytes in each of 100,000 plannings is more.


def run_growth(installation: Installation, plannings: int) -> bool:
    with running_cluster(installation, PRELOADED) as cluster:
        with cluster.connect(settings={"log_min_messages": "fatal"}) as connection:
            connection.run(harbour.SCHEMA)
            for name, value in {**OURS, **NO_FALLBACK}.items():
                connection.run(f"SET {name} = {value}")
            _plan(connection, _WARM_UP)
            before = memory_kb(connection.backend, "RssAnon")
            _plan(connection, plannings)
            after = memory_kb(connection.backend, "RssAnon")
    print(f"growth: {before} kB of private memory before {plannings:,} plannings, half of them cancelled,"
          f" and {after} kB after")
    return after <= before + _SLACK_KB


def _plan(connection: Connection, count: int) -> None:
    dice = random.Random(count)
    points = dict.fromkeys(harbour.QUERIES.values(), 1 << 14)  # Shrinks to about as many as each query has.
    for sql in itertools.islice(itertools.cycle(points), count // 2):
        connection.run(f"EXPLAIN {sql}")
        while True:
            point = dice.randrange(points[sql])
            if connection.attempt(f"SET LOCAL optimizer.inject_fault = cancel;"
                                  f" SET LOCAL optimizer.inject_fault_after = {point}; EXPLAIN {sql}").timed_out:
                break
            points[sql] = point
