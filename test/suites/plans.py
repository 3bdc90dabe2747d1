"""Plan snapshots, with rows and cost on each node. test/plans/README.md describes them."""

import pytest

from test.plans import snapshots
from test.plans.algorithms import missing_algorithms
from test.plans.expected import differences, read_plans, write_plans
from tools.cluster import Cluster
from tools.command import place


@pytest.mark.parametrize("source", [*snapshots.schemas(), *snapshots.rule_files()],
                         ids=lambda source: place(source.expected))
def test_plans(cluster: Cluster, accept: bool, source: snapshots.Schema | snapshots.RuleFile) -> None:
    if cluster.installation.major_version != snapshots.MAJOR_VERSION:
        pytest.skip(snapshots.OTHER_VERSIONS)
    plans = source.plans(cluster)
    if accept and plans != read_plans(source.expected):
        write_plans(source.expected, plans)
    by_query = differences(read_plans(source.expected), plans)
    changes = [f"{name}\n{change}" for name, change in by_query.items() if change]
    assert not changes, "\n\n".join(changes)


def test_every_algorithm_is_in_an_expected_plan() -> None:
    plans = [plan for schema in snapshots.schemas() for plan in read_plans(schema.expected).values()]
    assert not missing_algorithms(plans)


def test_every_file_of_expected_plans_has_a_source() -> None:
    assert not snapshots.orphans()
