"""Running a statement that writes or locks rows, and seeing what it leaves in the tables before it is rolled back."""

from collections.abc import Iterable
from dataclasses import replace

from tools.connection import Connection, Settings
from tools.planners import STOCK, Send, run_and_undo, set_statements
from tools.result import Contents, Result
from tools.values import Row

# Until the transaction ends, no right, policy or search path of the statement's own is in the way.
_AS_INSPECTOR = ("SET LOCAL SESSION AUTHORIZATION DEFAULT; SET LOCAL ROLE NONE;"
                 + set_statements({**STOCK, "search_path": "pg_catalog"}, "LOCAL"))
_USERS_RELATIONS = """FROM pg_catalog.pg_class WHERE oid >= 16384
    AND NOT pg_catalog.pg_is_other_temp_schema(relnamespace)
    AND relnamespace IS DISTINCT FROM pg_catalog.to_regnamespace('optimizer')"""
_WRITE_COUNTS = f"""SELECT oid, pg_catalog.pg_stat_get_xact_tuples_inserted(oid)
    + pg_catalog.pg_stat_get_xact_tuples_updated(oid) + pg_catalog.pg_stat_get_xact_tuples_deleted(oid)
    {_USERS_RELATIONS} AND relkind = 'r'"""
# A lock that was taken under a savepoint does not show.
_LOCK_MARK = "CASE WHEN xmax = pg_current_xact_id_if_assigned()::xid AND xmin <> xmax THEN ' locked' ELSE '' END"


def run_write(connection: Connection, sql: str, settings: Settings, send: Send = Connection.attempt) -> Result:
    """Like `run_and_undo`. The result has the contents of all tables, with a mark on each row that it only locked."""

    def send_and_read(connection: Connection, sql: str) -> Result:
        result = send(connection, sql)
        return replace(result, tables={} if result.sqlstate else read_tables(connection))

    return _run_keeping_sequences(connection, sql, settings, send_and_read)


def run_write_cheaply(connection: Connection, sql: str, settings: Settings) -> Result:
    """For a large database: only the tables that the statement or its triggers wrote, and no locks."""

    def write_counts() -> set[Row]:
        return set(run_and_undo(connection, _WRITE_COUNTS, STOCK).rows)

    def send_and_read(connection: Connection, sql: str) -> Result:
        before = write_counts()
        result = connection.attempt(sql)
        written = [] if result.sqlstate else [str(oid) for oid, count in write_counts() - before if count != "0"]
        return replace(result, tables=_read(connection, f"oid IN ({', '.join(written)})", "''") if written else {})

    return _run_keeping_sequences(connection, sql, settings, send_and_read)


def read_tables(connection: Connection) -> Contents:
    """All tables, as the open transaction sees them. It is good for nothing but a rollback or a commit afterwards."""
    return _read(connection, "true", _LOCK_MARK)


def _read(connection: Connection, choice: str, mark: str) -> Contents:
    names = connection.run(
        f"{_AS_INSPECTOR} SELECT oid::regclass {_USERS_RELATIONS} AND relkind = 'r' AND {choice}").first_column
    found = connection.attempt(_union(f"SELECT {number}, ROW(t.*)::text || {mark} FROM ONLY {name} t"
                                      for number, name in enumerate(names)))
    if found.sqlstate:  # A virtual column, for one, may fail when it is read.
        return {", ".join(sorted(names)): [f"unreadable, with {found.sqlstate}"]}
    contents: Contents = {name: [] for name in names}
    for number, row in sorted((int(str(number)), str(row)) for number, row in found.rows):
        contents[names[number]].append(row)
    return contents


def _run_keeping_sequences(connection: Connection, sql: str, settings: Settings, send: Send) -> Result:
    """A rollback does not take back nextval(), so the next run would draw other numbers."""

    def inspect(query: str) -> Result:
        return run_and_undo(connection, _AS_INSPECTOR + query, {}) if query else Result()

    sequences = inspect(f"SELECT oid, oid::regclass {_USERS_RELATIONS} AND relkind = 'S'").rows
    positions = inspect(_union(f"SELECT {oid}, last_value, is_called FROM {name}" for oid, name in sequences)).rows
    result = run_and_undo(connection, sql, settings, send)
    names = {oid: name for oid, name in sequences}
    inspect(_union(f"SELECT setval({oid}, '{value}', '{called}') FROM {names[oid]}"
                   f" WHERE (last_value, is_called) <> ('{value}', '{called}')" for oid, value, called in positions))
    return result


def _union(queries: Iterable[str]) -> str:
    return " UNION ALL ".join(queries)
