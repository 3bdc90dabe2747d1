"""The files of expected plans: each plan under a line `-- NAME`, with a blank line between plans."""

import difflib
from pathlib import Path

Plans = dict[str, str]  # EXPLAIN's text, by the name of the query.


def read_plans(path: Path) -> Plans:
    sections = ("\n" + path.read_text()).split("\n-- ")[1:] if path.exists() else []
    return {name: plan.rstrip("\n") for name, _, plan in (section.partition("\n") for section in sections)}


def write_plans(path: Path, plans: Plans) -> None:
    if plans:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(f"-- {name}\n{plan}\n" for name, plan in plans.items()))
    else:
        path.unlink(missing_ok=True)


def differences(expected: Plans, actual: Plans) -> dict[str, str]:
    """A diff for each name on either side, which is empty where the plans agree."""
    return {name: "\n".join(difflib.unified_diff(expected.get(name, "").splitlines(), actual.get(name, "").splitlines(),
                                                 "expected", "actual", n=100, lineterm=""))
            for name in actual | expected}
