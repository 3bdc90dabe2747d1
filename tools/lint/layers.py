"""Keeps the includes of src/ pointing one way, and the server inside src/pg/."""

import re
from collections.abc import Iterator
from pathlib import Path

from tools.command import ROOT, run_command

# What each folder of src/ may include, beside itself.
MAY_INCLUDE = {
    "base":       "",
    "ir":         "base",
    "join_graph": "base ir",
    "stats":      "base ir join_graph",
    "physical":   "base ir",
    "cost":       "base ir stats physical",
    "join_order": "base ir join_graph stats physical cost",
    "algebra":    "base ir join_graph",
    "views":      "base ir join_graph algebra",
    "rule_api":   "base ir stats physical",
    "hep":        "base ir stats physical rule_api",
    "cascades":   "base ir stats physical rule_api",
    "rules":      "base ir join_graph stats physical cost join_order algebra views rule_api",
    "pipeline":   "base ir join_graph stats physical cost join_order algebra views rule_api hep cascades rules",
    "pg":         "base ir join_graph stats physical cost join_order algebra views rule_api hep cascades rules pipeline",
}

_SERVER_FOLDER = "pg"
_INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<quoted>[^"]+)"|<(?P<angled>[^>]+)>)')


def violations(source: Path) -> Iterator[str]:
    for path in sorted(path for path in source.rglob("*") if path.suffix in (".cpp", ".h", ".hpp", ".inc")):
        folder = path.relative_to(source).parts[0]
        if folder not in MAY_INCLUDE:
            yield f"{path}: src/{folder} is not in the table of tools/lint/layers.py"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if fault := _fault(source, path, folder, line):
                yield f"{path}:{number}: {fault}"


def _fault(source: Path, path: Path, folder: str, line: str) -> str:
    if folder != _SERVER_FOLDER and "PG_VERSION_NUM" in line.partition("//")[0]:
        return f"only src/{_SERVER_FOLDER} may test the server's version"
    if not (include := _INCLUDE.match(line)):
        return ""
    name = include["quoted"] or include["angled"]
    ours = [file.resolve() for file in (path.parent / name, source / name) if file.is_file()]
    if ours and ours[0].is_relative_to(source):
        target = ours[0].relative_to(source).parts[0]
        return "" if target in (folder, *MAY_INCLUDE[folder].split()) else f"src/{folder} may not include src/{target}"
    if folder != _SERVER_FOLDER and (include["quoted"] or "postgres" in name):
        return f"{name} is not in src/, and only src/{_SERVER_FOLDER} may include server headers"
    return ""


def main() -> bool:
    found = list(violations(ROOT / "src"))
    for violation in found:
        print(violation)
    return not found


if __name__ == "__main__":
    run_command(main)
