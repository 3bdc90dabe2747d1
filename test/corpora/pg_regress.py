"""PostgreSQL's regression SQL. It runs with the optimizer on, and each query is first tried under both planners."""

import re
import shutil
from pathlib import Path
from typing import Protocol

from psycopg.pq import TransactionStatus

from test.corpora.checker import Statement
from test.corpora.relay import run_psql
from test.corpora.request import Request
from tools import statements
from tools.cluster import Cluster, make_server_folder, running_cluster
from tools.command import Failure
from tools.connection import Connection
from tools.planners import OURS, STOCK, require_optimizer

_SECONDS = 20
DATABASE = "regression"
_PSQL_OPTIONS = ["-X", "-q", "-o", "/dev/null", "-d", DATABASE]
# Neither tests planning. One makes the server open connections, and the other leaves a psql before 18 waiting for ever.
_LEFT_OUT = {"subscription", "psql_pipeline"}
# Scripts that test a fix to the server, and the first version that has it. Until then, the server fails an assertion of
# its own after RESET transaction_isolation, and the stock planner returns wrong rows for some grouping sets.
_CRASHES_BEFORE = {"transactions": 16}
_STOCK_IS_WRONG_BEFORE = {"groupingsets": 18}
_FOUNDATION = ["test_setup", "point", "create_misc", "create_index", "create_aggregate"]  # What most scripts read.
_QUICK = ["select", "select_distinct", "subselect", "union", "case", "join", "aggregates", "groupingsets", "window",
          "with", "limit"]

# Beside queries and writes, these reach the planner too.
_RETURNS_PLANNED_ROWS = re.compile(r"(?is)\s*(EXECUTE\b|COPY\s*\((?!\s*(INSERT|UPDATE|DELETE|MERGE)).*STDOUT)")
_PLANS = re.compile(r"(?i)\s*((EXPLAIN|DECLARE|DO|CALL|REFRESH|SELECT|WITH)\b"
                    r"|CREATE\s+(\w+\s+)?(TABLE|MATERIALIZED)\b.*\bAS\b.*\bSELECT\b)", re.DOTALL)


class Examiner(Protocol):
    def check(self, connection: Connection, statement: Statement, seconds: int, *, compares_rows: bool,
              stock_rows_are_right: bool) -> None:
        """Tries a statement that is about to run, and leaves the session as it was."""

    def record_crash(self, statement: Statement, account: str) -> None: ...


class _Script:
    """Observes one script."""

    def __init__(self, request: Request, checker: Examiner, path: Path, checked: bool) -> None:
        self._checker = checker
        self._checked = checked
        self._stock_rows_are_right = request.installation.major_version >= _STOCK_IS_WRONG_BEFORE.get(path.stem, 0)
        self._name = path.name
        self._text = path.read_text(errors="surrogateescape")
        self._position = 0
        self._history: list[str] = []
        self._replay = request.replay(f"check-corpora CORPORA={request.folder.parent} SUITES=pg-regress FILES={{}}")
        self._current = Statement(self._name, "", [], self._replay)
        self._is_in_history = False
        self._copied = ""

    def before(self, connection: Connection, sql: str) -> None:
        self._finish_statement()
        self._current = Statement(self._place(sql), sql, self._history, self._replay)
        pieces = statements.split(sql)
        is_query = statements.is_read_only(sql)
        self._is_in_history = not is_query and not re.match(r"(?i)\s*EXPLAIN\b", sql)
        if not self._checked or len(pieces) != 1 or connection.status == TransactionStatus.INERROR:
            return
        code = statements.code_of(sql)
        compares_rows = is_query or statements.writes_or_locks(sql) or bool(_RETURNS_PLANNED_ROWS.match(code))
        if compares_rows or _PLANS.match(code):
            statement = Statement(self._current.place, pieces[0][1], self._history, self._replay)
            self._checker.check(connection, statement, _SECONDS, compares_rows=compares_rows,
                                stock_rows_are_right=self._stock_rows_are_right)

    def copied(self, data: str) -> None:
        self._copied += data

    def crashed(self, account: str) -> None:
        self._checker.record_crash(self._current, account)
        self._is_in_history = False

    def _finish_statement(self) -> None:
        if self._is_in_history:
            data = self._copied.removesuffix("\\.\n")
            reads_input = re.search(r"(?i)\bFROM\s+STDIN\b", self._current.sql)
            self._history.append(f"{self._current.sql}\n{data}\\.\n" if reads_input and data else self._current.sql)
        self._copied = ""

    def _place(self, sql: str) -> str:
        """The line of the statement or, if psql composed it, of the last one that the script spells out."""
        self._position = max(self._position, self._text.find(sql[:200], self._position))
        line = self._text.count("\n", 0, self._position) + 1
        return f"{self._name}:{line}"


