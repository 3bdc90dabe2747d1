"""What a corpus is asked to run."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tools.connection import Settings
from tools.installation import Installation
from tools.planners import PRELOADED, VERIFY


@dataclass(frozen=True)
class Request:
    installation: Installation
    folder: Path  # Of this corpus.
    wanted: list[str]  # Parts of file names. Empty means everything.
    quick: bool
    seed: int
    scale: float
    keep: bool

    @property
    def server_settings(self) -> Settings:
        return {**PRELOADED, "optimizer.chaos_seed": str(self.seed), **VERIFY,
                "temp_file_limit": "1GB", "jit": "off"}

    def name(self, path: Path) -> str:
        return str(path.relative_to(self.folder))

    def choose(self, paths: Iterable[Path], one_in: int) -> list[Path]:
        """The wanted files, of which a quick run takes only `one_in` so many."""
        chosen = [path for path in sorted(paths)
                  if not self.wanted or any(part in self.name(path) for part in self.wanted)]
        return chosen[::one_in] if self.quick else chosen

    def replay(self, command: str) -> str:
        return f"make PG_CONFIG={self.installation.pg_config} {command}"
