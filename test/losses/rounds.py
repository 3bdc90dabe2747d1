"""The suites that run on generated schemas."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial

from test.fuzz.dice import Dice
from test.losses import spi
from test.losses.campaign import Campaign, Context
from test.losses.generated import random_statements, random_writes, read_samples
from test.losses.model import Step, needed_steps
from test.losses.schema import BEFORE_WRITES, random_schema
from test.losses.statement import Statement
from test.losses.track import SETTINGS, Planner, Track
from tools.cluster import Cluster
from tools.connection import Crash
from tools.dead_rows import DeadRows
from tools.planners import STOCK, require_optimizer

_STATEMENTS_PER_SCHEMA = 300
_DATABASE = "generated"
_LOADING = {"jit": "off", "max_parallel_workers_per_gather": "0", "max_parallel_maintenance_workers": "0",
            "work_mem": "64MB", "timezone": "UTC"}


def race_generated(cluster: Cluster, campaign: Campaign, seed: int, count: int, writes_percent: int) -> None:
    """A schema's writes come last, since the VACUUM between them brings its stale statistics partly up to date."""
    for number, done in enumerate(range(0, count, _STATEMENTS_PER_SCHEMA)):
        dice = Dice(f"{seed}/{number}")
        schema = random_schema(dice)
        _load(cluster, schema.steps)
        with cluster.connect(_DATABASE, _LOADING) as connection:
            samples = read_samples(connection, schema)
        name, total = f"{seed}-{number}", min(_STATEMENTS_PER_SCHEMA, count - done)
        writes = total * writes_percent // 100
        _race_all(cluster, campaign, schema.steps, schema.connection,
                  _as_tenants(random_statements(dice, schema, samples, name, total - writes)))
        _run(cluster, BEFORE_WRITES)
        _race_all(cluster, campaign, schema.steps + BEFORE_WRITES, schema.connection, _as_tenants(
            random_writes(dice, schema, samples, name, writes, cluster.installation.major_version)))
        print(f"  {campaign.tally.raced} raced, {sum(map(len, campaign.tally.by_cause.values()))} lost")


def race_spi(cluster: Cluster, campaign: Campaign, seed: int) -> None:
    schema = random_schema(Dice(f"{seed}/spi"))
    steps = schema.steps + spi.further_steps(schema)
    _load(cluster, steps)
    _race_all(cluster, campaign, steps, [], ((statement, []) for statement in spi.commands(schema, f"{seed}-spi")))


def _as_tenants(drawn: Iterable[tuple[int, Statement]]) -> Iterable[tuple[Statement, Sequence[str]]]:
    return ((statement, [f"SET app.tenant = {tenant}"]) for tenant, statement in drawn)


def _load(cluster: Cluster, steps: list[Step]) -> None:
    cluster.create_database(_DATABASE)
    _run(cluster, steps)


def _run(cluster: Cluster, steps: list[Step]) -> None:
    with cluster.connect(_DATABASE, _LOADING) as connection:
        for step in steps:
            connection.run(step.sql)


def _race_all(cluster: Cluster, campaign: Campaign, steps: list[Step], session: list[str],
              statements: Iterable[tuple[Statement, Sequence[str]]]) -> None:
    """Each statement comes with further settings of its own. After a crash, new connections take the rest."""
    remaining = iter(statements)
    while True:
        with ExitStack() as stack:
            connections = {planner: stack.enter_context(cluster.connect(_DATABASE, SETTINGS[planner]))
                           for planner in Planner}
            owner = stack.enter_context(cluster.connect(_DATABASE, STOCK))
            stack.enter_context(cluster.on_one_core(*connections.values()))
            require_optimizer(connections[Planner.DEFAULT])
            for connection in connections.values():
                connection.run(";".join(session))
            for statement, settings in remaining:
                context = Context(partial(needed_steps, steps), [*session, *settings])
                try:
                    for connection in connections.values():
                        connection.run(";".join(settings))
                    dead_rows = None
                    if statement.is_write:
                        Track(connections).prepare(statement)
                        dead_rows = DeadRows(owner, connections[Planner.STOCK], statement.sql)
                    campaign.race(Track(connections, dead_rows=dead_rows), statement, context)
                except Crash as crash:
                    campaign.record_fault(statement, context, f"{crash}\n{cluster.recover()}")
                    break
            else:
                return
