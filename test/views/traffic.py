"""Random live views over schema.sql, and sessions that write, fold and read them in an interleaving that a seed fixes.

No step waits for another, so two consecutive statements of a session see the same rows, and can be compared.
"""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace

from psycopg.pq import TransactionStatus

from test.differential import optimizer_session
from test.fuzz.dice import Dice
from test.views import blocks, times
from tools import rows
from tools.cluster import Cluster
from tools.command import ROOT, Failure
from tools.connection import Connection
from tools.planners import OURS, STOCK, STRICT, VERIFY, run_and_undo, set_statements

LEVELS = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
FORCED_VIEWS = {"optimizer.force_rules": "MatchOneTableView,MatchJoinView,MatchViewDelta"}

_FOLDER = ROOT / "test" / "views"
_SESSIONS = 3
_VIEWS = ["v0", "v1", "v2"]
_SCANS = "SELECT " + " + ".join(f"pg_stat_get_xact_numscans('{view}'::regclass)" for view in _VIEWS)
_CIRCUMSTANCES = "current_setting('transaction_isolation'), 0 < " + " + ".join(
    f"optimizer.backlog('{view}')" for view in _VIEWS)
# A lock that is held, a serialization failure, and the violations of constraints.
_EXPECTED_ERRORS = ("55P03", "40001", "23")

_VALUES = {
    "sale": {"shop_id": "1 6 12", "promo_id": "2 7 9 NULL", "day": "5 10 40 NULL", "grade": "0 1 2 9 NULL",
             "label": "'p' 'q' 'new' NULL", "fee": "0 1.0 1.00 1.125 'NaN' NULL", "units": "1 18 500 -3 NULL",
             "price": "0 33 99.5", "weight": "0.5 4 NULL", "at": "'2006-10-29T02:45Z' '2007-01-01T00:00Z' NULL",
             "local": "'2006-10-29T00:00' '2007-01-01T00:00' NULL"},
    "shop": {"region_id": "1 2 5", "kind": "'a' 'b' 'z' NULL", "size": "1 3 70"},
    "region": {"zone": "1 2 7 NULL"},
    "promo": {"channel": "0 1 5 NULL", "rebate": "0.25 9 NULL"},
    "visit": {"grade": "0 1 2 9 NULL", "minutes": "1 2 8 NULL"},
}
_IDS = {"sale": 2100, "shop": 14, "region": 6, "promo": 9}

# A snapshot that outlives a statement can see a key twice. The stock planner trusts the key, and is then no oracle.
_KEY_TWICE = " UNION ALL ".join(f"SELECT 1 FROM {table} GROUP BY id + 0 HAVING count(*) > 1" for table in _IDS)
_REFRESH_STALE = """DO $$ DECLARE stale regclass; BEGIN
  FOR stale IN SELECT view FROM optimizer.views WHERE reason ~ 'max_backlog' LOOP
    EXECUTE 'REFRESH MATERIALIZED VIEW ' || stale; END LOOP; END $$"""
_TABLES_ONLY = {"optimizer.materialized_views": "off"}


