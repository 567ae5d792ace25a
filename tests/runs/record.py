#!/usr/bin/env python3
"""Rebuild the truth files of a manifest by running each corpus's own tests, a process for each file."""

import argparse
import gzip
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from corpus import (
    RECORDERS,
    Entry,
    add_corpus_arguments,
    chosen_entries,
    go_environment,
    matching,
    prepare,
    work_dir,
)

Command = list[str | Path]


def test_command(entry: Entry, work: Path) -> Command:
    """What runs and records the test file that is put after it."""
    flags = entry.get("test_flags", [])
    match entry["language"]:
        case "python":
            pytest: Command = [
                work / "venv/bin/python",
                "-m",
                "pytest",
                "-q",
                "--tb=line",
                "-p",
                "pytest_recorder",
            ]
            return ["env", f"PYTHONPATH={RECORDERS}", "PYTHONHASHSEED=0", *pytest, *flags]
        case "javascript" if (work / "node_modules/.bin/jest").exists():
            hooks = f"{RECORDERS}/v8_recorder.cjs"
            config = {"rootDir": f"{work}/tree", "transform": {}, "setupFilesAfterEnv": [hooks]}
            jest: Command = [work / "node_modules/.bin/jest", "--runInBand", "--testTimeout=30000"]
            return [*jest, f"--config={json.dumps(config)}", *flags, "--runTestsByPath"]
        case "javascript":
            mocha: Command = [work / "node_modules/.bin/mocha", "--exit", "--timeout=30000", "--reporter=dot"]
            return [*mocha, "--require", RECORDERS / "v8_recorder.cjs", *flags]
        case "go":
            settings = [f"{name}={value}" for name, value in go_environment(work).items()]
            return ["env", *settings, f"BINARIES={work}", sys.executable, RECORDERS / "go_recorder.py"]
    raise ValueError(f"no recorder for {entry['language']}")


def save(path: Path, header: str, rows: Iterable[tuple[object, ...]]) -> None:
    lines = [header.replace(" ", "\t"), *("\t".join(map(str, row)) for row in sorted(rows)), ""]
    path.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


def run_file(entry: Entry, work: Path, tree: Path, test_file: str) -> None:
    """Leave the recorder's rows and the runner's log under `work`/raw."""
    raw = work / "raw" / f"{test_file}.tsv"
    raw.parent.mkdir(parents=True, exist_ok=True)
    raw.write_text("")
    with raw.with_suffix(".log").open("w") as log:
        command = [*test_command(entry, work), test_file]
        env = {**os.environ, "RECORD": str(raw)}
        if code := subprocess.run(command, cwd=tree, env=env, stdout=log, stderr=log, check=False).returncode:
            print(f"{entry['name']}: {test_file} exited {code}; see {log.name}")


def merge(entry: Entry, work: Path, test_files: list[str], home: Path) -> None:
    tests: dict[tuple[str, str, int, str], set[str]] = defaultdict(set)
    edges: set[tuple[object, ...]] = set()
    sources = entry["sources"]
    for test_file in test_files:
        for row in (work / "raw" / f"{test_file}.tsv").read_text().splitlines():
            match row.split("\t"):
                case ["test", test]:
                    tests[test_file, "-", 0, "-"].add(test)
                case ["ran", test, file, line, name] if file.startswith(sources):
                    tests[test_file, file, int(line), name].add(test)
                case ["edge", "call" | "implicit" as how, file, line, name, _, to, at, callee]:
                    if to.startswith(sources):
                        edges.add((file, int(line), name, to, int(at), callee, how))
    rows = [(*key, ",".join(sorted(names))) for key, names in tests.items()]
    save(home / entry["truth"], "test_file file line name tests", rows)
    if "edges" in entry:
        save(home / entry["edges"], "file line name target_file target_line target_name how", edges)
    print(f"{entry['name']}: {len(rows)} rows, {len(edges)} edges")


def record(entry: Entry, home: Path) -> None:
    work = work_dir(entry)
    tree = prepare(entry)
    test_files = matching(tree, entry["test_files"])
    for test_file in test_files:
        run_file(entry, work, tree, test_file)
    merge(entry, work, test_files, home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_arguments(parser)
    args = parser.parse_args()
    for entry in chosen_entries(args.manifest, args.names):
        record(entry, args.manifest.parent)


if __name__ == "__main__":
    main()
