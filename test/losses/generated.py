"""The statements that applications write, drawn at random over a loaded schema."""

from collections.abc import Callable, Iterator

from test.fuzz.dice import Dice
from test.fuzz.syntax import Node
from test.losses.model import Sample, Schema
from test.losses.pages import Pages
from test.losses.reports import Reports
from test.losses.scope import Samples, Scope
from test.losses.statement import Statement
from test.losses.writes import Writes
from tools.connection import Connection

_PREPARED_PERCENT = 12
_SAMPLED_ROWS = 30


def read_samples(connection: Connection, schema: Schema) -> Samples:
    """The same rows in every run. A tenant with no row in a table gets those of all tenants."""
    samples: dict[tuple[str, int], list[Sample]] = {}
    for table in schema.tables:
        for tenant in schema.tenants:
            select = f"SELECT {', '.join(table.columns)} FROM {table.name}"
            order = f"ORDER BY hashint8(id), id LIMIT {_SAMPLED_ROWS}"
            rows = (connection.run(f"{select} WHERE tenant_id = {tenant} {order}").rows
                    or connection.run(f"{select} {order}").rows)
            samples[table.name, tenant] = [dict(zip(table.columns, row)) for row in rows]
    return samples


def random_statements(dice: Dice, schema: Schema, samples: Samples, name: str,
                      count: int) -> Iterator[tuple[int, Statement]]:
    """Each with the tenant that sends it."""
    for position in range(count):
        scope = Scope(dice, schema, samples, dice.pick(schema.tenants))
        pages, reports = Pages(scope), Reports(scope)
        make: Callable[[], Node] = dice.weighted(
            (26, pages.list_page), (10, pages.detail_page), (8, pages.joined_page), (7, pages.count),
            (5, pages.search_form), (3, pages.prefetch), (6, reports.grouped), (5, reports.extreme),
            (4, reports.window), (7, reports.derived), (1.5, reports.dashboard), (1.5, reports.stacked_view),
            (2, reports.calendar), (1.5, reports.full_join), (3, reports.function_in_from), (3, reports.set_operation),
            (5, reports.matching), (1, reports.random_rows), (1.5, reports.whole_table))
        yield scope.tenant, Statement(f"{name}-{position}", make.__name__.replace("_", " "), make(),
                                      is_prepared=dice.chance(_PREPARED_PERCENT))


def random_writes(dice: Dice, schema: Schema, samples: Samples, name: str, count: int,
                  version: int) -> Iterator[tuple[int, Statement]]:
    """The same for writes and row locks, in the syntax of that major version."""
    for position in range(count):
        scope = Scope(dice, schema, samples, dice.pick(schema.tenants))
        writes = Writes(scope, version)
        make: Callable[[], Node] = dice.weighted(
            (20, writes.clean_up), (13, writes.batch), (20, writes.backfill), (8, writes.edit), (9, writes.upsert),
            (10, writes.merge), (10, writes.claim), (10, writes.row_lock))
        yield scope.tenant, Statement(f"{name}-w{position}", make.__name__.replace("_", " "), make(),
                                      is_prepared=dice.chance(_PREPARED_PERCENT), is_write=True)
