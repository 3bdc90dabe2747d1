"""Writes docs/rules.md from the view `optimizer.rules`, or checks that it is current."""

import argparse
import re
from itertools import groupby

from tools.cluster import running_cluster
from tools.command import ROOT, Failure, run_command
from tools.installation import staged_installation

_PAGE = ROOT / "docs" / "rules.md"
_INTRODUCTION = """# Rules

`make docs` writes this page from the view `optimizer.rules`. A rule's file, in the folder of its class under
`src/rules/`, begins with the argument for its correctness.

A *rewrite* always pays, and the heuristic planner keeps its result. A *converter* is a rewrite that fires only where a
parent needs it. An *exploration* can lose: its result joins the search, and cost decides. An *implementation* offers a
physical operator.
`optimizer.disabled_rules` turns off any rule or class but the required ones.
"""
_RETIRED = """
## Retired rules

These names stay valid in settings and overrides. Disabling one disables its successor.

| Rule | Successor |
|---|---|
"""


def page(server: str) -> str:
    with staged_installation(server) as installation, running_cluster(installation) as cluster:
        with cluster.connect() as connection:
            connection.run("CREATE EXTENSION optimizer")
            lines = connection.run(
                "SELECT format('%s | `%s` | %s%s | %s |', class, name, kind,"
                " CASE WHEN NOT optional THEN ', required' END, description)"
                ' FROM optimizer.rules ORDER BY class COLLATE "C", name COLLATE "C"').first_column
    text = _INTRODUCTION
    for rule_class, rules in groupby((line.split(" ", 1) for line in lines), key=lambda parts: parts[0]):
        text += f"\n## `{rule_class}`\n\n| Rule | Kind | Effect |\n|---|---|---|\n"
        text += "".join(f"{row}\n" for _, row in rules)
    retired = re.findall(r'retired\("(\w+)", "\w+", "(\w+)"\)', (ROOT / "src" / "rules" / "retired.cpp").read_text())
    return text + _RETIRED + "".join(f"| `{name}` | `{successor}` |\n" for name, successor in retired)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make docs")
    parser.add_argument("--server", required=True)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    text = page(arguments.server)
    if not arguments.check:
        _PAGE.write_text(text)
    elif not _PAGE.exists() or _PAGE.read_text() != text:
        raise Failure("docs/rules.md is out of date: run `make docs`")
    return True


run_command(main)
