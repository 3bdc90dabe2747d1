"""The examples of the manual work as printed, and the reference is complete."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from test.shop import open_shop, preloading
from tools.cluster import Cluster
from tools.command import ROOT, Failure, place
from tools.installation import Installation
from tools.planners import AUTOPILOT

_PAGES = ["README.md", "docs/reference.md", "docs/adopting.md", "docs/hints.md", "docs/materialized-views.md",
          "docs/adding-a-rule.md"]
_BLOCK = re.compile(r"(?ms)^```(?P<language>\w+) ?(?P<file>\S*)\n(?P<text>.*?)^```\n")
_NEXT_EXAMPLE = "-- next example"

# What users are meant to call has a comment.
_PUBLIC_NAMES = """
    SELECT proname FROM pg_proc WHERE pronamespace = 'optimizer'::regnamespace AND obj_description(oid, 'pg_proc') <> ''
    UNION SELECT relname FROM pg_class WHERE relnamespace = 'optimizer'::regnamespace AND relkind = 'v'
      AND obj_description(oid, 'pg_class') <> ''"""
_DEFAULTS = "SELECT name, current_setting(name) FROM pg_settings WHERE name LIKE 'optimizer.%'"


@pytest.fixture(scope="module")
def watched(installation: Installation) -> Iterator[Cluster]:
    with preloading(installation, "pg_stat_statements", settings=AUTOPILOT) as server:
        yield server


@pytest.mark.parametrize("page", [ROOT / page for page in _PAGES], ids=place)
def test_examples(watched: Cluster, page: Path) -> None:
    """The SQL blocks run in one psql. A text block right after one shows some of its output."""
    open_shop(watched).close()
    text = page.read_text()
    examples = [block for block in _BLOCK.finditer(text) if block["language"] == "sql"]
    assert examples
    done = subprocess.run([*watched.psql_command("shop"), "-vON_ERROR_STOP=1"], cwd=watched.folder, text=True,
                          input="".join(f"{block['text']}\\echo {_NEXT_EXAMPLE}\n" for block in examples),
                          env=watched.client_environment(), capture_output=True)
    outputs = done.stdout.split(_NEXT_EXAMPLE)
    if done.returncode != 0:
        raise Failure(f"{examples[len(outputs) - 1]['text']}\n{done.stderr}")
    for example, output in zip(examples, outputs):
        shown = _BLOCK.match(text, example.end() + 1)
        if shown and shown["language"] == "text":
            assert _lines(shown["text"]) <= _lines(output), f"{example['text']}\nprints:\n{output}"


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/adding-*.md")), ids=place)
def test_listings(page: Path) -> None:
    """A block that names a file after its language is a copy of that file."""
    listings = [block for block in _BLOCK.finditer(page.read_text()) if block["file"]]
    assert listings
    for block in listings:
        assert block["text"] == (ROOT / block["file"]).read_text(), f"{block['file']} is no longer as quoted"


def _lines(output: str) -> set[str]:
    """Without what varies: numbers and padding."""
    return {re.sub(r"\d+(\.\d+)?", "0", re.sub(r"[\s-]", "", line)) for line in output.splitlines()} - {"..."}


@pytest.mark.parametrize("page", [ROOT / "docs" / "reference.md"], ids=place)
def test_is_complete(watched: Cluster, page: Path) -> None:
    reference = page.read_text()
    with open_shop(watched, "optimizer") as connection:
        missing = [name for name in connection.run(_PUBLIC_NAMES).first_column
                   if not re.search(rf"`{name}[`(]", reference)]
        missing += [f"{name} with the default {default!r}" for name, default in connection.run(_DEFAULTS).rows
                    if not re.search(rf"\| `{name}`[^|]*\| `?{default or 'empty'}`? \|", reference)]
    assert not missing
