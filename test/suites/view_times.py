"""A view that truncates a time answers ranges of that time and coarser groupings, where that is exact."""

import os
import re

import pytest

from test.differential import assert_same_answers
from test.fuzz.dice import Dice
from test.views import times
from test.views.answers import expect_answer
from test.views.traffic import FORCED_VIEWS
from tools.cluster import Cluster
from tools.command import ROOT
from tools.connection import Connection, literal
from tools.planners import OURS, STOCK, explain, run_and_undo

_EVENTS = """
CREATE TABLE event AS
SELECT 1 + g % 3 tenant_id, (ARRAY['view', 'update', 'comment', 'close'])[1 + g % 4] kind, g % 97 account_id,
       timestamptz '2026-10-01 00:00+00' + g * interval '2 min' created_at
FROM generate_series(1, 60000) g;
CREATE INDEX ON event (tenant_id, created_at);
ANALYZE;
SET TimeZone = UTC;
"""
_DAY = "date_trunc('day', created_at AT TIME ZONE 'UTC')"
_DAILY = f"""
CREATE MATERIALIZED VIEW daily AS
SELECT tenant_id, {_DAY} d, kind, count(*) n, count(DISTINCT account_id) accounts FROM event GROUP BY 1, 2, 3;
SELECT optimizer.enable_view('daily');
"""
_MIDNIGHT = "created_at >= '2026-10-15 00:00+00'"
_MIDDAYS = "created_at >= '2026-10-15 12:00+00' AND created_at < '2026-12-15 12:00+00'"


def _dashboard(key: str, where: str, call: str = "count(*)") -> str:
    return f"SELECT kind, {key}, {call} FROM event WHERE {where} AND tenant_id = 1 GROUP BY 1, 2"


@pytest.mark.parametrize("sql, is_read", [
    (_dashboard(_DAY, _MIDNIGHT), True),
    (_dashboard(_DAY, _MIDDAYS, "count(DISTINCT account_id)"), True),
    (_dashboard("(created_at AT TIME ZONE 'UTC')::date", _MIDDAYS, "count(DISTINCT account_id)"), True),
    (_dashboard(_DAY.replace("day", "week"), _MIDDAYS), True),
    (_dashboard("date_trunc('month', created_at)", _MIDDAYS), True),
    (_dashboard("created_at::date", "created_at > now() - interval '100 years'"), True),
    (_dashboard("kind", "created_at::date BETWEEN '2026-10-03' AND '2026-12-03'"), True),
    (_dashboard(_DAY.replace("day", "month"), _MIDDAYS, "count(DISTINCT account_id)"), False),
    (_dashboard(_DAY.replace("day", "hour"), _MIDNIGHT), False),
    (_dashboard(_DAY.replace("UTC", "Europe/Berlin"), _MIDNIGHT), False),
])
def test_dashboard(connection: Connection, sql: str, is_read: bool) -> None:
    connection.run(_EVENTS + _DAILY)
    expect_answer(connection, sql, "daily", is_read)


@pytest.mark.parametrize("where, most", [(_MIDNIGHT, 0), (_MIDDAYS, 240)])
def test_only_the_ragged_ends_come_from_the_table(connection: Connection, where: str, most: int) -> None:
    connection.run(_EVENTS + _DAILY)
    plan = explain(connection, f"(ANALYZE, COSTS OFF, TIMING OFF) {_dashboard(_DAY, where)}", {})
    assert sum(map(int, re.findall(r"Scan.* on event\b.*actual rows=(\d+)", plan))) == most, plan
    assert not re.search(r"on event.*\n.*\n.*\n *Rows Removed", plan), plan


@pytest.mark.parametrize("origin", ["2000-01-01 00:00+00", "2030-01-01 00:07+00"])
@pytest.mark.parametrize("where", [_MIDNIGHT, _MIDDAYS, "created_at <= timestamp '2026-12-01 06:07'"])
def test_bins_answer_a_range(connection: Connection, origin: str, where: str) -> None:
    bins = f"date_bin('6 hours', created_at, '{origin}')"
    connection.run(_EVENTS + _DAILY.replace(_DAY, bins))
    for key in (bins, "kind"):
        expect_answer(connection, _dashboard(key, where), "daily", True)


def test_a_cached_plan_follows_its_bound_and_the_time_zone(connection: Connection) -> None:
    sql = _dashboard("created_at::date", "created_at >= {}")
    connection.run(f"{_EVENTS} {_DAILY} SET plan_cache_mode = force_generic_plan;"
                   f" PREPARE p (timestamptz) AS {sql.format('$1')}")
    for zone, is_read in (("UTC", True), ("Asia/Tokyo", False), ("UTC", True)):
        connection.run(f"SET TimeZone = '{zone}'")
        for bound in ("'2026-10-15 12:00+00'", "'-infinity'", "'4714-11-24 00:00+00 BC'"):
            expect_answer(connection, sql.format(bound), "daily", is_read, f"EXECUTE p ({bound})")


@pytest.mark.parametrize("key", [_DAY, "date_trunc('month', created_at)", "tenant_id"])
def test_tiles_answer_their_query(connection: Connection, key: str) -> None:
    sql = _dashboard(key, _MIDDAYS)
    connection.run(f"{_EVENTS} SELECT optimizer.create_lattice('l', 'SELECT 1 FROM event');"
                   f" SELECT optimizer.build_tiles('l', '1MB', ARRAY[{literal(sql)}])")
    expect_answer(connection, sql, "l_tile_1", True)


def test_an_abbreviation_that_means_two_things(connection: Connection, cluster: Cluster) -> None:
    if cluster.installation.major_version < 16:
        pytest.skip("date_trunc with a zone is not immutable")
    connection.run(f"""{_EVENTS} UPDATE event SET created_at = created_at - interval '16 years 3 months';
        CREATE MATERIALIZED VIEW daily AS SELECT date_trunc('day', created_at, 'MSK'), count(*) FROM event GROUP BY 1;
        SELECT optimizer.enable_view('daily')""")
    expect_answer(connection, "SELECT (created_at AT TIME ZONE 'MSK')::date, count(*) FROM event GROUP BY 1", "daily",
                  False)


def test_generated_dashboards(connection: Connection, cluster: Cluster) -> None:
    connection.run((ROOT / "test" / "views" / "schema.sql").read_text())
    dice = Dice(os.environ.get("SEED", "1"))
    ways = set()
    for _ in range(40):
        view = times.make_calendar(dice, cluster.installation.major_version)
        zone = dice.pick([view.session_zone, *times.ZONES[:3]])
        setup = (f"DROP MATERIALIZED VIEW IF EXISTS v; CREATE MATERIALIZED VIEW v AS {view.sql()};"
                 f" SELECT optimizer.enable_view('v'); SET TimeZone = '{zone}'")
        print(setup)  # Shown with a failure.
        connection.run(setup)
        for sql in [times.make_dashboard(dice, view) for _ in range(15)]:
            assert_same_answers(connection, sql, run_and_undo(connection, sql, STOCK), {"forced": OURS | FORCED_VIEWS})
            explained = f"SELECT unnest(compensations) FROM optimizer.explain_views({literal(sql)}) WHERE used"
            ways.update(run_and_undo(connection, explained, FORCED_VIEWS).first_column)
    assert {"coarser time", "ragged ends", "roll-up"} <= ways
