#!/usr/bin/env python3
"""Scores a `codewake export --format jsonl` against the type checker's facts.

Only what the type checker could judge counts: its files, its functions and types, and calls
whose target does not depend on a third-party package. The last line printed is JSON. The exit
status is 1 if a score is below its bar.
"""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

Place = tuple[str, str]  # file, name
Edge = tuple[Place, Place]
Item = TypeVar("Item")

BARS = {
    "call_precision": 0.995,
    "call_recall": 0.99,
    "implements_precision": 0.99,
    "implements_recall": 0.99,
    "func_recall": 0.999,
}


@dataclass
class Facts:
    """Places and edges, each by kind."""

    places: dict[str, set[Place]] = field(default_factory=lambda: defaultdict(set))
    edges: dict[str, set[Edge]] = field(default_factory=lambda: defaultdict(set))


def read_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_truth(path: Path) -> Facts:
    """Calls are split into the kinds "static" and "interface"."""
    truth = Facts()
    for fact in read_rows(path):
        source = (fact["from"]["file"], fact["from"]["name"])
        if "to" in fact:
            target = (fact["to"]["file"], fact["to"]["name"])
            truth.edges[fact.get("via", fact["fact"])].add((source, target))
        else:
            truth.places[fact["fact"]].add(source)
    return truth


def read_graph(path: Path) -> Facts:
    graph, rows = Facts(), read_rows(path)
    places = {row["id"]: (row["file"], row["name"]) for row in rows if "file" in row}
    graph.places["any"] = set(places.values())
    for row in rows:
        if row["type"] == "edge" and row["from"] in places and row["to"] in places:
            graph.edges[row["kind"]].add((places[row["from"]], places[row["to"]]))
    return graph


def judgeable(calls: set[Edge], true_calls: set[Edge], truth: Facts) -> set[Edge]:
    unknown = {(caller, callee[1]) for caller, callee in truth.edges["unknown"]}
    callers = truth.places["func"]
    callees = callers | {callee for _, callee in truth.edges["interface"]}
    return (calls & true_calls) | {
        (caller, callee)
        for caller, callee in calls
        if caller in callers
        and callee in callees
        and (caller, callee[1].rsplit(".", 1)[-1]) not in unknown
    }


def share(part: set[Item], whole: set[Item]) -> float | None:
    return round(len(part & whole) / len(whole), 4) if whole else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truth", type=Path)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--misses", type=int, default=0, help="errors to list of each kind")
    args = parser.parse_args()

    truth, graph = read_truth(args.truth), read_graph(args.graph)
    true_calls = truth.edges["static"] | truth.edges["interface"]
    if not true_calls:
        sys.exit("the type checker found no calls: is there a go.mod?")
    calls = judgeable(graph.edges["calls"], true_calls, truth)
    true_implements = truth.edges["implements"]
    implements = {edge for edge in graph.edges["implements"] if set(edge) <= truth.places["type"]}

    errors = {
        "wrong call": calls - true_calls,
        "missed call": true_calls - calls,
        "wrong implements": implements - true_implements,
        "missed implements": true_implements - implements,
    }
    for label, wrong in errors.items():
        for source, target in sorted(wrong)[: args.misses]:
            print(f"{label}: {source[0]} {source[1]} -> {target[0]} {target[1]}")

    scores = {
        "call_precision": share(true_calls, calls),
        "call_recall": share(calls, true_calls),
        "implements_precision": share(true_implements, implements),
        "implements_recall": share(implements, true_implements),
        "func_recall": share(graph.places["any"], truth.places["func"]),
    }
    counts = {"true_calls": len(true_calls), "true_implements": len(true_implements)}
    print(json.dumps(scores | counts | {"errors": sum(map(len, errors.values()))}))
    sys.exit(any(score is not None and score < BARS[name] for name, score in scores.items()))


if __name__ == "__main__":
    main()
