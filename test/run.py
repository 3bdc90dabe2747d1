"""What a suite is asked to run, and the count of what came of it."""

import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from tools.command import ROOT


@dataclass
class Run:
    build: Path
    wanted: list[str]  # Parts of file names. Empty means everything.
    accept: bool = False  # Whether to overwrite expected output instead of comparing with it.
    server: str = "pg_config"  # The first of those chosen, for a suite that only builds with it.
    passed: int = 0
    failed: list[str] = field(default_factory=list)
    skipped: int = 0

    def wants(self, name: str) -> bool:
        return not self.wanted or any(part in name for part in self.wanted)

    def files(self, pattern: str) -> list[Path]:
        return [path for path in sorted(ROOT.glob(pattern)) if self.wants(place(path))]

    def record(self, name: str, problem: str) -> None:
        """A test passes if it has no problem."""
        if problem:
            self.failed.append(name)
            print(f"FAILED {name}\n{textwrap.indent(problem.rstrip(), '    ')}")
        else:
            self.passed += 1

    def skip(self, name: str, reason: str) -> None:
        self.skipped += 1
        print(f"skipped {name}: {reason}")


def place(path: Path, line: int | None = None) -> str:
    return f"{path.relative_to(ROOT)}" + (f":{line}" if line else "")
