"""sqllogictest. Its expected values come from other engines, so only its SQL is used."""

import lzma
from collections.abc import Iterator
from itertools import groupby, takewhile
from pathlib import Path

from test.corpora.checker import Checker, Statement
from test.corpora.request import Request
from test.session import Session
from tools.cluster import running_cluster
from tools.connection import Crash
from tools.planners import require_optimizer

_ENGINE = "postgresql"
_SECONDS = 20
_QUICK_ONE_QUERY_IN = 25


def run_corpus(request: Request, checker: Checker) -> None:
    with running_cluster(request.installation, request.server_settings) as cluster:
        for path in request.choose(request.folder.rglob("*.test*"), one_in=2):
            print(f"  {request.name(path)}")
            with Session(cluster) as session:
                require_optimizer(session.connection)
                _run_file(request, checker, session, path)


def _run_file(request: Request, checker: Checker, session: Session, path: Path) -> None:
    for number, (line, kind, sql) in enumerate(_records(path)):
        if kind == "statement":
            session.prepare(sql)
        elif not request.quick or number % _QUICK_ONE_QUERY_IN == 0:
            statement = Statement(f"{request.name(path)}:{line}", sql, session.history, request.replay("psql < {}"))
            try:
                checker.check(session.connection, statement, _SECONDS, explains=False)
            except Crash as crash:
                checker.record_crash(statement, session.recover(crash))


def _records(path: Path) -> Iterator[tuple[int, str, str]]:
    """The line, the kind and the SQL of each `statement` and `query` that is meant for this engine."""
    text = lzma.decompress(path.read_bytes()).decode() if path.suffix == ".xz" else path.read_text()
    lines = ((number, line) for number, line in enumerate(text.splitlines(), 1) if not line.startswith("#"))
    for filled, group in groupby(lines, key=lambda line: bool(line[1].strip())):
        if not filled:
            continue
        record = list(group)
        conditions = [line.split() for _, line in record if line.startswith(("skipif ", "onlyif "))]
        if any((words[1] == _ENGINE) == (words[0] == "skipif") for words in conditions):
            continue
        (number, heading), *body = record[len(conditions):]
        kind = heading.split()[0]
        if kind == "halt":
            return
        if kind in ("statement", "query"):
            yield number, kind, "\n".join(takewhile(lambda line: line != "----", (line for _, line in body)))
