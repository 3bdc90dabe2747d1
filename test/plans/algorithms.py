"""The algorithms that the schemas' plans have to show, so that no cost formula changes unseen."""

import re
from collections.abc import Iterable, Iterator

# Each is matched against a node and its inputs, written as `Node(First input, Second input)`.
_NESTED_LOOP = r"Nested Loop[^(]*\([^,]*, "
_ALGORITHMS = {
    "plain nested loop": _NESTED_LOOP + "(?!Materialize|Memoize|Index|Bitmap)",
    "nested loop over a Materialize": _NESTED_LOOP + "Materialize",
    "nested loop over a Memoize": _NESTED_LOOP + "Memoize",
    "nested loop over an index": _NESTED_LOOP + "Index",
    "hash join": r"Hash Join",
    "hash left join": r"Hash Left Join",
    "hash semi join": r"Hash Semi Join",
    "hash anti join": r"Hash Anti Join",
    "hash right join": r"Hash Right Join",
    "hash right semi join": r"Hash Right Semi Join",
    "hash right anti join": r"Hash Right Anti Join",
    "parallel hash join": r"Parallel Hash .*Join",
    "merge join": r"Merge .*Join",
    "batch scan": r"Custom Scan \(Batch Scan",
    "batch filter or projection": r"Custom Scan \(Batch Compute",
    "batch hash join": r"Custom Scan \(Batch Hash Join",
    "batch aggregate": r"Custom Scan \(Batch Aggregate",
    "plain aggregate": r"Aggregate",
    "hashed aggregate": r"HashAggregate",
    "sorted aggregate": r"GroupAggregate",
    "partial aggregate": r"Partial \w*Aggregate",
    "window": r"WindowAgg",
    "sort": r"Sort",
    "incremental sort": r"Incremental Sort",
    "limit": r"Limit",
    "gather": r"Gather\(",
    "gather merge": r"Gather Merge",
    "append": r"Append",
    "merge append": r"Merge Append",
    "shared CTE": r"CTE Scan",
}

_NODE = re.compile(r"(?m)^( *)(?:->  )?(.+?)  \(cost=")


def missing_algorithms(plans: Iterable[str]) -> list[str]:
    nodes = [node for plan in plans for node in _nodes_with_inputs(plan)]
    return [name for name, pattern in _ALGORITHMS.items() if not any(re.match(pattern, node) for node in nodes)]


def _nodes_with_inputs(plan: str) -> Iterator[str]:
    nodes = [(found.start(2) - found.start(), found[2]) for found in _NODE.finditer(plan)]
    for position, (depth, name) in enumerate(nodes):
        inputs = []
        for inner_depth, inner_name in nodes[position + 1:]:
            if inner_depth <= depth:
                break
            if inner_depth == depth + 6:  # InitPlans and SubPlans are indented further.
                inputs.append(inner_name)
        yield f"{name}({', '.join(inputs)})"
