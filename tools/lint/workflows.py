"""Checks the GitHub workflows with actionlint, which Debian does not package."""

from tools import conda
from tools.command import ROOT, output_of, run_command


def main() -> bool:
    output_of([conda.environment("actionlint", "1") / "bin" / "actionlint", *ROOT.glob(".github/workflows/*.yml")])
    return True


run_command(main)
