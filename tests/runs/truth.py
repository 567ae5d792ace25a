"""What a corpus's tests were seen to run."""

import csv
import gzip
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

Place = tuple[str, int]  # file, line of the definition's name
Test = tuple[str, str]  # file, name


class Function(NamedTuple):
    file: str
    line: int
    name: str

    @property
    def place(self) -> Place:
        return self.file, self.line


@dataclass
class Truth:
    suite: set[Test]
    ran: dict[Function, set[Test]]


def _rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as rows:
        return list(csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_truth(path: Path) -> Truth:
    ran: dict[Function, set[Test]] = defaultdict(set)
    for row in _rows(path):
        tests = ((row["test_file"], name) for name in row["tests"].split(","))
        ran[Function(row["file"], int(row["line"]), row["name"])].update(tests)
    return Truth(suite=ran.pop(Function("-", 0, "-")), ran=dict(ran))


def read_edges(path: Path, sources: str) -> dict[tuple[Place, Place], bool]:
    """The pairs among the product's functions, and whether a written call made each."""
    edges: dict[tuple[Place, Place], bool] = defaultdict(bool)
    for row in _rows(path):
        if row["file"].startswith(sources):
            pair = (row["file"], int(row["line"])), (row["target_file"], int(row["target_line"]))
            edges[pair] |= row["how"] == "call"
    return dict(edges)


def files(tests: set[Test]) -> set[str]:
    return {file for file, _ in tests}
