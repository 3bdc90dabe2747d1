"""SQLStorm's queries over the TPC-H schema. A language model wrote them, and they show whether gains are general."""

from dataclasses import dataclass, field
from pathlib import Path

from bench.workload import Query
from bench.workloads.tpc import Tpc
from tools import statements
from tools.cluster import Cluster
from tools.connection import Settings


@dataclass(frozen=True)
class SqlStorm:
    folder: Path
    data: Tpc
    name: str = "sqlstorm"
    has_scale: bool = True
    settings: Settings = field(default_factory=lambda: {"temp_file_limit": "4GB"})

    def fingerprint(self, scale: float) -> str:
        return self.data.fingerprint(scale)

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        return self.data.load(cluster, scale)

    def queries(self, scale: float) -> list[Query]:
        files = sorted(self.folder.glob(f"{self.data.name}/*.sql"), key=lambda file: int(file.stem))
        return [Query(f"q{file.stem}", self.data.name, sql, is_vetted=False)
                for file in files for _, sql in statements.split(file.read_text())]
