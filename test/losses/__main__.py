"""`make find-losses`."""

import argparse
import shutil
import time
from pathlib import Path

from test.corpora import pg_regress
from test.corpora.request import Request
from test.losses.campaign import Campaign
from test.losses.regress import Racer
from test.losses.rounds import race_generated, race_spi
from tools.cluster import running_cluster
from tools.command import run_command, words
from tools.installation import Installation, staged_installation
from tools.planners import PRELOADED
from tools.releases import COMMITS, released_installation

_SUITES = ["generated", "regress", "spi"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make find-losses")
    parser.add_argument("--server", required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--suites", type=words, default=["generated"])
    parser.add_argument("--seed", type=int, default=int(time.time()))
    parser.add_argument("--queries", type=int, default=5000)
    parser.add_argument("--writes", type=int, default=20)
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--release", choices=list(COMMITS))
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--files", type=words, default=[])
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(_SUITES):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(_SUITES)}")
    if not 0 <= arguments.writes <= 100:
        parser.error("WRITES is a percentage")
    return arguments


def race_suite(suite: str, campaign: Campaign, installation: Installation, arguments: argparse.Namespace) -> None:
    if suite == "regress":
        request = Request(installation, arguments.corpora.resolve() / "pg-regress", arguments.files, arguments.quick,
                          seed=0, scale=0, keep=False)
        pg_regress.run_corpus(request, Racer(campaign))
        return
    with running_cluster(installation, {**PRELOADED, "shared_buffers": "512MB"}) as cluster:
        if suite == "spi":
            race_spi(cluster, campaign, arguments.seed)
        else:
            race_generated(cluster, campaign, arguments.seed, arguments.queries, arguments.writes)


def main() -> bool:
    arguments = parse_arguments()
    suites = list(dict.fromkeys(arguments.suites))
    if "regress" in suites and not (arguments.corpora and (arguments.corpora / "pg-regress").is_dir()):
        print("Skipping regress: " + (f"{arguments.corpora / 'pg-regress'} is absent" if arguments.corpora
                                      else "CORPORA is not set"))
        suites.remove("regress")
    folder = arguments.build / "losses" / str(arguments.seed)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    staged = (released_installation(arguments.release, arguments.server) if arguments.release
              else staged_installation(arguments.server))
    passed = True
    with staged as installation:
        print(f"Racing on PostgreSQL {installation.version} with SEED={arguments.seed}; findings go to {folder}")
        for suite in suites:
            # The regression suite leaves many answers to the plan, and `make check-corpora` judges those.
            campaign = Campaign(suite, folder, not arguments.no_shrink, checks_rows=suite != "regress")
            start = time.monotonic()
            try:
                race_suite(suite, campaign, installation, arguments)
            finally:
                report = f"{campaign.tally.report()}\n  took {time.monotonic() - start:.0f} s\n"
                (folder / f"{suite}.txt").write_text(report)
                print(f"\n{report}")
            passed &= campaign.tally.passed
    return passed


run_command(main)
