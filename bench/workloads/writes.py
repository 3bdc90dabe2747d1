"""Writes that PostgreSQL's users report as slow, each in a database of its own and with a quicker reference."""

from dataclasses import dataclass
from pathlib import Path

from bench.workloads.losses import Losses
from bench.workloads.slow import SlowCases
from tools.cluster import Cluster
from tools.command import ROOT


@dataclass(frozen=True)
class Writes(Losses):
    paths: tuple[Path, ...] = tuple(sorted((ROOT / "bench" / "write_cases").glob("*.sql"), key=lambda path: path.stem))
    name = "writes"
    settings = {**SlowCases.settings, "optimizer.on_fallback": "strict"}

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        super().load(cluster, scale)
        return [path.stem for path in self.paths]
