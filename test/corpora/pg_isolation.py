"""PostgreSQL's isolation specs. Each runs under either planner, and each permutation must print the same."""

import difflib
import re
from pathlib import Path

from test.corpora.checker import Checker
from test.corpora.isolation_output import permutations, with_rows_sorted
from test.corpora.request import Request
from tools.cluster import Cluster, running_cluster
from tools.command import Failure
from tools.connection import Settings
from tools.planners import OURS, STOCK, require_optimizer
from tools.verdict import OTHER_STOCK_PLANS, Kind, Verdict

_DATABASE = "isolation_regression"  # The specs know this name, and that of their application.
_QUICK = re.compile("eval-plan-qual|merge-|skip-locked|nowait|insert-conflict-do|partition-key-update")


def run_corpus(request: Request, checker: Checker) -> None:
    if not (tester := request.installation.isolation_program("isolationtester")):
        raise Failure("this installation has no isolationtester")
    scheduled = " ".join(re.findall(r"(?m)^test: (.*)", (request.folder / "isolation_schedule").read_text())).split()
    names = [name for name in scheduled if (not request.wanted or any(part in name for part in request.wanted))
             and (not request.quick or _QUICK.match(name))]
    if not names:
        return
    with running_cluster(request.installation, {**request.server_settings, "optimizer.bypass": "off"}) as cluster:
        with cluster.connect(settings=STOCK) as connection:
            connection.run("CREATE EXTENSION optimizer")
            require_optimizer(connection)
        for number, name in enumerate(names, 1):
            print(f"  {number}/{len(names)} {name}")
            _check(_Spec(cluster, tester, request.folder / "specs" / f"{name}.spec"), cluster, checker)
        with cluster.connect(settings=STOCK) as connection:
            for outcome, count in connection.run("SELECT concat_ws(': ', outcome, reason), statements"
                                                 " FROM optimizer.stats WHERE statements > 0 ORDER BY 2 DESC").rows:
                print(f"  {count:>8} statements {outcome}")


class _Spec:
    def __init__(self, cluster: Cluster, tester: Path, path: Path) -> None:
        self.name = path.name
        self._cluster = cluster
        self._tester = tester
        self._path = path

    def run(self, settings: Settings) -> tuple[bool, str]:
        """In a fresh database. Whether it ran to its end, and what it printed."""
        self._cluster.create_database(_DATABASE)
        output = self._cluster.folder / "isolationtester.log"
        output.unlink(missing_ok=True)
        environment = {"PGOPTIONS": " ".join(f"-c {name}={value}" for name, value in settings.items()),
                       "PGAPPNAME": f"isolation/{self._path.stem}", "PG_TEST_TIMEOUT_DEFAULT": "30"}
        with self._cluster.spawn([self._tester, f"dbname={_DATABASE}"], output, environment, self._path) as tester:
            try:
                return tester.wait() == 0, output.read_text(errors="replace")
            finally:
                tester.kill()


def _check(spec: _Spec, cluster: Cluster, checker: Checker) -> None:
    has_ended, stock = spec.run(STOCK)
    if not has_ended:
        cluster.recover()
        print(f"    left out, since it fails under the stock planner: {stock.strip()[-200:]}")
        return
    has_ended, ours = spec.run(OURS)
    if not has_ended:
        cause = cluster.recover()
        verdict = Verdict(Kind.CRASH, "crash") if cause else Verdict(Kind.DIFFERENCE, "the spec does not end")
        checker.record_text(verdict, spec.name, ours.strip().rpartition("\n")[2], f"{cause}\n{ours[-5000:]}")
        return
    pairs = list(zip(permutations(stock), permutations(ours), strict=True))
    checker.counts["compared"] += len(pairs)
    differing = {number for number, (one, other) in enumerate(pairs) if one != other}
    excused: set[int] = set()
    for settings in [{}, *OTHER_STOCK_PLANS]:
        if differing - excused:
            again = permutations(spec.run({**STOCK, **settings})[1])
            excused |= {number for number in differing if again[number:number + 1] == [pairs[number][1]]}
    for number in sorted(differing):
        one, other = pairs[number]
        difference = difflib.unified_diff(one.splitlines(True), other.splitlines(True), "stock", "ours", n=1000)
        checker.record_text(_verdict(one, other, number in excused), spec.name, one.partition("\n")[0],
                            "".join(difference))


def _verdict(stock: str, ours: str, is_excused: bool) -> Verdict:
    if is_excused:
        return Verdict(Kind.PLAN_DEPENDENT, "another stock run gives our output")
    if re.search(r"(?i)EXPLAIN \(FORMAT json", stock):
        return Verdict(Kind.PLAN_DEPENDENT, "reads a field of a plan")
    if with_rows_sorted(stock) == with_rows_sorted(ours):
        return Verdict(Kind.UNDECIDED, "rows in another order")
    return Verdict(Kind.DIFFERENCE, "another output")
