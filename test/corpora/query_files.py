"""The corpora that are a query to a file: SQLStorm on TPC data, and the Join Order Benchmark on empty tables."""

from pathlib import Path

from bench.workload import loaded_cluster
from bench.workloads import WORKLOADS
from test.corpora.checker import Checker, Statement
from test.corpora.request import Request
from tools import statements
from tools.cluster import Cluster, running_cluster
from tools.connection import Crash
from tools.planners import require_optimizer

_SQLSTORM_SECONDS = 5
_JOB_SECONDS = 30


def run_sqlstorm(request: Request, checker: Checker) -> None:
    for name in ("tpch", "tpcds"):
        if paths := request.choose(request.folder.glob(f"{name}/*.sql"), one_in=8):
            replay = request.replay(f"psql WORKLOAD={name} SCALE={request.scale:g} < {{}}")
            with loaded_cluster(request.installation, WORKLOADS[name], request.scale, request.keep,
                                request.server_settings) as cluster:
                _check_files(request, checker, cluster, name, paths, [], replay, _SQLSTORM_SECONDS)


def run_job(request: Request, checker: Checker) -> None:
    schema = [(request.folder / name).read_text() for name in ("schema.sql", "fkindexes.sql")]
    with running_cluster(request.installation, request.server_settings) as cluster:
        with cluster.connect() as connection:
            for script in schema:
                connection.run(script)
        paths = request.choose(request.folder.glob("queries/*.sql"), one_in=4)
        _check_files(request, checker, cluster, "postgres", paths, schema, request.replay("psql < {}"), _JOB_SECONDS)


def _check_files(request: Request, checker: Checker, cluster: Cluster, database: str, paths: list[Path],
                 history: list[str], replay: str, seconds: int) -> None:
    with cluster.connect(database) as connection:
        require_optimizer(connection)
    for number, path in enumerate(paths):
        if number % 50 == 0:
            print(f"  {number} of {len(paths)}")
        for _, sql in statements.split(path.read_text()):
            statement = Statement(request.name(path), sql, history, replay)
            try:
                with cluster.connect(database) as connection:
                    checker.check(connection, statement, seconds)
            except Crash as crash:
                checker.record_crash(statement, f"{crash}\n{cluster.recover()}")
