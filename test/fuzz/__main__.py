"""`make fuzz`."""

import argparse
import itertools
import shutil
import time
from contextlib import closing
from pathlib import Path

from test.fuzz.campaign import Campaign
from test.fuzz.judge import Judge, Kind
from tools.cluster import running_cluster
from tools.command import Failure, run_command
from tools.installation import staged_installation
from tools.planners import PRELOADED
from tools.releases import COMMITS, released_installation

_LEAST_SHARE_WITH_ROWS = 0.5  # Two empty results agree too easily.
_QUERIES_FOR_ALL_COURSES = 5000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make fuzz")
    parser.add_argument("--server", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=int(time.time()))
    parser.add_argument("--queries", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=10)
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--batches", type=int, default=25)
    parser.add_argument("--writes", type=int, default=20)
    parser.add_argument("--hints", type=int, default=15)
    parser.add_argument("--release", choices=list(COMMITS))
    arguments = parser.parse_args()
    if not 0 <= arguments.writes <= 100:
        parser.error("WRITES is a percentage")
    if arguments.release:
        arguments.batches = arguments.writes = arguments.hints = 0
    return arguments


def main() -> bool:
    arguments = parse_arguments()
    folder = arguments.build / "fuzz" / str(arguments.seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    staged = (released_installation(arguments.release, arguments.server) if arguments.release
              else staged_installation(arguments.server))
    with (staged as installation, running_cluster(installation, PRELOADED) as cluster,
          closing(Judge(cluster)) as judge):
        print(f"Fuzzing PostgreSQL {installation.version} with SEED={arguments.seed}; findings go to {folder}")
        campaign = Campaign(judge, folder, not arguments.no_shrink, arguments.batches, arguments.writes,
                            arguments.hints)
        try:
            for number in itertools.count():
                campaign.run_round(arguments.seed, number, arguments.faults)
                if campaign.count(*Kind) >= arguments.queries or campaign.count(Kind.FAULT) >= arguments.faults:
                    break
        finally:
            campaign.report()
    if campaign.count(Kind.FAULT):
        return False
    if campaign.share_with_rows < _LEAST_SHARE_WITH_ROWS:
        raise Failure("too few queries return rows for their agreement to mean much")
    if campaign.courses_not_taken and campaign.reads >= _QUERIES_FOR_ALL_COURSES and not arguments.release:
        raise Failure(f"no adaptive node reported {' or '.join(campaign.courses_not_taken)}")
    return True


run_command(main)
