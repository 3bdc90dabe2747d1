"""`make dist`, `make deb` and `make check-packages`. Packages hold the last commit, not the working files."""

import argparse
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.cluster import running_cluster
from tools.command import ROOT, Failure, output_of, run_command
from tools.installation import staged_installation
from tools.planners import NO_FALLBACK, OURS, set_statements

_QUERY = "SELECT count(*) FROM pg_class c WHERE EXISTS (SELECT FROM pg_namespace n WHERE n.oid = c.relnamespace)"
_LEFT_BEHIND = """SELECT proname FROM pg_proc WHERE oid >= 16384 UNION ALL SELECT evtname FROM pg_event_trigger
                  UNION ALL SELECT relname FROM pg_class WHERE oid >= 16384"""


def version() -> str:
    """The three files that state it have to agree."""
    meta = json.loads((ROOT / "META.json").read_text())
    stated = {"optimizer.control": re.findall(r"default_version = '(.*)'", (ROOT / "optimizer.control").read_text())[0],
              "debian/changelog": re.findall(r"\((.*)\)", (ROOT / "debian" / "changelog").read_text())[0],
              "META.json": meta["version"], "META.json's provides": meta["provides"]["optimizer"]["version"]}
    if len(set(stated.values())) != 1:
        raise Failure(f"the versions differ: {stated}")
    return str(meta["version"])


def make_archive(folder: Path) -> Path:
    name = f"optimizer-{version()}"
    folder.mkdir(parents=True, exist_ok=True)
    output_of(["git", "archive", f"--prefix={name}/", f"--output={folder / name}.zip", "HEAD"])
    return folder / f"{name}.zip"


def unpack(archive: Path, folder: Path) -> Path:
    output_of(["unzip", "-q", archive, "-d", folder])
    return folder / archive.stem


def in_tree(source: Path, *command: str) -> None:
    """As a user would run it: without the variables of the make that started us."""
    output_of(["env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "-C", source, f"CCACHE_BASEDIR={source}", *command])


def make_debs(folder: Path) -> list[Path]:
    """One for each of the machine's PostgreSQL versions that we support."""
    with tempfile.TemporaryDirectory(prefix="optimizer-deb-") as scratch:
        source = unpack(make_archive(folder), Path(scratch))
        in_tree(source, "pg_buildext", "updatecontrol")
        in_tree(source, "dpkg-buildpackage", "--build=binary", "--no-sign")
        return [Path(shutil.copy(package, folder)) for package in sorted(Path(scratch).glob("*-optimizer_*.deb"))]


def check(name: str, install: Callable[[str, Path], None]) -> None:
    with staged_installation("pg_config", install) as installation, running_cluster(installation) as cluster:
        with cluster.connect() as connection:
            expected = connection.run(f"CREATE EXTENSION optimizer; {_QUERY}").text
            connection.run(set_statements({**OURS, **NO_FALLBACK}))
            plan, answer = connection.run(f"EXPLAIN {_QUERY}").text, connection.run(_QUERY).text
            if "Optimizer: cascades" not in plan or answer != expected:
                raise Failure(f"installed from {name}, it answers {answer} for {expected}, by this plan:\n{plan}")
            if left := connection.run(f"DROP EXTENSION optimizer; {_LEFT_BEHIND}").first_column:
                raise Failure(f"DROP EXTENSION leaves {', '.join(left)}")
    print(f"installed from {name}: ok")


def check_all(folder: Path) -> None:
    def build(source: Path, pg_config: str, stage: Path) -> None:
        in_tree(source, "make", "install", f"PG_CONFIG={pg_config}", f"DESTDIR={stage}")

    def extract(_pg_config: str, stage: Path) -> None:
        for package in make_debs(folder):
            output_of(["dpkg-deb", "--extract", package, stage])

    with tempfile.TemporaryDirectory(prefix="optimizer-packages-") as name:
        scratch = Path(name)
        check("the PGXN archive", partial(build, unpack(make_archive(folder), scratch)))
        output_of(["git", "clone", "--quiet", ROOT.as_uri(), scratch / "clone"])
        check("a clone", partial(build, scratch / "clone"))
        check("the Debian package", extract)


def main() -> bool:
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["dist", "deb", "check-packages"])
    parser.add_argument("--build", type=Path, required=True)
    arguments = parser.parse_args()
    folder = arguments.build.resolve()
    if arguments.command == "check-packages":
        check_all(folder)
    else:
        print(*([make_archive(folder)] if arguments.command == "dist" else make_debs(folder)), sep="\n")
    return True


run_command(main)
