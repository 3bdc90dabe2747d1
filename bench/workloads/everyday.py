"""The everyday reads of applications that PostgreSQL's users report as slow, each with a quicker reference."""

from dataclasses import dataclass
from pathlib import Path

from bench.workloads.losses import Losses, Respelled
from tools.command import ROOT


@dataclass(frozen=True)
class Everyday(Losses):
    paths: tuple[Path, ...] = tuple(sorted((ROOT / "bench" / "everyday").glob("*.sql")))
    name = "everyday"


class EverydayRespelled(Respelled):
    """Two more spellings of each of those cases, as other ORMs send them."""

    name = "everyday_respelled"
    folder = ROOT / "bench" / "everyday_respelled"
