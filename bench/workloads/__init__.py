"""The workloads by name. To add one, implement `bench.workload.Workload` and list it here."""

from collections.abc import Callable
from pathlib import Path

from bench.workload import Workload
from bench.workloads.everyday import Everyday, EverydayRespelled
from bench.workloads.indexed import Indexed
from bench.workloads.job import Job
from bench.workloads.live import Live
from bench.workloads.losses import Losses, Respelled
from bench.workloads.many import Many
from bench.workloads.shapes import Shapes
from bench.workloads.short import Short
from bench.workloads.slow import SlowCases
from bench.workloads.sqlstorm import SqlStorm
from bench.workloads.stats import Stats
from bench.workloads.tiles import Tiles
from bench.workloads.tpc import Tpc
from bench.workloads.tracker import Tracker
from bench.workloads.views import Views
from bench.workloads.writes import Writes

_TPCH = Tpc("tpch", generator="dbgen")
_TPCDS = Tpc("tpcds", generator="dsdgen")
_ALL: list[Workload] = [_TPCH, _TPCDS, Indexed(_TPCH), Indexed(_TPCDS), SlowCases(), Shapes(), Many(), Short(),
                        Tracker(), Losses(), Respelled(), Writes(), Everyday(), EverydayRespelled(), Views(), Live(),
                        Tiles("tiles", _TPCDS, shows_queries=True), Tiles("guessed_tiles", _TPCDS, shows_queries=False)]

WORKLOADS = {workload.name: workload for workload in _ALL}

# Those that read a public corpus, with the name of its folder.
FROM_CORPORA: dict[str, tuple[str, Callable[[Path], Workload]]] = {
    "job": ("job", Job),
    "sqlstorm": ("sqlstorm", lambda folder: SqlStorm(folder, _TPCH)),
    "stats": ("stats-ceb", lambda folder: Stats(folder, largest=40)),
    "estimates": ("stats-ceb", Stats),
}