def run_corpus(request: Request, checker: Examiner) -> None:
    if not (scripts := _scripts(request)):
        return
    settings = {**request.server_settings, **OURS, "optimizer.bypass": "off", "statement_timeout": "60s"}
    with running_cluster(request.installation, settings) as cluster:
        cluster.create_database(DATABASE)
        with cluster.connect(DATABASE, STOCK) as connection:
            require_optimizer(connection)
        environment = _lay_out_files(cluster, request.folder)
        for number, (path, checked) in enumerate(scripts.items(), 1):
            print(f"  {number}/{len(scripts)} {path.stem}{'' if checked else ' (only for its tables)'}")
            if run_psql(cluster, path, _PSQL_OPTIONS, environment, _Script(request, checker, path, checked)) != 0:
                raise Failure(f"psql gave up on {path.name}:\n{(cluster.folder / 'psql.log').read_bytes()[-500:]!r}")


def load_database(cluster: Cluster, folder: Path) -> None:
    """Runs every script, for the objects that they leave behind."""
    cluster.create_database(DATABASE)
    environment = _lay_out_files(cluster, folder)
    for name in _schedule(folder):
        cluster.spawn([cluster.installation.programs / "psql", *_PSQL_OPTIONS], cluster.folder / "psql.log",
                      environment, folder / "sql" / f"{name}.sql").wait()


def _lay_out_files(cluster: Cluster, folder: Path) -> dict[str, str]:
    """Returns the environment through which the scripts find them."""
    (cluster.folder / "data-files" / "data").mkdir(parents=True)
    for file in (folder / "data").iterdir():
        shutil.copyfile(file, cluster.folder / "data-files" / "data" / file.name)
    make_server_folder(cluster.folder / "results")
    return {
        "PG_ABS_SRCDIR": str(cluster.folder / "data-files"),
        "PG_ABS_BUILDDIR": str(cluster.folder),
        "PG_LIBDIR": "/nonexistent",
        "PG_DLSUFFIX": ".so",
        "PGTZ": "America/Los_Angeles",
        "PGDATESTYLE": "Postgres, MDY",
        "PGOPTIONS": "-c intervalstyle=postgres_verbose",
    }


def _schedule(folder: Path) -> list[str]:
    groups = re.findall(r"(?m)^test: (.*)", (folder / "parallel_schedule").read_text())
    return [name for group in groups for name in group.split() if name not in _LEFT_OUT]


def _scripts(request: Request) -> dict[Path, bool]:
    """The scripts to run, in order, and whether each is to be checked."""
    names = [name for name in _schedule(request.folder)
             if request.installation.major_version >= _CRASHES_BEFORE.get(name, 0)]
    own = [Path(name) for name in request.wanted if Path(name).is_file()]
    wanted = [name.removesuffix(".sql") for name in request.wanted] or (_QUICK if request.quick else names)
    if not own and not set(wanted) & set(names):
        return {}
    return {request.folder / "sql" / f"{name}.sql": name in wanted
            for name in names if name in wanted or name in _FOUNDATION} | dict.fromkeys(own, True)
