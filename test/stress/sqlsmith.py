"""`make sqlsmith`: SQLsmith against PostgreSQL's regression database, as a user without superuser rights."""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from test.corpora import pg_regress
from tools.cluster import Cluster, running_cluster
from tools.command import Failure, run_command
from tools.connection import Crash
from tools.installation import staged_installation
from tools.planners import OURS, PRELOADED, STOCK, VERIFY, require_optimizer, run_and_undo

_USER = "smith"
_BATCH = 5000
_SETTINGS = {**PRELOADED, "log_line_prefix": "[%e] ", "jit": "off", "temp_file_limit": "1GB"}
_USER_SETTINGS = {**OURS, "optimizer.bypass": "off", **VERIFY, "optimizer.on_fallback": "log"}

# An entry's later lines begin with a tab.
_INTERNAL_ERROR = re.compile(r"\[XX000\] ERROR: +(.*)\n(?:.*\n)*?\[XX000\] STATEMENT: +(.*(?:\n\t.*)*)")
_NUMBER = re.compile(r"\b\d\w*")  # Which row fails first is up to the plan.
_CRASH = re.compile(r"(terminated by signal.*)\n.*Failed process was running: (.*(?:\n\t.*)*)")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make sqlsmith")
    parser.add_argument("--server", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--seed", type=int, default=int(time.time()))
    parser.add_argument("--queries", type=int, default=200_000)
    return parser.parse_args()


def prepare(cluster: Cluster, folder: Path) -> None:
    print("Loading the regression database")
    pg_regress.load_database(cluster, folder)
    with cluster.connect(pg_regress.DATABASE) as connection:
        require_optimizer(connection)
        connection.run(f"CREATE ROLE {_USER} LOGIN IN ROLE pg_read_all_data, pg_write_all_data; ANALYZE")
        for name, value in _USER_SETTINGS.items():
            connection.run(f"ALTER ROLE {_USER} SET {name} = {value}")


def run_batch(cluster: Cluster, seed: int, count: int) -> str:
    """Returns what the server logged meanwhile."""
    cluster.take_log()
    output = cluster.folder / "sqlsmith.log"
    with cluster.spawn(["sqlsmith", f"--target=dbname={pg_regress.DATABASE} user={_USER}", f"--seed={seed}",
                        f"--max-queries={count}", "--exclude-catalog"], output) as smith:
        try:
            if smith.wait() != 0:
                raise Failure(f"sqlsmith failed:\n{output.read_text(errors='replace')[-1000:]}")
        finally:
            smith.terminate()
    return cluster.take_log()


def is_ours(cluster: Cluster, message: str, sql: str) -> bool:
    """SQLsmith also finds internal errors of the server's own, as in functions that it calls with odd arguments."""
    try:
        with cluster.connect(pg_regress.DATABASE) as connection:
            stock = run_and_undo(connection, sql, {**STOCK, "statement_timeout": "5s", "role": _USER})
            return _NUMBER.sub("", stock.error) != _NUMBER.sub("", message)
    except Crash:
        cluster.recover()
        return False


def main() -> bool:
    arguments = parse_arguments()
    if not arguments.corpora or not (arguments.corpora / "pg-regress").is_dir():
        raise Failure("CORPORA must name a folder that holds pg-regress/, as for make check-corpora")
    reports = arguments.build / "sqlsmith"
    reports.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    with staged_installation(arguments.server) as installation, running_cluster(installation, _SETTINGS) as cluster:
        prepare(cluster, arguments.corpora.resolve() / "pg-regress")
        for done in range(0, arguments.queries, _BATCH):
            seed, count = arguments.seed + done // _BATCH, min(_BATCH, arguments.queries - done)
            log = run_batch(cluster, seed, count)
            counts["refused by the parser"] += len(re.findall(r"\[42...\] ERROR", log))
            counts["stopped after a second"] += log.count("[57014] ERROR")
            counts.update(f"fell back: {reason}" for reason in re.findall(r"optimizer fell back: (.*)", log))
            for number, (message, sql) in enumerate(_INTERNAL_ERROR.findall(log) + _CRASH.findall(log)):
                whose = "ours" if is_ours(cluster, message, sql) else "the server's"
                counts[f"crashes and internal errors that are {whose}"] += 1
                if whose == "ours":
                    (reports / f"{seed}-{number}.sql").write_text(f"-- {message}\n{sql};\n")
                    print(f"FAULT {message}: {reports}/{seed}-{number}.sql")
            print(f"{done + count:,} queries: " + "; ".join(f"{count} {what}" for what, count in counts.items()))
    return not counts["crashes and internal errors that are ours"]


run_command(main)
