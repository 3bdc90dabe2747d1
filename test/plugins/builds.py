"""Builds and installs what the chosen suites need: once, in the main process, before any test is collected."""

import os
import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import pytest

from test.plugins.choice import chosen_suites
from tools.command import Failure, make
from tools.installation import Installation, find_pg_config, staged_installation

_WITHOUT_SERVER = {"tooling", "unit"}


@dataclass
class Builds:
    installations: dict[str, Installation] = field(default_factory=dict)  # By the name of the server.
    has_unit_tests: bool = False
    failures: list[str] = field(default_factory=list)


BUILDS = pytest.StashKey[Builds]()


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if given := getattr(config, "workerinput", None):
        config.stash[BUILDS] = pickle.loads(given["builds"])
        return
    config.stash[BUILDS] = builds = Builds()
    os.umask(0o022)  # The server may run as another user, and reads what we write.
    stages = ExitStack()
    config.add_cleanup(stages.close)
    suites = chosen_suites(config)
    if "unit" in suites:
        with _noting_failure(builds, "unit"):
            make("unit-tests", f"PG_CONFIG={find_pg_config(config.option.servers[0])}", f"BUILD={config.option.build}")
            builds.has_unit_tests = True
    for server in config.option.servers if suites - _WITHOUT_SERVER else []:
        with _noting_failure(builds, server):
            builds.installations[server] = stages.enter_context(staged_installation(server))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """xdist is about to start a worker."""
    node.workerinput["builds"] = pickle.dumps(node.config.stash[BUILDS])


@contextmanager
def _noting_failure(builds: Builds, what: str) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        builds.failures.append(f"{what}: {failure}")
