"""Programs from conda-forge, installed into the cache on first use."""

import shutil
from pathlib import Path

from tools.cache import cache_folder, cached
from tools.command import Failure, output_of


def environment(package: str, version: str, *companions: str) -> Path:
    def create(prefix: Path) -> None:
        if not shutil.which("micromamba"):
            raise Failure(f"{package} {version} comes from conda-forge, which needs micromamba on PATH: install it")
        print(f"Installing {package} {version} from conda-forge into {prefix}")
        output_of(["micromamba", "create", "--yes", "--quiet", "--root-prefix", cache_folder() / "micromamba",
                   "--prefix", prefix, "--override-channels", "--channel", "conda-forge", f"{package}={version}",
                   *companions])

    return cached("-".join([package, version, *companions]), create)
