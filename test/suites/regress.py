"""`make installcheck`: the pg_regress tests in sql/ and expected/."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from test.plugins.choice import chosen_values
from tools.cluster import Cluster
from tools.command import ROOT, place

_SCRIPTS = [path for path in sorted(ROOT.glob("sql/*.sql")) if not path.name.startswith("optimizer--")]


@dataclass(frozen=True)
class Check:
    """One run of pg_regress."""

    folder: Path
    output: str
    crash: str

    @property
    def passed(self) -> set[str]:
        """Version 15 prints `test NAME ... ok`, and later ones `ok 1 - NAME`."""
        return {old or new for old, new in re.findall(r"(?m)^(?:test (\S+) +\.\.\. ok|ok \d+ +- (\S+))", self.output)}

    def account(self, script: Path) -> str:
        diffs = self.folder / "regression.diffs"
        changes = re.split(r"(?m)^(?=diff )", diffs.read_text(errors="replace")) if diffs.exists() else []
        change = "".join(change for change in changes if f"/results/{script.stem}.out" in change)
        return f"{change or self.output}\n{self.crash}"


@pytest.fixture(scope="module")
def check(request: pytest.FixtureRequest, cluster: Cluster, build: Path, accept: bool) -> Check:
    """Of all the chosen scripts."""
    scripts = chosen_values(request, "script")
    if accept:
        for script in scripts:
            (ROOT / "expected" / f"{script.stem}.out").touch()
    return _installcheck(cluster, scripts, build / f"regress-{cluster.installation.version}")


@pytest.mark.parametrize("script", _SCRIPTS, ids=place)
def test_script(cluster: Cluster, check: Check, accept: bool, script: Path) -> None:
    if check.crash and script.stem not in check.passed:  # The crash may be another script's.
        check = _installcheck(cluster, [script], check.folder / script.stem)
    result = check.folder / "results" / f"{script.stem}.out"
    if accept and result.exists() and not check.crash:
        shutil.copy(result, ROOT / "expected")
    else:
        assert script.stem in check.passed, check.account(script)


def _installcheck(cluster: Cluster, scripts: list[Path], folder: Path) -> Check:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    done = subprocess.run(
        ["make", "-s", "installcheck", f"PG_CONFIG={cluster.installation.pg_config}",
         f"REGRESS={' '.join(script.stem for script in scripts)}", f"EXTRA_REGRESS_OPTS=--outputdir={folder}"],
        cwd=ROOT, env=cluster.client_environment(), close_fds=False, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return Check(folder, done.stdout, cluster.recover() if done.returncode != 0 else "")
