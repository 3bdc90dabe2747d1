"""A server with assertions, built from Debian's source package into the cache on first use."""

import os
import shutil
import tempfile
from pathlib import Path

from tools.cache import cached
from tools.command import Failure, output_of

_PACKAGE = "postgresql-15"  # As in setup.sh.
_OPTIONS = ["--enable-cassert", "--with-icu", "--with-libxml", "--without-readline", "--without-zlib", "CFLAGS=-Og -g1"]
_CONTRIB = ["auto_explain", "btree_gin", "btree_gist", "citext", "file_fdw", "pg_prewarm", "pg_stat_statements",
            "pg_trgm", "postgres_fdw"]


def prefix() -> Path:
    return cached(f"{_PACKAGE}-cassert", _build)


def _build(target: Path) -> None:
    print(f"Building {_PACKAGE} with assertions into {target}, which takes a few minutes")
    with tempfile.TemporaryDirectory(prefix="optimizer-cassert-") as name:
        source = _unpack_source(Path(name))
        # The server's own makefiles expect to be the outermost make.
        inside = ["env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "-u", "PG_CONFIG", "-C", str(source)]
        output_of([*inside, "./configure", f"--prefix={target}", *_OPTIONS])
        for folder in (".", *(f"contrib/{module}" for module in _CONTRIB)):
            output_of([*inside, "make", f"-j{len(os.sched_getaffinity(0))}", "-C", folder, "install"])


def _unpack_source(folder: Path) -> Path:
    """Asks the machine's own mirrors, through lists of our own, so that its apt settings stay as they are."""
    mirrors = output_of(["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)",
                         "Origin: Debian", "Identifier: Packages"])
    if not mirrors:
        raise Failure("apt knows no Debian mirror: run apt-get update")
    (folder / "sources.list").write_text("\n".join(sorted(set(mirrors.splitlines()))) + "\n")
    (folder / "lists").mkdir()
    options = [f"-oDir::Etc::SourceList={folder}/sources.list", "-oDir::Etc::SourceParts=-",
               f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}"]
    output_of(["apt-get", "-qq", *options, "update"])
    _download(folder, options)
    # Without Debian's patches, which tie the server to Debian's folders.
    shutil.unpack_archive(next(folder.glob("*.orig.tar.bz2")), folder / "source")
    return next((folder / "source").iterdir())


def _download(folder: Path, options: list[str]) -> None:
    """The newest of the listed versions that the mirror holds: a partial mirror may lack some."""
    failure = Failure(f"the mirrors list no source of {_PACKAGE}")
    for line in output_of(["apt-cache", *options, "madison", _PACKAGE]).splitlines():
        try:
            output_of(["env", "-C", folder, "apt-get", "-qq", *options, "source", "--download-only",
                       f"{_PACKAGE}={line.split('|')[1].strip()}"])
            return
        except Failure as error:
            failure = error
    raise failure
