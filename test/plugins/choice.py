"""The options of `make test`, and which tests they choose."""

from pathlib import Path
from typing import Any

import pytest

from tools.command import ROOT, words

SUITES = {path.stem: path for path in sorted((ROOT / "test" / "suites").glob("[!_]*.py"))}
SUITES["tooling"] = ROOT / "test" / "tooling"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("optimizer")
    group.addoption("--servers", type=words, default=["pg_config"], help="each a pg_config, conda-N or cassert")
    group.addoption("--build", default="build", help="the folder for objects and reports")
    group.addoption("--suites", type=words, default=[], help="only these suites")
    group.addoption("--files", type=words, default=[], help="only tests whose id contains one of these")
    group.addoption("--accept", action="store_true", help="overwrite expected output instead of comparing with it")


def pytest_configure(config: pytest.Config) -> None:
    if unknown := set(config.option.suites) - set(SUITES):
        raise pytest.UsageError(f"no suite {', '.join(sorted(unknown))}; there are {', '.join(SUITES)}")
    if config.option.suites:
        config.args = [str(SUITES[name]) for name in dict.fromkeys(config.option.suites)]


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.option.files:
        items[:] = [item for item in items if any(part in item.nodeid for part in config.option.files)]


def chosen_suites(config: pytest.Config) -> set[str]:
    """Those that pytest is about to collect from."""
    paths = [Path(argument.partition("::")[0]).resolve() for argument in config.args]
    return {name for name, suite in SUITES.items()
            if any(suite.is_relative_to(path) or path.is_relative_to(suite) for path in paths)}


def chosen_values(request: pytest.FixtureRequest, parameter: str) -> list[Any]:
    """The values that a parameter has in the module's chosen tests, for a fixture that runs them all at once."""
    return list(dict.fromkeys(
        item.callspec.params[parameter] for item in request.session.items
        if isinstance(item, pytest.Function) and item.path == request.path and parameter in item.fixturenames))


def build_folder(config: pytest.Config) -> Path:
    return ROOT / str(config.option.build)
