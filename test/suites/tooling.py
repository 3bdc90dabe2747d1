"""The unit tests of the Python code."""

import unittest

from test.run import Run


def run_suite(run: Run) -> None:
    for path in run.files("test/tooling/test_*.py"):
        for group in unittest.defaultTestLoader.loadTestsFromName(f"test.tooling.{path.stem}"):
            for test in group if isinstance(group, unittest.TestSuite) else [group]:
                result = unittest.TestResult()
                test.run(result)
                run.record(str(test), "".join(trace for _, trace in result.errors + result.failures))
