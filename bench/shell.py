"""`make psql`: psql on a throw-away server with the optimizer on, and with a workload's data if one is named."""

import argparse
import signal
import subprocess

from bench.workload import loaded_cluster
from bench.workloads import WORKLOADS
from tools.cluster import running_cluster
from tools.command import run_command
from tools.installation import staged_installation
from tools.planners import OURS, PRELOADED

_SETTINGS = {**OURS, "optimizer.bypass": "off", "optimizer.on_fallback": "notice"}


def main() -> bool:
    parser = argparse.ArgumentParser(prog="make psql")
    parser.add_argument("--server", required=True)
    parser.add_argument("--workload", choices=WORKLOADS)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--keep", action="store_true")
    arguments = parser.parse_args()

    with staged_installation(arguments.server) as installation:
        if workload := WORKLOADS.get(arguments.workload):
            server = loaded_cluster(installation, workload, arguments.scale, arguments.keep)
            database = workload.queries(arguments.scale)[0].database
        else:
            server, database = running_cluster(installation, PRELOADED), "postgres"
        with server as cluster:
            with cluster.connect(database) as connection:
                # A kept data directory may hold the objects of an older build.
                connection.run("DROP EXTENSION IF EXISTS optimizer CASCADE; CREATE EXTENSION optimizer")
            options = " ".join(f"-c {name}={value}" for name, value in _SETTINGS.items())
            signal.signal(signal.SIGINT, lambda *_: None)  # In psql, Ctrl-C only cancels a query.
            return subprocess.run(cluster.psql_command(database),
                                  env=cluster.client_environment() | {"PGOPTIONS": options}).returncode == 0


run_command(main)
