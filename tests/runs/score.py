#!/usr/bin/env python3
"""Score codalog's test selection, dead code and call edges against what test suites really ran.

README.md says what each figure means.
"""

import argparse
import json
import os
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

from corpus import Entry, add_corpus_arguments, chosen_entries, fetch
from selection import Codalog, add_binary_argument, loaded_by, selected, selects_everything
from truth import Function, Place, Test, Truth, files, read_edges, read_truth

Figures = dict[str, Any]
Faults = dict[str, list[str]]

CALLS = """?[file, line, target, at] :=
    calls[a, b], *symbol{id: a, file, line}, *symbol{id: b, file: target, line: at}"""
FUNCTIONS = """?[file, line, name] :=
    *symbol{file, line, name, kind, is_test: false}, kind in ["function", "method", "constructor"]"""
COLUMNS = [
    *("test_files", "safe", "safe_tests", "recall", "empty", "size", "ideal", "imports_safe", "imports_size"),
    *("ran", "unused", "untested", "idle", "found"),
    *("edges", "written_edges"),
]
COUNTS = {"test_files", "ran", "unused", "untested", "idle"}


def label(function: Function) -> str:
    return f"{function.file}:{function.line} {function.name}"


def sample(truth: Truth, count: int) -> list[Function]:
    return sorted(random.Random(0).sample(sorted(truth.ran), min(count, len(truth.ran))))


def score_selection(tool: Codalog, entry: Entry, truth: Truth, count: int, faults: Faults) -> Figures:
    language = entry["language"]
    edits = sample(truth, count)
    suite = files(truth.suite)
    loads = loaded_by(tool, language, suite)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        answers = list(pool.map(tool.answer, edits))
    meaning = {line: selected(line, language, truth.suite) for line in set().union(*answers)}
    each = []
    faults["missed"] = []
    for edit, answer in zip(edits, answers):
        tests: set[Test] = set().union(*(meaning[line] for line in answer))
        want = files(truth.ran[edit])
        got = files(tests)
        importers = {file for file in suite if edit.file in loads[file]}
        each.append(
            {
                "safe": want <= got,
                "safe_tests": truth.ran[edit] <= tests,
                "recall": len(want & got) / len(want),
                "empty": not answer,
                "everything": any(selects_everything(line, language) for line in answer),
                "size": len(got) / len(suite),
                "ideal": len(want) / len(suite),
                "imports_safe": want <= importers,
                "imports_size": len(importers) / len(suite),
            }
        )
        if missed := sorted(want - got):
            faults["missed"].append(f"{label(edit)}: {len(missed)} of {len(want)} files, as {missed[0]}")
    means = {key: mean(figures[key] for figures in each) for key in each[0]}
    return {"test_files": len(suite), "sample": len(edits), **means}


def listed_by(tool: Codalog, *query: str) -> set[Place]:
    return {(row["file"], row["line"]) for row in tool.rows(*query)}


def score_dead(truth: Truth, unused: set[Place], untested: set[Place], faults: Faults) -> Figures:
    ran = sorted(truth.ran)
    faults["unused"] = [label(function) for function in ran if function.place in unused]
    faults["untested"] = [label(function) for function in ran if function.place in untested]
    return {"ran": len(ran), "unused": len(faults["unused"]), "untested": len(faults["untested"])}


def is_recordable(function: Function, root: Path, language: str) -> bool:
    """Go's recorder sees top-level `func`s alone: not closures, nor the methods of an interface."""
    if language != "go":
        return True
    lines = (root / function.file).read_bytes().split(b"\n")
    return lines[function.line - 1].startswith(b"func ")


def score_idle(tool: Codalog, entry: Entry, truth: Truth, untested: set[Place], faults: Faults) -> Figures:
    ran = {function.place for function in truth.ran}
    functions = sorted(
        Function(row["file"], row["line"], row["name"]) for row in tool.rows("query", FUNCTIONS)
    )
    idle = [
        function
        for function in functions
        if function.file.startswith(entry["sources"])
        and function.place not in ran
        and is_recordable(function, tool.root, entry["language"])
    ]
    faults["not found"] = [label(function) for function in idle if function.place not in untested]
    if not idle:
        return {"idle": 0}
    return {"idle": len(idle), "found": mean(function.place in untested for function in idle)}


def score_edges(tool: Codalog, entry: Entry, home: Path, faults: Faults) -> Figures:
    seen = read_edges(home / entry["edges"], entry["sources"])
    held = {((row["file"], row["line"]), (row["target"], row["at"])) for row in tool.rows("query", CALLS)}
    faults["no edge"] = [f"{a[0]}:{a[1]} -> {b[0]}:{b[1]}" for a, b in sorted(seen.keys() - held)]
    return {
        "pairs": len(seen),
        "edges": mean(pair in held for pair in seen),
        "written_edges": mean(pair in held for pair, is_written in seen.items() if is_written),
    }


def score(entry: Entry, home: Path, binary: str, count: int, faults: Faults) -> Figures:
    tool = Codalog(binary, fetch(entry))
    truth = read_truth(home / entry["truth"])
    unused = listed_by(tool, "dead-code", "verdict=unused")
    untested = listed_by(tool, "untested")
    figures = score_selection(tool, entry, truth, count, faults)
    figures |= score_dead(truth, unused, untested, faults)
    figures |= score_idle(tool, entry, truth, untested, faults)
    if "edges" in entry:
        figures |= score_edges(tool, entry, home, faults)
    return figures


def some_of(faults: list[str], count: int) -> list[str]:
    return sorted(random.Random(0).sample(faults, min(count, len(faults))))


def print_row(name: str, figures: Figures, faults: Faults) -> None:
    cells = {key: f"{value}" if key in COUNTS else f"{value:.2f}" for key, value in figures.items()}
    print(f"{name:20}", *(cells.get(key, "-").rjust(max(5, len(key))) for key in COLUMNS), flush=True)
    for kind, of_kind in faults.items():
        for fault in of_kind:
            print(f"  {kind} {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_arguments(parser)
    add_binary_argument(parser)
    parser.add_argument("--sample", type=int, default=100, metavar="N", help="functions to ask about")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample N faults of each kind")
    parser.add_argument("--json", action="store_true", help="print one object, keyed by corpus")
    args = parser.parse_args()

    entries = chosen_entries(args.manifest, args.names)
    report = {}
    if not args.json:
        print(f"{'corpus':20}", *(f"{key:>5}" for key in COLUMNS))
    for entry in entries:
        faults: Faults = {}
        figures = score(entry, args.manifest.parent, args.binary, args.sample, faults)
        shown = {kind: some_of(of_kind, args.show) for kind, of_kind in faults.items()}
        report[entry["name"]] = {"language": entry["language"], **figures, "faults": shown}
        if not args.json:
            print_row(entry["name"], figures, shown)
    if args.json:
        print(json.dumps(report, indent=2))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("CODALOG_CACHE_DIR", cache)
        main()
