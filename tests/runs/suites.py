"""Run a corpus's whole test suite with its own runner, and say which tests fail."""

import json
import os
import resource
import signal
import subprocess
import tempfile
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from corpus import RECORDERS, Entry, go_environment, matching, work_dir
from truth import Test, files

# An endless loop is ended by processor time, which a busy machine does not use up as it does the timeout.
CPU_SECONDS = 40
MEMORY_BYTES = 3 << 30
MOCHA_TEST_MILLISECONDS = 5000


@dataclass
class Outcome:
    """What one run reported. A test with parameters can have both passed and failed."""

    passed: set[Test] = field(default_factory=set)
    failed: set[Test] = field(default_factory=set)
    skipped: set[Test] = field(default_factory=set)
    running: Test | None = None
    was_stopped: bool = False

    def note(self, event: str, test: Test) -> None:
        self.running = test if event == "start" else None
        if event != "start":
            {"pass": self.passed, "fail": self.failed, "skip": self.skipped}[event].add(test)

    def blame_running_test(self) -> None:
        if self.running:
            self.note("fail", self.running)

    def reported(self) -> set[Test]:
        return self.passed | self.failed | self.skipped

    def add(self, other: "Outcome") -> None:
        self.passed |= other.passed
        self.failed |= other.failed
        self.skipped |= other.skipped


def _limit_resources(pid: int) -> None:
    resource.prlimit(pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))


class Suite(ABC):
    """The tests of a prepared copy of a corpus."""

    def __init__(self, entry: Entry, tree: Path, timeout: float) -> None:
        self.tree = tree
        self.timeout = timeout
        self.work = work_dir(entry)
        self.log = self.work / "suite.log"
        self.flags: list[str] = entry.get("test_flags", [])
        self.test_files = matching(tree, entry["test_files"])

    @abstractmethod
    def compiles(self, file: str) -> bool: ...

    @abstractmethod
    def run(self, expected: set[Test]) -> Outcome:
        """Run every test. Those of `expected` whose file no longer loads have failed."""

    def execute(self, command: list[str | Path], env: dict[str, str]) -> int | None:
        """The command's exit code, or None after the timeout. Its output is left in `log`."""
        with self.log.open("w") as log, tempfile.TemporaryDirectory() as scratch:
            process = subprocess.Popen(
                command,
                cwd=self.tree,
                env={**os.environ, **env, "TMPDIR": scratch},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                _limit_resources(process.pid)
                return process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                return None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def execute_with_reporter(self, command: list[str | Path], env: dict[str, str]) -> Outcome:
        rows = self.work / "outcomes.tsv"
        rows.write_text("")
        code = self.execute(command, {**env, "RECORD": str(rows)})
        outcome = Outcome(was_stopped=code is None or code < 0)
        for row in rows.read_text().splitlines():
            event, file, name = row.split("\t")
            outcome.note(event, (file, name))
        if code is not None:
            outcome.blame_running_test()
        return outcome


class Pytest(Suite):
    def compiles(self, file: str) -> bool:
        try:
            compile((self.tree / file).read_bytes(), file, "exec")
        except SyntaxError:
            return False
        return True

    def run(self, expected: set[Test]) -> Outcome:
        pytest: list[str | Path] = [self.work / "venv/bin/python", "-m", "pytest", "-q", "--tb=no"]
        flags = ["--continue-on-collection-errors", "-p", "no:cacheprovider", "-p", "pytest_outcomes"]
        env = {"PYTHONPATH": str(RECORDERS), "PYTHONHASHSEED": "0"}
        outcome = self.execute_with_reporter([*pytest, *flags, *self.flags], env)
        if not outcome.was_stopped:
            loaded = files(outcome.reported())
            outcome.failed |= {test for test in expected if test[0] not in loaded}
        return outcome


class Mocha(Suite):
    def compiles(self, file: str) -> bool:
        return self.execute(["node", "--check", file], {}) == 0

    def run(self, expected: set[Test]) -> Outcome:
        outcome = self._run_files(self.test_files)
        if not outcome.reported() and not outcome.was_stopped:
            return self._run_each_file(expected)
        if suspects := sorted(files(outcome.failed & expected)):
            # A test also fails for being slow on a busy machine, or for a late error of the test before it.
            outcome.failed &= self._run_files(suspects).failed
        return outcome

    def _run_each_file(self, expected: set[Test]) -> Outcome:
        """Mocha runs nothing if one file does not load, so find the files that do not."""
        total = Outcome()
        for file in self.test_files:
            outcome = self._run_files([file])
            if not outcome.reported() and not outcome.was_stopped:
                outcome.failed = {test for test in expected if test[0] == file}
            total.add(outcome)
        return total

    def _run_files(self, test_files: list[str]) -> Outcome:
        mocha = self.work / "node_modules/.bin/mocha"
        reporter = RECORDERS / "mocha_outcomes.cjs"
        flags = ["--exit", f"--timeout={MOCHA_TEST_MILLISECONDS}", f"--reporter={reporter}", *self.flags]
        return self.execute_with_reporter([mocha, *flags, *test_files], {})


class GoTest(Suite):
    def compiles(self, file: str) -> bool:
        return self.execute(["go", "build", "-p=1", "./..."], go_environment(self.work)) == 0

    def run(self, expected: set[Test]) -> Outcome:
        total = Outcome()
        for folder in sorted({Path(file).parent for file in self.test_files}):
            in_package = {test for test in expected if Path(test[0]).parent == folder}
            total.add(self._run_package(folder, in_package))
        return total

    def _run_package(self, folder: Path, expected: set[Test]) -> Outcome:
        """A panic ends the package's process, so start it again for the tests that are left."""
        total = Outcome()
        while True:
            outcome = self._run_process(folder, skip=total.reported())
            total.add(outcome)
            if outcome.was_stopped or '"Output":"panic: ' not in self.log.read_text():
                return total
            if not outcome.reported():
                total.failed |= expected - total.reported()  # the panic is in the package's start-up
            if expected <= total.reported():
                return total

    def _run_process(self, folder: Path, skip: set[Test]) -> Outcome:
        # `-short` leaves out the tests that fail by the clock.
        flags = ["-json", "-short", "-count=1", "-vet=off", "-p=1", *self.flags]
        if skip:
            flags.append(f"-skip=^({'|'.join(name for _, name in skip)})$")
        code = self.execute(["go", "test", *flags, f"./{folder}"], go_environment(self.work))
        outcome = Outcome(was_stopped=code is None)
        for line in self.log.read_text().splitlines():
            event = json.loads(line) if line.startswith("{") else {}
            name = event.get("Test")
            if name and "/" not in name and event["Action"] in ("run", "pass", "fail", "skip"):
                action = "start" if event["Action"] == "run" else event["Action"]
                outcome.note(action, (self._file_of(folder, name), name))
        if code is not None:
            outcome.blame_running_test()
        return outcome

    def _file_of(self, folder: Path, test: str) -> str:
        in_package = (file for file in self.test_files if Path(file).parent == folder)
        return next(file for file in in_package if f"\nfunc {test}(" in (self.tree / file).read_text())


def suite_of(entry: Entry, tree: Path, timeout: float) -> Suite:
    match entry["language"]:
        case "python":
            return Pytest(entry, tree, timeout)
        case "javascript":
            return Mocha(entry, tree, timeout)
        case "go":
            return GoTest(entry, tree, timeout)
    raise ValueError(f"no runner for {entry['language']}")
