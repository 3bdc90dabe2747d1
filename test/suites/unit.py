"""GoogleTest unit tests, which need no server. Each has a process of its own, so that a crash fails it alone."""

import json
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest

from test.plugins.builds import BUILDS
from test.plugins.choice import build_folder
from tools.command import ROOT, output_of

_PATIENCE_SECONDS = 600


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    files = _list_tests(build_folder(metafunc.config)) if metafunc.config.stash[BUILDS].has_unit_tests else {}
    metafunc.parametrize("name", files, ids=[f"{file} {name}" for name, file in files.items()])


def test_gtest(build: Path, name: str) -> None:
    done = subprocess.run([build / "unit" / "run", f"--gtest_filter={name}"], cwd=ROOT, text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=_PATIENCE_SECONDS)
    assert done.returncode == 0, done.stdout
    if "[  SKIPPED ]" in done.stdout or "DISABLED_" in name:
        pytest.skip("GoogleTest skips it")
    assert "[  PASSED  ] 1 test." in done.stdout


def _list_tests(build: Path) -> dict[str, str]:
    """The file of each test, by its name."""
    with NamedTemporaryFile(suffix=".json") as report:
        output_of([build / "unit" / "run", "--gtest_list_tests", f"--gtest_output=json:{report.name}"])
        suites = json.loads(Path(report.name).read_text())["testsuites"]
    return {f"{suite['name']}.{test['name']}": test["file"] for suite in suites for test in suite["testsuite"]}
