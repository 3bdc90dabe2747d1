"""Keeps the includes of src/ pointing one way, and the server in src/pg/, and its versions in src/pg/compat/."""

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from tools.command import ROOT, run_command

# What each folder of src/ may include, beside itself.
MAY_INCLUDE = {
    "base":       "",
    "batch":      "base",
    "autopilot":  "",
    "ir":         "base",
    "join_graph": "base ir",
    "hints":      "base ir join_graph",
    "stats":      "base ir join_graph hints",
    "cost":       "base",
    "physical":   "base ir hints stats cost",
    "join_order": "base ir join_graph hints stats cost physical",
    "algebra":    "base ir join_graph",
    "views":      "base ir join_graph algebra",
    "rule_api":   "base ir stats cost physical",
    "hep":        "base ir stats cost physical rule_api",
    "cascades":   "base ir hints stats cost physical rule_api",
    "adaptive":   "base ir join_graph hints stats cost physical join_order rule_api cascades",
    "rules":      "base ir join_graph hints stats cost physical join_order algebra views rule_api",
    "pipeline":   "base ir join_graph stats cost physical join_order algebra views rule_api hep cascades rules"
                  " hints adaptive",
    "pg":         "base ir join_graph stats cost physical join_order algebra views rule_api hep cascades rules"
                  " hints pipeline batch autopilot",
}

# What each folder of src/pg/ may include, beside itself, the core and the files directly in src/pg/. Those files may
# include no folder of src/pg/.
MAY_INCLUDE_IN_PG = {
    "compat":    "",
    "support":   "compat",
    "debug":     "compat support",
    "control":   "compat support debug",
    "boundary":  "compat support debug control",
    "catalog":   "compat support control",
    "access":    "compat support catalog",
    "translate": "compat support catalog access",
    "execute":   "compat support",
    "batch":     "compat support execute",
    "emit":      "compat support catalog access execute batch",
    "views":     "compat support control boundary catalog access translate",
    "live":      "compat support debug control boundary catalog access translate emit views",
    "variants":  "compat support",
    "hints":     "compat support control",
    "autopilot": "compat support control batch emit variants",
    "entry":     "compat support debug control boundary catalog access translate execute batch emit views variants"
                 " live hints autopilot",
    "compare":   "compat support views autopilot entry",
    "sql":       "compat support debug control boundary catalog translate emit views live hints autopilot entry"
                 " compare",
    "report":    "compat support control autopilot compare sql",
}

_SERVER_FOLDER = "pg"
_VERSION_FOLDER = "compat"
_VERSION_MACRO = re.compile(r"\bPG_(VERSION_NUM|MAJORVERSION(_NUM)?)\b")
_INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<quoted>[^"]+)"|<(?P<angled>[^>]+)>)')


def table_faults(table: dict[str, str]) -> Iterator[str]:
    """Reports a row that names an unlisted folder, and a cycle among the rows."""
    graph = {folder: allowed.split() for folder, allowed in table.items()}
    for folder, targets in graph.items():
        for target in targets:
            if target not in graph:
                yield f"the row of {folder} names {target}, which has no row"
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield f"these folders may include each other in a cycle: {', '.join(error.args[1])}"


def violations(source: Path) -> Iterator[str]:
    for path in sorted(path for path in source.rglob("*") if path.suffix in (".cpp", ".h", ".hpp", ".inc")):
        folder, subfolder = _place(source, path)
        if folder not in MAY_INCLUDE or (subfolder and subfolder not in MAY_INCLUDE_IN_PG):
            yield f"{path}: {Path('src', folder, subfolder)} is not in the tables of tools/lint/layers.py"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if fault := _fault(source, path, line):
                yield f"{path}:{number}: {fault}"


def _place(source: Path, path: Path) -> tuple[str, str]:
    """The file's folder of src/, and its folder of src/pg/ or an empty string."""
    parts = path.relative_to(source).parts
    return parts[0], parts[1] if parts[0] == _SERVER_FOLDER and len(parts) > 2 else ""


def _fault(source: Path, path: Path, line: str) -> str:
    folder, subfolder = _place(source, path)
    if subfolder != _VERSION_FOLDER and _VERSION_MACRO.search(line.partition("//")[0]):
        return f"only src/{_SERVER_FOLDER}/{_VERSION_FOLDER} may test the server's version"
    if not (include := _INCLUDE.match(line)):
        return ""
    name = include["quoted"] or include["angled"]
    ours = [file.resolve() for file in (path.parent / name, source / name) if file.is_file()]
    if ours and ours[0].is_relative_to(source):
        target, subtarget = _place(source, ours[0])
        if target not in (folder, *MAY_INCLUDE[folder].split()):
            return f"src/{folder} may not include src/{target}"
        if subtarget not in ("", subfolder, *MAY_INCLUDE_IN_PG.get(subfolder, "").split()):
            return f"{Path('src', folder, subfolder)} may not include src/{target}/{subtarget}"
        return ""
    if folder != _SERVER_FOLDER and (include["quoted"] or "postgres" in name):
        return f"{name} is not in src/, and only src/{_SERVER_FOLDER} may include server headers"
    return ""


def main() -> bool:
    found = [f"tools/lint/layers.py: {fault}" for table in (MAY_INCLUDE, MAY_INCLUDE_IN_PG)
             for fault in table_faults(table)]
    found += violations(ROOT / "src")
    for violation in found:
        print(violation)
    return not found


if __name__ == "__main__":
    run_command(main)
