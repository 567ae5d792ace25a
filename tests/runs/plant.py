#!/usr/bin/env python3
"""Plant small bugs in a corpus, and score whether `codalog impact -q` selects the tests that they break.

README.md says what each figure means.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from bugs import Kind, planted
from corpus import Entry, add_corpus_arguments, chosen_entries, fetch
from selection import Codalog, add_binary_argument, selected
from trials import Trial, read_recording, record, recording_path
from truth import Test, files

COLUMNS = ["bugs", "broke", "escaped", "unsafe", "failing", "missed", "size"]


@dataclass
class Verdict:
    trial: Trial
    missed: set[Test]
    size: float  # the share of the test files that is selected

    @property
    def has_escaped(self) -> bool:
        return bool(self.missed) and self.missed == self.trial.failing


def commit_copy(root: Path, copy: Path) -> None:
    shutil.copytree(root, copy)
    git = ["git", "-c", "user.name=plant", "-c", "user.email=plant@example.invalid"]
    without_user_settings = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    for step in (["init", "-q"], ["add", "--all", "--force"], ["commit", "-qm", "The clean corpus"]):
        subprocess.run([*git, *step], cwd=copy, env=without_user_settings, check=True)


def judge(entry: Entry, binary: str, seed: int) -> list[Verdict]:
    path = recording_path(entry, seed)
    if not path.exists():
        sys.exit(f"{entry['name']} has no bugs yet; run `plant.py record --seed {seed} {entry['name']}`")
    recording = read_recording(path)
    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        tool = Codalog(binary, Path(scratch, entry["name"]))
        commit_copy(fetch(entry), tool.root)
        for trial in recording.trials:
            with planted(trial.bug, tool.root):
                answer = tool.run("impact", "-q").splitlines()
            tests = {test for line in answer for test in selected(line, entry["language"], recording.suite)}
            size = len(files(tests)) / len(files(recording.suite))
            verdicts.append(Verdict(trial, missed=trial.failing - tests, size=size))
    return verdicts


def figures(verdicts: list[Verdict]) -> dict[str, object]:
    return {
        "bugs": len(verdicts),
        "broke": sum(bool(verdict.trial.failing) for verdict in verdicts),
        "escaped": sum(verdict.has_escaped for verdict in verdicts),
        "unsafe": sum(bool(verdict.missed) for verdict in verdicts),
        "failing": sum(len(verdict.trial.failing) for verdict in verdicts),
        "missed": sum(len(verdict.missed) for verdict in verdicts),
        "size": f"{mean(verdict.size for verdict in verdicts):.2f}",
    }


def print_row(corpus: str, kind: str, cells: list[object]) -> None:
    print(f"{corpus:10} {kind:8}", *(f"{cell:>7}" for cell in cells), flush=True)


def print_figures(corpus: str, verdicts: list[Verdict]) -> None:
    groups = {str(kind): [verdict for verdict in verdicts if verdict.trial.bug.kind is kind] for kind in Kind}
    for kind, group in (groups | {"all": verdicts}).items():
        if group:
            cells = figures(group)
            print_row(corpus, kind, [cells[column] for column in COLUMNS])


def print_misses(verdicts: list[Verdict]) -> None:
    for verdict in verdicts:
        if verdict.missed:
            bug = verdict.trial.bug
            file, name = min(verdict.missed)
            print(f"  {'escaped' if verdict.has_escaped else 'unsafe'} {bug.kind} {bug}")
            print(f"    missed {len(verdict.missed)} of {len(verdict.trial.failing)}, as {file}::{name}")
            if verdict.trial.not_run:
                print(f"    the run did not get to {verdict.trial.not_run} tests")


def score(entries: list[Entry], binary: str, seed: int, show: bool) -> None:
    print_row("corpus", "kind", list(COLUMNS))
    total = []
    for entry in entries:
        verdicts = judge(entry, binary, seed)
        print_figures(entry["name"], verdicts)
        if show:
            print_misses(verdicts)
        total += verdicts
    if len(entries) > 1:
        print_figures("all", total)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    recording = steps.add_parser("record", help="plant the bugs, and run the whole suite for each")
    recording.add_argument("--timeout", type=float, default=600, metavar="SECONDS", help="for one run")
    scoring = steps.add_parser("score", help="ask codalog about each recorded bug")
    scoring.add_argument("--show", action="store_true", help="list each bug with a missed test")
    add_binary_argument(scoring)
    for step in (recording, scoring):
        add_corpus_arguments(step)
        step.add_argument("--seed", type=int, default=0, help="each seed has its own bugs and recording")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    entries = chosen_entries(args.manifest, args.names)
    if args.step == "record":
        for entry in entries:
            record(entry, args.seed, args.timeout)
        return
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("CODALOG_CACHE_DIR", cache)
        score(entries, args.binary, args.seed, args.show)


if __name__ == "__main__":
    main()
