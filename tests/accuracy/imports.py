#!/usr/bin/env python3
"""Compare the targets of a project's imports with those that tsc or `go list` finds."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ORACLE = Path(__file__).resolve().parent / "oracles" / "typescript_imports.js"
SCRIPT_LANGUAGES = {"typescript", "tsx", "javascript"}
GO_FORMAT = (
    '{{.ImportPath}}\t{{.Dir}}\t{{join .GoFiles " "}} {{join .CgoFiles " "}}\t{{join .IgnoredGoFiles " "}}'
)


@dataclass
class Import:
    """All that one file takes from one module."""

    files: set[str]
    loads: bool


@dataclass
class Truth:
    file: str
    module: str
    files: set[str] | None  # empty for a library; None where the tool finds nothing
    loads: bool = True
    other_platforms: frozenset[str] = frozenset()


def query(root: Path, cache: str, text: str) -> Any:
    command = [os.environ.get("CODALOG", "codalog"), "-C", str(root), "query", text, "--format", "json"]
    return json.loads(subprocess.check_output(command, env={**os.environ, "CODALOG_CACHE_DIR": cache}))


def read_index(root: Path) -> tuple[dict[str, str], dict[tuple[str, str], Import]]:
    """The language of each file, and its imports by module."""
    with tempfile.TemporaryDirectory() as cache:
        files = query(root, cache, "?[path, language] := *file{path, language}")
        rows = query(root, cache, "?[file, module, to, when] := *import{file, module, target_file: to, when}")
    imports: dict[tuple[str, str], Import] = {}
    for row in rows:
        found = imports.setdefault((row["file"], row["module"]), Import(set(), False))
        found.files |= {row["to"]} - {None}
        found.loads |= row["when"] != "type_only"
    return {row["path"]: row["language"] for row in files}, imports


def from_tsc(root: Path, files: list[str]) -> Iterator[Truth]:
    output = subprocess.check_output(["node", ORACLE, root], input="\n".join(files), text=True)
    for row in sorted(set(output.splitlines())):
        file, module, target, emitted = row.split("\t")
        yield Truth(file, module, None if target == "?" else {target} - {"-"}, emitted == "true")


def from_go(root: Path, imports: list[tuple[str, str]]) -> Iterator[Truth]:
    by_home: dict[Path, list[tuple[str, str]]] = defaultdict(list)
    for file, module in imports:
        homes = (folder for folder in (root / file).parents if (folder / "go.mod").exists())
        by_home[next(homes, root)].append((file, module))
    for home, own in by_home.items():
        command = ["go", "list", "-e", "-find", "-f", GO_FORMAT, *sorted({module for _, module in own})]
        offline = {**os.environ, "GOPROXY": "off"}
        listing = subprocess.check_output(command, cwd=home, env=offline, text=True)
        packages = {row[0]: row[1:] for row in (line.split("\t") for line in listing.splitlines())}
        for file, module in own:
            folder, built, ignored = packages.get(module, ["", "", ""])
            if not folder or not Path(folder).is_relative_to(root):
                yield Truth(file, module, set() if folder else None)
                continue
            place = Path(folder).relative_to(root)
            others = frozenset((place / name).as_posix() for name in ignored.split())
            yield Truth(file, module, {(place / name).as_posix() for name in built.split()}, True, others)


def verdicts(truth: Truth, ours: Import | None) -> Iterator[str]:
    if ours is None:
        yield "no row"
        return
    if truth.files is None:
        yield "only codalog finds a file" if ours.files else "neither finds a file"
    elif ours.files - truth.other_platforms == truth.files:
        yield "same files" if truth.files else "a library for both"
    else:
        yield "other files" if ours.files else "only the tool finds a file"
    if ours.loads != truth.loads:
        yield "dropped by the tool, but loads" if ours.loads else "kept by the tool, but type_only"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="lines to print of each difference")
    options = parser.parse_args()
    root = options.root.resolve()
    languages, imports = read_index(root)

    truths = list(from_go(root, [key for key in imports if languages[key[0]] == "go"]))
    if scripts := [file for file, language in languages.items() if language in SCRIPT_LANGUAGES]:
        truths += from_tsc(root, scripts)
    tally: dict[str, list[str]] = defaultdict(list)
    for truth in truths:
        ours = imports.get((truth.file, truth.module))
        for verdict in verdicts(truth, ours):
            tally[verdict].append(f"{truth.file}: {truth.module}: {truth.files}, ours {ours and ours.files}")
    for verdict, lines in sorted(tally.items()):
        print(f"{len(lines):7} {verdict}")
        if verdict not in ("same files", "a library for both", "neither finds a file"):
            shown = min(options.show, len(lines))
            for position in range(shown):
                print(f"          {lines[position * len(lines) // shown]}")


if __name__ == "__main__":
    main()
