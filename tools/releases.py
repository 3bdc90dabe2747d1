"""Earlier releases of the extension, built from the repository's history, for the tests of upgrades."""

import shutil
import subprocess
from contextlib import AbstractContextManager
from pathlib import Path

from tools.cache import cached, locked
from tools.command import ROOT, make, output_of
from tools.installation import Installation, staged_installation

COMMITS = {"0.1.0": "a443ad1"}


def is_available(release: str) -> bool:
    """False in a source archive or a shallow clone."""
    return bool(shutil.which("git")) and subprocess.run(
        ["git", "cat-file", "-e", f"{COMMITS[release]}^{{commit}}"], cwd=ROOT, capture_output=True).returncode == 0


def released_installation(release: str, server: str) -> AbstractContextManager[Installation]:
    """The first use compiles the release, whose source and objects then stay in the cache."""

    def unpack(folder: Path) -> None:
        print(f"Building release {release} in {folder}, which takes a few minutes")
        folder.mkdir()
        output_of(["git", "archive", f"--output={folder}/source.tar", COMMITS[release]])
        shutil.unpack_archive(folder / "source.tar", folder)

    def install(pg_config: str, stage: Path) -> None:
        source = cached(f"release-{release}", unpack)
        with locked(source.name):
            make("-C", str(source), "install", f"PG_CONFIG={pg_config}", f"DESTDIR={stage}", "BUILD=build", "WERROR=",
                 "EXTRA_CXXFLAGS=")

    return staged_installation(server, install)
