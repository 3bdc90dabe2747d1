"""The workloads by name. To add one, implement `bench.workload.Workload` and list it here."""

from collections.abc import Callable
from pathlib import Path

from bench.workload import Workload
from bench.workloads.job import Job
from bench.workloads.many import Many
from bench.workloads.shapes import Shapes
from bench.workloads.short import Short
from bench.workloads.slow import SlowCases
from bench.workloads.stats import Stats
from bench.workloads.tpc import Tpc

_ALL: list[Workload] = [Tpc("tpch", generator="dbgen"), Tpc("tpcds", generator="dsdgen"), SlowCases(), Shapes(),
                        Many(), Short()]

WORKLOADS = {workload.name: workload for workload in _ALL}

# Those that read a public corpus, with the name of its folder.
FROM_CORPORA: dict[str, tuple[str, Callable[[Path], Workload]]] = {
    "job": ("job", Job),
    "stats": ("stats-ceb", lambda folder: Stats(folder, largest=40)),
    "estimates": ("stats-ceb", Stats),
}
