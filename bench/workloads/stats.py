"""The STATS corpus: real, skewed data from Stack Exchange, and joins whose true row counts are known."""

import csv
import lzma
import re
from dataclasses import dataclass, field
from pathlib import Path

from bench.workload import Query
from tools.cluster import Cluster
from tools.connection import Settings, literal


@dataclass(frozen=True)
class Stats:
    folder: Path
    largest: int | None = None  # Keeps only this many joins, those with the most rows.
    name: str = "stats"
    has_scale: bool = False
    settings: Settings = field(default_factory=dict)

    def fingerprint(self, scale: float) -> str:
        return self._script("schema") + self._script("indexes")

    def load(self, cluster: Cluster, scale: float) -> list[str]:
        cluster.create_database(self.name)
        with cluster.connect(self.name, patience=None) as connection:
            connection.run(self._script("schema"))
            for packed in sorted(self.folder.glob("data/*.csv.xz")):
                table = packed.name.partition(".")[0]
                unpacked = cluster.folder / f"{table}.csv"
                unpacked.write_bytes(lzma.decompress(packed.read_bytes()))
                connection.run(f"COPY {table} FROM {literal(str(unpacked))} (FORMAT csv, HEADER)")
            connection.run(self._script("indexes"))
        return [self.name]

    def queries(self, scale: float) -> list[Query]:
        with open(self.folder / "subplans.tsv", newline="") as file:
            joins = [Query(f"q{number}", self.name, re.sub(r";\s*$", "", row["sql"]), true_rows=int(row["true_count"]))
                     for number, row in enumerate(csv.DictReader(file, delimiter="\t"), 1)]
        return sorted(joins, key=lambda join: -join.true_rows)[:self.largest] if self.largest else joins

    def _script(self, name: str) -> str:
        return (self.folder / f"{name}.sql").read_text()
