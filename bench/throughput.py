"""Measures with pgbench how many short transactions a second each planner allows, planning included."""

import re
from collections.abc import Iterator

from bench.workload import Query, Workload
from tools.cluster import Cluster
from tools.command import Failure
from tools.connection import Settings
from tools.planners import OURS, STOCK, require_optimizer

_ROUNDS = 15
_STATEMENTS_PER_ROUND = 3000
_CLIENTS = 8
_BUILT_IN_SCRIPTS = {"select-only": 1, "simple-update": 5, "tpcb-like": 7}  # With their statements.


def measure(cluster: Cluster, workload: Workload, queries: list[Query]) -> dict[str, object]:
    database = queries[0].database
    with cluster.connect(database) as connection:
        require_optimizer(connection)
    _pgbench(cluster, ["--initialize", database], {})
    print(f"{'script':<26}{'stock /s':>10}{'ours /s':>10}{'share':>8}")
    results = []
    for name, options in _scripts(cluster, queries):
        with cluster.on_one_core():
            rounds = [[_per_second(cluster, [*options, database], {**workload.settings, **planner})
                       for planner in (STOCK, OURS)] for _ in range(_ROUNDS)]
        stock, ours = (max(rates) for rates in zip(*rounds))
        results.append({"name": name, "stock_per_second": stock, "ours_per_second": ours})
        print(f"{name:<26}{stock:10.0f}{ours:10.0f}{ours / stock:8.2f}")
    return {"queries": results}


def _scripts(cluster: Cluster, queries: list[Query]) -> Iterator[tuple[str, list[str]]]:
    for query in queries:
        (cluster.folder / f"{query.name}.sql").write_text(query.sql)
        yield query.name, [f"--file={query.name}.sql", f"--transactions={_STATEMENTS_PER_ROUND}"]
    for script, statements in _BUILT_IN_SCRIPTS.items():
        for protocol in ("simple", "prepared"):
            yield f"{script}, {protocol}", [f"--builtin={script}", f"--protocol={protocol}",
                                            f"--transactions={_STATEMENTS_PER_ROUND // statements}"]
        yield f"{script}, {_CLIENTS} clients", [f"--builtin={script}", f"--client={_CLIENTS}",
                                                f"--transactions={_STATEMENTS_PER_ROUND // statements // 2}"]


def _per_second(cluster: Cluster, options: list[str], settings: Settings) -> float:
    return float(re.findall(r"tps = ([\d.]+)", _pgbench(cluster, ["--no-vacuum", *options], settings))[0])


def _pgbench(cluster: Cluster, options: list[str], settings: Settings) -> str:
    log = cluster.folder / "pgbench.log"
    log.unlink(missing_ok=True)
    environment = {"PGOPTIONS": " ".join(f"-c {name}={value}" for name, value in settings.items())}
    if cluster.spawn([cluster.installation.programs / "pgbench", *options], log, environment).wait() != 0:
        raise Failure(f"pgbench failed:\n{log.read_text()}")
    return log.read_text()
