"""Makes git repositories of the files in `projects/`, and reports which of their tests a command ran.

Each test of a project reaches one of the functions in BODIES. It says which by calling
`check("price: what is special here", holds)`, which logs the outcome in the folder that CHECKS names.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

HERE = Path(__file__).parent
BODIES = {"price": "amount * 2", "label": "amount * 10", "tax": "amount * 7"}
IGNORED = ["node_modules", "target", ".codalog"]

Function = Literal["price", "label", "tax"]
Outcome = Literal["passed", "failed"]


def text_of(project: str) -> str:
    return (HERE / "projects" / f"{project}.txt").read_text(encoding="utf-8")


def files_of(project: str) -> dict[str, str]:
    """A line `--- PATH` starts a file. What precedes the first is a comment."""
    _, *parts = re.split(r"^--- (.+)\n", text_of(project), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def reaching(project: str, function: Function, outcome: Outcome) -> list[str]:
    """What is logged if the tests that reach a function run once each, and no others."""
    names = re.findall(rf'"({function}: [^"]+)"', text_of(project))
    assert names, f"no test of {project} reaches {function}"
    return sorted(f"{project} {outcome} {name}" for name in names)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    # A line for each test that ran, sorted.
    checks: list[str]


class Repository:
    """Holds one project at its root, or several in a folder each."""

    def __init__(self, scratch: Path, environment: dict[str, str], projects: list[str]) -> None:
        self.scratch = scratch
        self.environment = environment
        self.root = scratch / "my project"
        self.folders = {
            project: self.root / f"with {project}" if len(projects) > 1 else self.root for project in projects
        }
        for project, folder in self.folders.items():
            for name, text in files_of(project).items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
        (self.root / ".gitignore").write_text("\n".join(IGNORED))
        (self.root / "node_modules").symlink_to(HERE / "node_modules")
        self.git("init", "--initial-branch=main")
        self.commit()

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self.root, env=self.environment, check=True)

    def commit(self) -> None:
        self.git("add", "--all")
        self.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Change")

    def spoil(self, project: str, function: Function) -> None:
        self._extend_body(project, function, " + 1")

    def edit_harmlessly(self, project: str, function: Function) -> None:
        self._extend_body(project, function, " + 0")

    def _extend_body(self, project: str, function: Function, suffix: str) -> None:
        body = BODIES[function]
        [name] = [name for name, text in files_of(project).items() if body in text]
        path = self.folders[project] / name
        path.write_text(path.read_text(encoding="utf-8").replace(body, body + suffix), encoding="utf-8")

    def run(self, script: str) -> Run:
        """Also prints the output, for pytest to show if a test fails."""
        # A new folder each time also keeps Go from answering out of its cache.
        logs = Path(tempfile.mkdtemp(dir=self.scratch))
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=self.root,
            env=self.environment | {"CHECKS": str(logs)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        print(f"$ {script}\n{done.stdout}{done.stderr}[exit {done.returncode}]")
        checks = [f"{log.name} {line}" for log in logs.iterdir() for line in log.read_text().splitlines()]
        return Run(done.returncode, done.stdout, done.stderr, sorted(checks))
