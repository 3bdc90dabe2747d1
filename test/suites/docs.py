"""The examples of the manual work as printed, and the reference is complete."""

import re
import subprocess
from pathlib import Path

from test.run import Run, place
from test.shop import open_shop, preloading
from tools.cluster import Cluster
from tools.command import ROOT

_PAGES = ["README.md", "docs/reference.md", "docs/adopting.md", "docs/adding-a-rule.md"]
_BLOCK = re.compile(r"(?ms)^```(?P<language>\w+) ?(?P<file>\S*)\n(?P<text>.*?)^```\n")
_NEXT_EXAMPLE = "-- next example"

# What users are meant to call has a comment.
_PUBLIC_NAMES = """
    SELECT proname FROM pg_proc WHERE pronamespace = 'optimizer'::regnamespace AND obj_description(oid, 'pg_proc') <> ''
    UNION SELECT relname FROM pg_class WHERE relnamespace = 'optimizer'::regnamespace AND relkind = 'v'
      AND obj_description(oid, 'pg_class') <> ''"""
_DEFAULTS = "SELECT name, current_setting(name) FROM pg_settings WHERE name LIKE 'optimizer.%'"


def run_suite(run: Run, cluster: Cluster) -> None:
    pages = [ROOT / page for page in _PAGES if run.wants(page)]
    if not pages:
        return
    with preloading(cluster.installation, "pg_stat_statements") as server:
        for page in pages:
            open_shop(server).close()
            run.record(place(page), _fault_in_examples(server, page) or _fault_in_quotations(page))
    if run.wants("docs/reference.md"):
        run.record("docs/reference.md is complete", _missing_from_reference(cluster))


def _fault_in_examples(cluster: Cluster, page: Path) -> str:
    """The SQL blocks run in one psql. A text block right after one shows some of its output."""
    text = page.read_text()
    examples = [block for block in _BLOCK.finditer(text) if block["language"] == "sql"]
    done = subprocess.run([*cluster.psql_command("shop"), "-vON_ERROR_STOP=1"], cwd=cluster.folder, text=True,
                          input="".join(f"{block['text']}\\echo {_NEXT_EXAMPLE}\n" for block in examples),
                          env=cluster.client_environment(), capture_output=True)
    outputs = done.stdout.split(_NEXT_EXAMPLE)
    if done.returncode != 0:
        return f"{examples[len(outputs) - 1]['text']}\n{done.stderr}"
    for example, output in zip(examples, outputs):
        shown = _BLOCK.match(text, example.end() + 1)
        if shown and shown["language"] == "text" and not _lines(shown["text"]) <= _lines(output):
            return f"{example['text']}\nprints:\n{output}"
    return "" if examples else "it has no examples"


def _lines(output: str) -> set[str]:
    """Without what varies: numbers and padding."""
    return {re.sub(r"\d+(\.\d+)?", "0", re.sub(r"[\s-]", "", line)) for line in output.splitlines()} - {"..."}


def _fault_in_quotations(page: Path) -> str:
    """A block that names a file after its language is a copy of that file."""
    stale = [block["file"] for block in _BLOCK.finditer(page.read_text())
             if block["file"] and block["text"] != (ROOT / block["file"]).read_text()]
    return f"no longer as quoted: {', '.join(stale)}" if stale else ""


def _missing_from_reference(cluster: Cluster) -> str:
    reference = (ROOT / "docs" / "reference.md").read_text()
    with open_shop(cluster, "optimizer") as connection:
        missing = [name for name in connection.run(_PUBLIC_NAMES).first_column
                   if not re.search(rf"`{name}[`(]", reference)]
        missing += [f"{name} with the default {default!r}" for name, default in connection.run(_DEFAULTS).rows
                    if not re.search(rf"\| `{name}`[^|]*\| `?{default or 'empty'}`? \|", reference)]
    return "\n".join(missing)
