"""A user's machine, with an empty home and a project, which knows nothing of the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
PROJECT = {
    "shop/cart.py": "def total():\n    return 1\n\n\ndef checkout():\n    return total()\n",
    "web/pay.ts": "export function charge() {}\nexport function pay() {\n  charge();\n}\n",
}


class User:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "my project"
        for name, text in PROJECT.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("CODALOG")}
        self.environment = inherited | {"HOME": str(home), "CODALOG_CACHE_DIR": str(home / "cache")}

    def run(self, program: str | Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """Also prints the output, for pytest to show if a test fails."""
        done = subprocess.run(
            [shutil.which(program) or program, *arguments],
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        print(f"$ {program} {arguments}\n{done.stdout}{done.stderr}[exit {done.returncode}]")
        return done

    def must(self, program: str | Path, *arguments: str | Path) -> str:
        done = self.run(program, *arguments)
        assert done.returncode == 0
        return done.stdout

    def does_the_main_job(self, folder: Path) -> None:
        """With the `codalog` that has been installed in `folder`."""
        codalog = shutil.which("codalog", path=folder)
        assert codalog, f"{folder} has no codalog"
        assert "shop/cart.py:6" in self.must(codalog, "callers", "total")
        assert "web/pay.ts:3" in self.must(codalog, "callers", "charge")
        query = "?[name] := calls[id, _], *symbol{id, name}"
        assert self.must(codalog, "query", query, "--format=csv").split() == ["name", "checkout", "pay"]
        assert self.run(codalog, "callers", "no_such_name").returncode == 2
