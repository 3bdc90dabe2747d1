"""Materialized views under concurrent sessions, by pg_isolation_regress. Each spec lists only its permutations."""

import difflib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.cluster import Cluster
from tools.command import ROOT, Failure, place
from tools.installation import Installation

_FOLDER = ROOT / "test" / "isolation"


@pytest.fixture(scope="module")
def program(installation: Installation) -> Path:
    if not (path := installation.isolation_program("pg_isolation_regress")):
        pytest.skip("this installation has no pg_isolation_regress")
    return path


@pytest.mark.parametrize("spec", sorted(_FOLDER.glob("specs/*.spec")), ids=place)
def test_spec(program: Path, cluster: Cluster, build: Path, accept: bool, spec: Path) -> None:
    work = build / f"isolation-{cluster.installation.version}" / spec.stem
    _assemble(spec, work)
    done = subprocess.run([program, f"--bindir={cluster.installation.programs}", spec.stem],
                          cwd=work, env=cluster.client_environment(), text=True, capture_output=True)
    output = "".join(path.read_text() for path in work.glob(f"**/results/{spec.stem}.out"))
    if not output or re.search(r"failed:|ERROR:|server closed the connection", output):
        raise Failure(output[-2000:] or done.stdout + done.stderr)
    actual = "\n".join(map(_summary, re.split(r"(?m)^(?=step |starting permutation)", output)[1:])).strip() + "\n"
    assert "IS WRONG" not in actual
    expected = _FOLDER / "expected" / f"{spec.stem}.out"
    if accept:
        expected.write_text(actual)
    difference = "".join(difflib.unified_diff(expected.read_text().splitlines(True), actual.splitlines(True)))
    assert not difference, difference


def _assemble(spec: Path, work: Path) -> None:
    shutil.rmtree(work, ignore_errors=True)
    for folder in ("specs", "expected"):
        (work / folder).mkdir(parents=True)
    setup = f"setup {{ SET client_min_messages = warning; {(_FOLDER / 'setup.sql').read_text()} }}\n"
    (work / "specs" / spec.name).write_text(setup + (_FOLDER / "common.spec").read_text() + spec.read_text())
    (work / "expected" / f"{spec.stem}.out").touch()


def _summary(step: str) -> str:
    """One line for a step, with a wait or a reader's answer beside its name."""
    if step.startswith("starting"):
        return ""
    waits = re.findall(r"<waiting \.\.\.>|<\.\.\. completed>", step)
    answers = [f"{total} from the {source}" + ("" if is_right == "t" else " IS WRONG")
               for total, source, is_right in re.findall(r"(?m)^ *(\d*)\|(view|tables) *\|(\w)", step)]
    return "  ".join([step.split()[1].rstrip(":"), *waits, *answers])
