"""Three dashboards of the tracker's largest tenant, each with a live view, and the writes that go on beside them."""

from bench.workload import Query
from bench.workloads.tracker import Tracker

_DAY = "date_trunc('day', created_at AT TIME ZONE 'UTC')"
_MONTH = "date_trunc('month', e.created_at AT TIME ZONE 'UTC')"
_WITH_ACCOUNTS = "event e JOIN account a ON a.id = e.account_id"

# Both tables of the last have a policy, so it groups by the tenant of each. Each is indexed by its tenant and `period`.
VIEWS = {
    "kinds": f"SELECT tenant_id, {_DAY} AS period, kind, count(*) FROM event GROUP BY 1, 2, 3",
    "active": f"SELECT tenant_id, {_DAY} AS period, count(DISTINCT account_id) FROM event GROUP BY 1, 2",
    "durations": f"SELECT e.tenant_id, a.tenant_id AS account_tenant_id, {_MONTH} AS period, role, avg(duration_ms),"
                 f" max(duration_ms) FROM {_WITH_ACCOUNTS} GROUP BY 1, 2, 3, 4",
}

_DASHBOARDS = {
    "daily_kinds": f"SELECT {_DAY}, kind, count(*) FROM event WHERE created_at >= '2025-12-27 12:00+00'"
                   " GROUP BY 1, 2 ORDER BY 1, 2",
    "active_accounts": f"SELECT {_DAY}, count(DISTINCT account_id) FROM event GROUP BY 1 ORDER BY 1",
    "monthly_durations": f"SELECT {_MONTH}, role, avg(duration_ms), max(duration_ms) FROM {_WITH_ACCOUNTS}"
                         " GROUP BY 1, 2 ORDER BY 1, 2",
}

# pgbench's scripts, with their weights. An issue has three events, at any time of the last two years.
_OLD_EVENT = ("id = :issue::int * 3 + :n::int AND created_at ="
              " (SELECT created_at + :n::int * interval '61 s' FROM issue WHERE id = :issue)")
_DICE = "\\set issue random(1, 250000)\n\\set n random(0, 2)\n\\set ms random_exponential(5, 2004, 8)\n"
WRITES = {
    "insert": (8, _DICE + "INSERT INTO event (tenant_id, account_id, issue_id, kind, duration_ms, payload, created_at)"
                          " SELECT tenant_id, reporter_id, id, (ARRAY['view', 'update', 'comment'])[1 + :n::int],"
                          " :ms::int, '{}', timestamptz '2026-12-27' + :ms::int * interval '1 s'"
                          " FROM issue WHERE id = :issue"),
    "update": (1, f"{_DICE}UPDATE event SET kind = 'export', duration_ms = :ms WHERE {_OLD_EVENT}"),
    "delete": (1, f"{_DICE}DELETE FROM event WHERE {_OLD_EVENT}"),
}


class Live(Tracker):
    name = "live"

    def queries(self, scale: float) -> list[Query]:
        return [Query(name, self.name, sql, settings={"role": "saas_app", "app.tenant_id": "1"})
                for name, sql in _DASHBOARDS.items()]
