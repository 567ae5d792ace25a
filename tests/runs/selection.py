"""The tests that codalog selects for an edit, and those that imports alone would."""

import argparse
import json
import os
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from posixpath import dirname, join, normpath
from typing import Any

from truth import Function, Test


def add_binary_argument(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get("CODALOG", "codalog")
    parser.add_argument("--binary", default=default, help="default: $CODALOG, or codalog")


@dataclass
class Codalog:
    binary: str
    root: Path

    def run(self, *args: str) -> str:
        command = [self.binary, "-C", str(self.root), *args]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} exited {done.returncode}:\n{done.stderr}")
        return done.stdout

    def rows(self, *args: str) -> list[dict[str, Any]]:
        return list(json.loads(self.run(*args, "--format", "json")))

    def answer(self, edited: Function) -> list[str]:
        """The runner's arguments, a line for each run."""
        return self.run("impact", f"{edited.file}:{edited.line}", "-q").splitlines()


def selects_everything(line: str, language: str) -> bool:
    """To `go test`, `.` is only the root package."""
    return line == ("./..." if language == "go" else ".")


def _go_runs(line: str, test: Test) -> bool:
    packages, _, pattern = line.partition(" -run=")
    file, name = test
    folder = PurePosixPath(file).parent
    if packages.endswith("/..."):
        is_in_packages = folder.is_relative_to(packages.removesuffix("/..."))
    else:
        is_in_packages = folder == PurePosixPath(packages)
    return is_in_packages and re.search(pattern, name) is not None


def _pytest_runs(line: str, test: Test) -> bool:
    start = normpath(line)
    file, name = test
    return start == "." or f"{file}::{name}::".startswith((f"{start}/", f"{start}::"))


def _jest_runs(line: str, test: Test) -> bool:
    """Jest reads a path as a pattern, so this also holds for the path that Mocha is given."""
    file, _ = test
    return re.search(line.removeprefix("./"), file) is not None


def selected(line: str, language: str, suite: set[Test]) -> set[Test]:
    """The tests that a runner would run for one line of an answer."""
    runs = {"go": _go_runs, "python": _pytest_runs}.get(language, _jest_runs)
    return {test for test in suite if runs(line, test)}


def loaded_by(tool: Codalog, language: str, test_files: set[str]) -> dict[str, set[str]]:
    """The files that each test file imports, however indirectly, with what its language loads unasked."""
    imports: dict[str, set[str]] = defaultdict(set)
    for row in tool.rows("query", "?[file, target] := *import{file, target_file: target}, target != null"):
        imports[row["file"]].add(row["target"])
    paths = [row["path"] for row in tool.rows("query", "?[path] := *file{path}")]
    packages: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        if language == "go" and path.endswith(".go") and not path.endswith("_test.go"):
            packages[dirname(path)].add(path)
    for path in paths:
        imports[path] |= packages[dirname(path)]
        if language == "python":
            above = [path[: slash.start()] for slash in re.finditer("^|/", path)]
            imports[path] |= {join(folder, "__init__.py") for folder in above}
            imports[path] |= {join(folder, "conftest.py") for folder in above if path in test_files}

    def closure(file: str) -> set[str]:
        seen = {file}
        todo = [file]
        while todo:
            new = imports[todo.pop()] - seen
            seen |= new
            todo += new
        return seen

    return {file: closure(file) for file in test_files}
