"""A statement that meets a concurrent change ends as it does under the stock planner, whichever plan we choose."""

from collections.abc import Iterator
from functools import partial

import pytest

from test.differential import FORCED_BATCHES, USUAL_AND_CHAOTIC, agree
from test.isolation.arena import Arena, Outcome, Rival
from test.isolation.races import RACES, Race
from test.isolation.scenes import COMMON, VIEWS
from test.stage import Stage
from tools import rows
from tools.cluster import Cluster
from tools.connection import Connection, Settings, literal
from tools.planners import OURS, STOCK, explain, run_and_undo

# Success, a second row from a subquery, a serialization failure, and NOWAIT's refusal.
_FAIR_ENDS = ("", "21000", "40001", "55P03")


@pytest.fixture(scope="module")
def arenas(cluster: Cluster) -> Iterator[Stage[Arena]]:
    with Stage(partial(Arena, cluster)) as shared:
        yield shared


@pytest.mark.parametrize("race", RACES, ids=lambda race: f"{race.scene.name}: {race.name}")
def test_same_outcome(cluster: Cluster, arenas: Stage[Arena], race: Race) -> None:
    if cluster.installation.major_version < race.from_version:
        pytest.skip(f"needs PostgreSQL {race.from_version}")
    arena = arenas.after([COMMON, race.scene.schema, VIEWS])
    arena.require(f"TRUNCATE item, bin; {race.scene.reset}")  # The dead rows of earlier races would change the plans.
    plans = _distinct_plans(arena.connection, race)
    for rival in race.rivals:
        account = f"{race.sql}\nagainst a rival that {rival.name}: {rival.scripts}"
        stock = _run(arena, race, rival, STOCK)
        assert stock.result.sqlstate in _FAIR_ENDS, f"{account}\n{stock.result.outcome}"
        assert stock.waits == race.waits * len(rival.scripts), f"{account}\nthe stock plan has {stock.waits} waits"
        for plan, (name, settings) in plans.items():
            ours = _run(arena, race, rival, settings)
            assert ours.waits == stock.waits and agree(race.sql, stock.result, ours.result), (
                f"{account}\nwith {name}, {ours.waits} waits for stock's {stock.waits}:\n"
                f"{rows.describe_difference(stock.result, ours.result)}\n{plan}")


def _run(arena: Arena, race: Race, rival: Rival, settings: Settings) -> Outcome:
    arena.require(race.scene.reset)
    return arena.race(race.sql, {**settings, **race.scene.settings}, rival)


def _distinct_plans(connection: Connection, race: Race) -> dict[str, tuple[str, Settings]]:
    """Each plan that some variant leads to, with the first that does."""
    plans: dict[str, tuple[str, Settings]] = {}
    variants = [*USUAL_AND_CHAOTIC.items(), ("batches forced", FORCED_BATCHES), *_losers_forced(connection, race)]
    for name, settings in variants:
        plan = explain(connection, f"(COSTS OFF) {race.sql}", {**settings, **race.scene.settings})
        assert "Optimizer: cascades" in plan, f"{race.sql}\nwith {name}:\n{plan}"
        plans.setdefault(plan, (name, settings))
    return plans


def _losers_forced(connection: Connection, race: Race) -> list[tuple[str, Settings]]:
    """On tables this small, the rewrites that matter most may lose on cost."""
    losers = run_and_undo(connection, f"""
        SELECT rule FROM optimizer.trace({literal(race.sql)}) JOIN optimizer.rules r ON r.name = rule
        WHERE r.kind = 'exploration' GROUP BY 1 HAVING bool_or(in_plan) IS NOT TRUE ORDER BY 1""",
                          {"optimizer.on_fallback": "silent"})
    assert not losers.sqlstate, f"{race.sql}\ncannot be traced: {losers.outcome}"
    return [(f"{rule} forced", {**OURS, "optimizer.force_rules": rule}) for rule in losers.first_column]
