"""Planted bugs with the tests that each broke: how they are recorded, and where they are kept."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice, zip_longest
from pathlib import Path

from bugs import Bug, Kind, candidates, planted
from corpus import Entry, fetch, prepare, work_dir
from suites import Suite, suite_of
from truth import Test

BUGS_PER_KIND = {Kind.BODY: 20, Kind.CONSTANT: 14, Kind.DATA: 14}


@dataclass
class Trial:
    bug: Bug
    failing: set[Test]
    not_run: int  # tests that a crash or a hang kept from running


@dataclass
class Recording:
    suite: set[Test]
    trials: list[Trial]


def recording_path(entry: Entry, seed: int) -> Path:
    return work_dir(entry) / f"bugs-{seed}.json"


def read_recording(path: Path) -> Recording:
    stored = json.loads(path.read_text())
    trials = []
    for trial in stored["trials"]:
        bug = Bug(**trial["bug"] | {"kind": Kind(trial["bug"]["kind"])})
        trials.append(Trial(bug, _tests(trial["failing"]), trial["not_run"]))
    return Recording(_tests(stored["suite"]), trials)


def _tests(pairs: list[list[str]]) -> set[Test]:
    return {(file, name) for file, name in pairs}


def _write_recording(path: Path, recording: Recording) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(asdict(recording), default=sorted))
    draft.replace(path)


def _compiling_bugs(entry: Entry, suite: Suite, kind: Kind, seed: int, known: set[Bug]) -> Iterator[Bug]:
    for bug in candidates(entry, fetch(entry), kind, seed):
        if kind is not Kind.DATA and bug not in known:
            with planted(bug, suite.tree):
                if not suite.compiles(bug.file):
                    continue
        yield bug


def _new_bugs(entry: Entry, suite: Suite, seed: int, known: set[Bug]) -> Iterator[Bug]:
    """The kinds take turns, so that an unfinished recording has some of each."""
    kinds = [islice(_compiling_bugs(entry, suite, kind, seed, known), BUGS_PER_KIND[kind]) for kind in Kind]
    for turn in zip_longest(*kinds):
        yield from (bug for bug in turn if bug and bug not in known)


def record(entry: Entry, seed: int, timeout: float) -> None:
    """Run the suite once for each bug that the recording does not yet have."""
    suite = suite_of(entry, prepare(entry), timeout)
    clean = suite.run(expected=set())
    passing = clean.passed - clean.failed
    if clean.was_stopped or not passing:
        sys.exit(f"{entry['name']}: the suite does not run even without a bug; see {suite.log}")
    print(
        f"{entry['name']}: without a bug, {len(passing)} tests pass and {len(clean.failed)} fail", flush=True
    )

    path = recording_path(entry, seed)
    recording = read_recording(path) if path.exists() else Recording(clean.reported(), [])
    for bug in _new_bugs(entry, suite, seed, known={trial.bug for trial in recording.trials}):
        with planted(bug, suite.tree):
            outcome = suite.run(expected=passing)
        trial = Trial(bug, failing=outcome.failed & passing, not_run=len(passing - outcome.reported()))
        recording.trials.append(trial)
        _write_recording(path, recording)
        print(f"  {len(trial.failing):4} fail, {trial.not_run:4} not run: {bug}", flush=True)