class Round:
    def __init__(self, cluster: Cluster, seed: str, tally: Counter[str]) -> None:
        self._cluster = cluster
        self._dice = Dice(seed)
        self._seed = seed
        self._tally = tally
        self._script: list[str] = []
        self._blocks = [self._block() for _ in _VIEWS[1:]]
        self._calendar = times.make_calendar(self._dice, cluster.installation.major_version)

    def run(self, reads: int) -> None:
        """Raises a Failure with all the statements so far, if a read differs from the stock planner's."""
        self._cluster.take_log()
        with ExitStack() as stack:
            session = stack.enter_context(optimizer_session(self._cluster))
            self._set_up(session.connection)
            connections = [stack.enter_context(session.another_connection()) for _ in range(_SESSIONS)]
            for connection in connections:
                self._configure(connection)
            goal = self._tally["reads"] + reads
            while self._tally["reads"] < goal:
                self._step(self._dice.pick(connections))
        if complaints := [line for line in self._cluster.take_log().splitlines() if "a live view" in line]:
            raise self._failure("\n".join(complaints[:5]))

    def _block(self) -> blocks.Block:
        block = blocks.make_view(self._dice)
        if self._dice.chance(15) and block.calls:
            block = replace(block, calls=[*block.calls, "stddev(sale.units)"])
        elif block.calls:  # A sum of floats has its group computed again, which would hide the other states.
            block = replace(block, calls=[call for call in block.calls if call != "sum(sale.weight)"] or ["count(*)"])
        tenant = ["sale.grade"] if self._dice.chance(50) else []
        return replace(block, values=list(dict.fromkeys(block.values + tenant)))

    def _set_up(self, connection: Connection) -> None:
        self._send(connection, (_FOLDER / "schema.sql").read_text() + (_FOLDER / "readers.sql").read_text())
        for name, sql in zip(_VIEWS, [self._calendar.sql(), *(block.sql() for block in self._blocks)]):
            self._send(connection, f"CREATE MATERIALIZED VIEW {name} AS {sql};"
                                   f" SELECT optimizer.enable_view('{name}', live => true)")

    def _configure(self, connection: Connection) -> None:
        dice = self._dice
        self._send(connection, "LOAD 'optimizer';" + set_statements({
            **OURS, **STRICT, **(VERIFY if dice.chance(20) else {}), **(FORCED_VIEWS if dice.chance(80) else {}),
            "lock_timeout": "1ms",
            "optimizer.fold_interval": "0", "app.grade": str(dice.between(0, 2)),
            "TimeZone": dice.pick([self._calendar.session_zone, dice.pick(times.ZONES)])}))

    def _step(self, connection: Connection) -> None:
        dice = self._dice
        is_idle = connection.status == TransactionStatus.IDLE
        view = dice.pick(_VIEWS)
        sql = dice.weighted(
            (60, ""), (25, self._write()), (6, f"SELECT optimizer.fold_view('{view}')"),
            (0.2, f"REFRESH MATERIALIZED VIEW {view}" if is_idle else ""),
            (0.2, f"SET LOCAL optimizer.max_backlog = 1; {self._write()}" if is_idle else ""),
            (4, _REFRESH_STALE if is_idle else ""),
            (8, f"BEGIN ISOLATION LEVEL {dice.weighted(*zip((4, 4, 1), LEVELS))}" if is_idle
             else dice.weighted((3, "COMMIT"), (1, "ROLLBACK"))),
            (2, "" if is_idle else f"SAVEPOINT s; {self._write()}; {dice.pick(['ROLLBACK TO', 'RELEASE'])} s"))
        if sql:
            self._send(connection, sql)
        else:
            self._read(connection)

    def _write(self) -> str:
        dice = self._dice
        table = dice.weighted((6, "sale"), (1, "shop"), (1, "region"), (2, "promo"), (2, "visit"))
        values = {column: dice.pick(choices.split()) for column, choices in _VALUES[table].items()}
        column = dice.pick(list(values))
        key = dice.between(1, _IDS.get(table, 1))
        some = (f"{column} IS NOT DISTINCT FROM {dice.pick(_VALUES[table][column].split())}" if table == "visit"
                else f"id BETWEEN {key} AND {key + dice.pick([0, 0, 1, 30 if table == 'sale' else 1])}")
        row = values | ({"id": str(key)} if table in _IDS else {})
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(row.values())})"
        return dice.weighted(
            (3, f"UPDATE {table} SET {column} = {values[column]} WHERE {some}"),
            (2, f"DELETE FROM {table} WHERE {some}"),
            (3, insert + (f" ON CONFLICT (id) DO UPDATE SET {column} = excluded.{column}" if table in _IDS else "")))

    def _read(self, connection: Connection) -> None:
        dice = self._dice
        block = dice.pick(self._blocks)
        sql = dice.weighted((3, times.make_dashboard(dice, self._calendar)), (4, blocks.make_query(dice, block)),
                            (4, replace(block, stores_keys=False).sql()))
        role = {"role": "clerk"} if dice.chance(25) else {}
        was_idle = connection.status == TransactionStatus.IDLE
        if was_idle:
            connection.run("BEGIN")
        scans = connection.run(_SCANS).text
        ours = run_and_undo(connection, sql, role)
        probe = run_and_undo(connection, f"{_SCANS}, {_CIRCUMSTANCES}", {})
        has_key_twice = run_and_undo(connection, _KEY_TWICE, STOCK).rows if not was_idle else []
        stock = run_and_undo(connection, sql, (_TABLES_ONLY if has_key_twice else STOCK) | role)
        cannot_serialize = "40001" in (stock.sqlstate, ours.sqlstate, probe.sqlstate)
        if cannot_serialize or was_idle:
            self._send(connection, "ROLLBACK", is_recorded=not was_idle)
        if cannot_serialize:
            return
        later_scans, level, backlog = probe.rows[0]
        reads_view = later_scans != scans
        if stock.sqlstate != ours.sqlstate or not rows.same_rows(stock, ours, rows.FLOATS):
            raise self._failure(f"-- {connection.backend}, with {role}\n{sql};\n"
                                + rows.describe_difference(stock, ours))
        self._tally.update(["reads", f"reads at {level}"] + bool(has_key_twice) * ["with a key twice"] + reads_view * (
            ["from a view", f"from a view at {level}"] + (backlog == "t") * ["from a view with changes pending"]
            + bool(role) * ["from a view under policies"]))

    def _send(self, connection: Connection, sql: str, is_recorded: bool = True) -> None:
        self._script += is_recorded * [f"/* {connection.backend} */ {sql};"]
        result = connection.attempt(sql)
        if result.sqlstate and not result.sqlstate.startswith(_EXPECTED_ERRORS):
            raise self._failure(result.outcome)
        if connection.status == TransactionStatus.INERROR:
            self._send(connection, "ROLLBACK")

    def _failure(self, what: str) -> Failure:
        return Failure("\n".join([f"-- seed {self._seed}", *self._script, what]))
