"""`make plant-bugs`: tests the tester, by making one mistake at a time in a copy of the rules."""

import argparse
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools.command import ROOT, Failure, output_of, run_command, words


@dataclass(frozen=True)
class Bug:
    name: str
    file: str  # Under src/.
    right: str
    wrong: str


BUGS = [
    Bug("a left join's condition filters its left input", "rules/predicate/push_join_condition.cpp",
        "join.kind == JoinKind::inner || join.kind == JoinKind::semi", "join.kind != JoinKind::anti"),
    Bug("a semi join becomes inner without a key", "rules/join/semi_to_inner_join.cpp",
        "matches_at_most_once(rel->right(), join.on)", "true"),
    Bug("IS NULL on any column makes an anti join", "rules/join/left_to_anti_join.cpp",
        "rejects_nulls(on, tested) ||", "true ||"),
    Bug("an anti join's condition strengthens its left input", "rules/join/outer_to_inner_join.cpp",
        "join.kind == JoinKind::inner || join.kind == JoinKind::semi", "join.kind != JoinKind::left"),
    Bug("the count bug", "rules/subquery/keyed_aggregate.cpp",
        "on_no_rows == AggregateProperties::OnNoRows::null", "on_no_rows != AggregateProperties::OnNoRows::unknown"),
    Bug("a nullable key makes DISTINCT needless", "rules/aggregate/remove_needless_distinct.cpp",
        "is_key(", "has_one_match("),
    Bug("rank() loses its ties", "rules/limit/top_rows.cpp",
        "call->function->rank == Rank::rank}", "false}"),
    Bug("a filter goes below grouping sets", "ir/push_down.cpp", "keys = keys & set;", "keys = keys | set;"),
    Bug("a filter on any column goes below DISTINCT ON", "ir/push_down.cpp",
        "drops_whole_groups(distinct.keys)", "drops_whole_groups(distinct.keys | rel->columns)"),
    Bug("a leaky filter enters a security barrier", "ir/push_down.cpp",
        "barrier.for_security ? Features::leaky", "barrier.for_security ? Features::is_volatile"),
    Bug("a fallible aggregate sees every key's rows", "rules/subquery/unnest_aggregate.cpp",
        "if (!may_fail) add(", "add("),
]


def fuzz(copy: Path, server: str, queries: int) -> tuple[int, str]:
    """How many queries were compared, and the fault at which that stopped."""
    output = subprocess.run(["make", "-s", "fuzz", f"SERVER={server}", "BUILD=build", "SEED=1", f"QUERIES={queries}",
                             "FAULTS=1", "NO_SHRINK=1", "WRITES=0", f"CCACHE_BASEDIR={copy}"],
                            cwd=copy, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
    if not (compared := re.search(r"(\d+) queries compared", output)):
        raise Failure(f"the tester did not run:\n{output[-2000:]}")
    return int(compared[1]), "".join(re.findall(r"(?m)^FAULT (.*)", output))


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make plant-bugs")
    parser.add_argument("--server", required=True)
    parser.add_argument("--files", type=words, default=[""])
    parser.add_argument("--queries", type=int, default=50_000)
    arguments = parser.parse_args()
    bugs = [bug for bug in BUGS if any(part in bug.file for part in arguments.files)]
    if stale := [bug.name for bug in bugs if (ROOT / "src" / bug.file).read_text().count(bug.right) != 1]:
        raise Failure(f"these no longer fit the source: {'; '.join(stale)}")
    caught = []
    with tempfile.TemporaryDirectory(prefix="optimizer-planted-") as name:
        copy = Path(name)
        output_of(["cp", "--archive", *(entry for entry in ROOT.iterdir() if entry.name != ".git"), copy])
        for bug in bugs:
            file = copy / "src" / bug.file
            original = file.read_text()
            file.write_text(original.replace(bug.right, bug.wrong))
            compared, fault = fuzz(copy, arguments.server, arguments.queries)
            file.write_text(original)
            print(f"{bug.name}: {fault or 'MISSED'} after {compared:,} queries")
            caught += [compared] if fault else []
        if fault := fuzz(copy, arguments.server, max(caught, default=1))[1]:
            raise Failure(f"the same queries show a fault without any planted bug: {fault}")
    print(f"{len(caught)} of {len(bugs)} caught")
    return len(caught) == len(bugs)


run_command(main)
