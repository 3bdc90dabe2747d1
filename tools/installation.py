"""A private copy of a server installation, with the extension built and installed in it.

PostgreSQL finds its libraries and extension scripts relative to its own executable. So a copy of that executable, in a
tree of links to everything else, is an installation that anybody can write to.
"""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tools import assertion_server, conda
from tools.command import Failure, make, output_of, uninterrupted


@dataclass(frozen=True)
class Installation:
    pg_config: str
    version: str  # Such as "18.6".
    programs: Path  # The original folder, with initdb and psql.
    postgres: Path
    library: Path

    @property
    def major_version(self) -> int:
        return int(re.split(r"\D", self.version)[0])

    def isolation_program(self, name: str) -> Path | None:
        """isolationtester or pg_isolation_regress, which not every package has."""
        path = Path(output_of([self.pg_config, "--pgxs"]).strip()).parent.parent / "test" / "isolation" / name
        return path if path.exists() else None


def find_pg_config(server: str) -> str:
    """`server` is a pg_config, `cassert`, or `conda-18` or `conda-18+pgvector` for conda-forge's packages."""
    if server == "cassert":
        return str(assertion_server.prefix() / "bin" / "pg_config")
    if server.startswith("conda-"):
        return str(conda.environment("postgresql", *server.removeprefix("conda-").split("+")) / "bin" / "pg_config")
    return server


def _make_install(pg_config: str, stage: Path) -> None:
    make("install", f"PG_CONFIG={pg_config}", f"DESTDIR={stage}")


@contextmanager
def staged_installation(server: str, install: Callable[[str, Path], None] = _make_install) -> Iterator[Installation]:
    pg_config = find_pg_config(server)
    version, *folders = output_of([pg_config, "--version", "--bindir", "--pkglibdir", "--sharedir"]).splitlines()
    programs, libraries, shared = map(Path, folders)
    stage = Path(tempfile.mkdtemp(prefix="optimizer-install-"))

    def staged(path: Path) -> Path:
        return stage / path.relative_to("/")

    try:
        stage.chmod(0o755)
        install(pg_config, stage)
        for folder in (libraries, shared, shared / "extension"):
            _link_missing_entries(folder, staged(folder))
        staged(programs).mkdir(parents=True, exist_ok=True)
        shutil.copy(programs / "postgres", staged(programs))
        if (programs.parent / "conda-meta").is_dir():
            _rewrite_paths(staged(programs) / "postgres", {folder: staged(folder) for folder in (libraries, shared)})
        yield Installation(pg_config, version.split()[1], programs,
                           staged(programs) / "postgres", staged(libraries) / "optimizer.so")
    finally:
        with uninterrupted():
            shutil.rmtree(stage)


def _link_missing_entries(source: Path, target: Path) -> None:
    for entry in source.iterdir():
        if not (target / entry.name).exists() and not entry.name.startswith("optimizer"):
            (target / entry.name).symlink_to(entry)


def _rewrite_paths(executable: Path, moves: dict[Path, Path]) -> None:
    """conda's servers know their folders by absolute paths, which conda writes into padded strings. So do we."""
    content = executable.read_bytes()
    for old, new in moves.items():
        replacement = bytes(new) + b"\0"
        padded = bytes(old).ljust(len(replacement), b"\0")
        if padded not in content:
            raise Failure(f"cannot move {old}: the server has no room for a path as long as {new}")
        content = content.replace(padded, replacement)
    executable.write_bytes(content)
