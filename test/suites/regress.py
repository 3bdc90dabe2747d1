"""`make installcheck`: the pg_regress tests in sql/ and expected/."""

import re
import shutil
import subprocess

from test.run import Run, place
from tools.cluster import Cluster
from tools.command import ROOT


def run_suite(run: Run, cluster: Cluster) -> None:
    scripts = [path for path in run.files("sql/*.sql") if not path.name.startswith("optimizer--")]
    if not scripts:
        return
    output = run.build / f"regress-{cluster.installation.version}"
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    if run.accept:
        (ROOT / "expected").mkdir(exist_ok=True)
        for script in scripts:
            (ROOT / "expected" / f"{script.stem}.out").touch()

    done = subprocess.run(
        ["make", "-s", "installcheck", f"PG_CONFIG={cluster.installation.pg_config}",
         f"REGRESS={' '.join(script.stem for script in scripts)}", f"EXTRA_REGRESS_OPTS=--outputdir={output}"],
        cwd=ROOT, env=cluster.client_environment(), close_fds=False, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    crash = cluster.recover() if done.returncode != 0 else ""

    # Version 15 prints `test NAME ... ok`, and later ones `ok 1 - NAME`.
    passed = {old or new for old, new in re.findall(r"(?m)^(?:test (\S+) +\.\.\. ok|ok \d+ +- (\S+))", done.stdout)}
    diffs = output / "regression.diffs"
    changes = re.split(r"(?m)^(?=diff )", diffs.read_text(errors="replace")) if diffs.exists() else []
    for script in scripts:
        result = output / "results" / f"{script.stem}.out"
        if script.stem in passed:
            run.record(place(script), "")
        elif run.accept and result.exists() and not crash:
            shutil.copy(result, ROOT / "expected")
            print(f"accepted new output for {place(script)}")
            run.record(place(script), "")
        else:
            change = "".join(change for change in changes if f"/results/{result.name}" in change)
            run.record(place(script), f"{change or done.stdout}\n{crash}")
