"""Plan snapshots, with rows and cost on each node. test/plans/README.md describes them."""

from test.plans import snapshots
from test.plans.algorithms import missing_algorithms
from test.plans.expected import differences, read_plans, write_plans
from test.run import Run, place
from tools.cluster import Cluster
from tools.command import Failure
from tools.connection import Crash


def run_suite(run: Run, cluster: Cluster) -> None:
    if cluster.installation.major_version != snapshots.MAJOR_VERSION:
        return run.skip("plans", snapshots.OTHER_VERSIONS)
    for schema in snapshots.schemas():
        _check(run, cluster, schema)
    for file in snapshots.rule_files():
        _check(run, cluster, file)
    if not run.wanted:
        plans = [plan for schema in snapshots.schemas() for plan in read_plans(schema.expected).values()]
        run.record("every algorithm is in an expected plan", ", ".join(missing_algorithms(plans)))
        run.record("every file of expected plans has a source", ", ".join(map(place, snapshots.orphans())))


def _check(run: Run, cluster: Cluster, source: snapshots.Schema | snapshots.RuleFile) -> None:
    file = place(source.expected)
    if not run.wants(file):
        return
    try:
        plans = source.plans(cluster)
    except Crash as crash:
        return run.record(file, f"CRASH: {crash}\n{cluster.recover()}")
    except Failure as failure:
        return run.record(file, str(failure))
    if run.accept and plans != read_plans(source.expected):
        write_plans(source.expected, plans)
        print(f"accepted new plans in {file}")
    for name, difference in differences(read_plans(source.expected), plans).items():
        run.record(f"{file}: {name}", difference)
