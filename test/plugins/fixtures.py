"""The fixtures that any suite may ask for."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pytest

from test.differential import optimizer_session
from test.plugins.builds import BUILDS
from test.plugins.choice import build_folder
from test.session import Session
from test.stage import Stage
from tools.cluster import Cluster, running_cluster
from tools.connection import Connection
from tools.installation import Installation


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """A test that needs a server runs on each that was chosen, and has its name in its id if there are several."""
    servers = list(metafunc.config.stash[BUILDS].installations)
    if "installation" in metafunc.fixturenames and len(servers) != 1:
        metafunc.parametrize("installation", servers, indirect=True, scope="module")


@pytest.fixture(scope="module")
def installation(request: pytest.FixtureRequest) -> Installation:
    """A private copy of the server, with the extension installed."""
    installations = request.config.stash[BUILDS].installations
    return installations[getattr(request, "param", next(iter(installations)))]


@pytest.fixture(scope="module")
def cluster(installation: Installation) -> Iterator[Cluster]:
    """The suite's own running server."""
    with running_cluster(installation) as running:
        yield running


@pytest.fixture
def session(cluster: Cluster) -> Iterator[Session]:
    """A fresh database with the extension in it, where the optimizer is on and a fallback is an error."""
    with optimizer_session(cluster) as fresh:
        yield fresh


@pytest.fixture
def connection(session: Session) -> Connection:
    return session.connection


@pytest.fixture
def other(session: Session) -> Iterator[Connection]:
    """A second connection to the session's database, with the server's default settings."""
    with session.another_connection() as second:
        yield second


@pytest.fixture(scope="module")
def stage(cluster: Cluster) -> Iterator[Stage[Session]]:
    """In place of `session`, for tests that share their set-up."""
    with Stage(partial(optimizer_session, cluster)) as shared:
        yield shared


@pytest.fixture(scope="session")
def build(pytestconfig: pytest.Config) -> Path:
    return build_folder(pytestconfig)


@pytest.fixture(scope="session")
def accept(pytestconfig: pytest.Config) -> bool:
    """Whether to overwrite expected output instead of comparing with it."""
    return bool(pytestconfig.option.accept)
