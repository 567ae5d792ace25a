"""A git repository to test in, and the files of a small project."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
FILES = {
    ".codalog/queries/no-eval.dl": (
        'check error\n?[file, line, message] := *call_site{name: "eval", file, line}, message = "eval"\n'
    ),
    "old.py": "def old(text):\n    return eval(text)\n",
}


def with_finding(name: str) -> dict[str, str]:
    return {f"{name}.py": f"def {name}(text):\n    return eval(text + {name!r})\n"}


@dataclass
class Repository:
    root: Path
    environment: dict[str, str]

    @classmethod
    def create(cls, root: Path, environment: dict[str, str]) -> "Repository":
        root.mkdir()
        repository = cls(root, environment)
        repository.git("init", "--initial-branch=main")
        return repository

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Also prints the output, for pytest to show if a test fails."""
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, capture_output=True, encoding="utf-8", check=False
        )
        print(f"$ {' '.join(command)}\n{done.stdout[:5000]}{done.stderr}")
        return done

    def git(self, *arguments: str) -> str:
        done = self.run("git", *arguments)
        assert done.returncode == 0
        return done.stdout.strip()

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, encoding="utf-8")

    def commit(self, files: dict[str, str]) -> str:
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def checkout(self, ref: str) -> "Repository":
        """As actions/checkout does by default: one commit, and no branch of the remote."""
        clone = Repository.create(self.root.with_name("workspace"), self.environment)
        clone.git("remote", "add", "origin", self.root.as_uri())
        clone.git("fetch", "--no-tags", "--depth=1", "origin", f"+{ref}:refs/remotes/checked-out")
        clone.git("checkout", "--quiet", "--detach", "refs/remotes/checked-out")
        return clone
