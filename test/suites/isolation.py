"""Materialized views under concurrent sessions, by pg_isolation_regress. Each spec lists only its permutations."""

import difflib
import re
import shutil
import subprocess
from pathlib import Path

from test.run import Run, place
from tools.cluster import Cluster
from tools.command import ROOT, output_of

_FOLDER = ROOT / "test" / "isolation"


def run_suite(run: Run, cluster: Cluster) -> None:
    specs = run.files("test/isolation/specs/*.spec")
    if not specs:
        return
    pgxs = Path(output_of([cluster.installation.pg_config, "--pgxs"]).strip())
    program = pgxs.parent.parent / "test" / "isolation" / "pg_isolation_regress"
    if not program.exists():
        return run.skip("isolation", f"this installation has no {program.name}")
    work = run.build / f"isolation-{cluster.installation.version}"
    _assemble(specs, work)
    done = subprocess.run([program, f"--bindir={cluster.installation.programs}", *(spec.stem for spec in specs)],
                          cwd=work, env=cluster.client_environment(), text=True, capture_output=True)
    for spec in specs:
        results = list(work.glob(f"**/results/{spec.stem}.out"))
        run.record(place(spec), _judge(run, spec, results[0].read_text()) if results else done.stdout + done.stderr)


def _assemble(specs: list[Path], work: Path) -> None:
    shutil.rmtree(work, ignore_errors=True)
    for folder in ("specs", "expected"):
        (work / folder).mkdir(parents=True)
    setup = f"setup {{ SET client_min_messages = warning; {(_FOLDER / 'setup.sql').read_text()} }}\n"
    for spec in specs:
        (work / "specs" / spec.name).write_text(setup + (_FOLDER / "common.spec").read_text() + spec.read_text())
        (work / "expected" / f"{spec.stem}.out").touch()


def _judge(run: Run, spec: Path, output: str) -> str:
    if not output or re.search(r"failed:|ERROR:", output):
        return output[-2000:] or "no output"
    actual = "\n".join(map(_summary, re.split(r"(?m)^(?=step |starting permutation)", output)[1:])).strip() + "\n"
    if "IS WRONG" in actual:
        return actual
    expected = _FOLDER / "expected" / f"{spec.stem}.out"
    if run.accept:
        expected.write_text(actual)
    return "".join(difflib.unified_diff(expected.read_text().splitlines(True), actual.splitlines(True)))


def _summary(step: str) -> str:
    """One line for a step, with a wait or a reader's answer beside its name."""
    if step.startswith("starting"):
        return ""
    waits = re.findall(r"<waiting \.\.\.>|<\.\.\. completed>", step)
    answers = [f"{total} from the {source}" + ("" if is_right == "t" else " IS WRONG")
               for total, source, is_right in re.findall(r"(?m)^ *(\d*)\|(view|tables) *\|(\w)", step)]
    return "  ".join([step.split()[1].rstrip(":"), *waits, *answers])
