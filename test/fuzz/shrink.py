"""Makes a failing trial as small as it can be while it fails in the same way."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from test.fuzz.syntax import Node, Sql
from test.fuzz.trial import Caller, Trial

Fails = Callable[[Trial], bool]


def shrink(trial: Trial, fails: Fails) -> Trial:
    """Changes the trial's query in place."""
    trial = _fewer_settings(trial, fails)
    while simplify(trial.query, lambda: fails(trial)):
        trial = _fewer_settings(trial, fails)
    trial = _fewer_statements(trial, fails)
    simplify(trial.query, lambda: fails(trial))
    return trial


def _fewer_settings(trial: Trial, fails: Fails) -> Trial:
    if trial.caller is not Caller.PLAIN and fails(plain := replace(trial, caller=Caller.PLAIN)):
        trial = plain
    for name in list(trial.settings):
        if fails(smaller := replace(trial, settings={key: on for key, on in trial.settings.items() if key != name})):
            trial = smaller
    return trial


def simplify(query: Node, still_fails: Callable[[], bool]) -> bool:
    """One pass over the query, which it changes in place. True if that became simpler."""
    before = str(query)
    pending = [query]
    while pending:
        node = pending.pop()
        while _simplify_node(node, still_fails):
            pass
        pending += [part for part in node.parts if isinstance(part, Node)]
    return str(query) != before


def _simplify_node(node: Node, still_fails: Callable[[], bool]) -> bool:
    original, length = node.parts, len(str(node))
    for parts in list(_simpler_parts(node)):
        node.parts = parts
        if len(str(node)) < length and still_fails():
            return True
    node.parts = original
    return False


def _simpler_parts(node: Node) -> Iterator[list[Sql]]:
    if node.simplest is not None:
        yield [node.simplest]
    if node.separator and len(node.parts) > 1:
        for position in range(len(node.parts)):
            yield node.parts[:position] + node.parts[position + 1:]
    if node.role:
        for below in node.walk():
            if below is not node and below.role == node.role:
                yield [below]


def _fewer_statements(trial: Trial, fails: Fails) -> Trial:
    """Tries ever shorter runs of them, from the end, since later statements depend on earlier ones."""
    for length in (32, 8, 3, 1):
        for start in reversed(range(0, len(trial.setup), length)):
            if fails(smaller := replace(trial, setup=trial.setup[:start] + trial.setup[start + length:])):
                trial = smaller
    return trial
