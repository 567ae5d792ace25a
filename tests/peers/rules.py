"""What both comparisons share: running codalog's rules on a project, and printing differences."""

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Check = Mapping[str, str | bool | int | list[str]]
Pair = tuple[str, str]


@dataclass(frozen=True)
class Finding:
    file: str
    line: int
    message: str

    @property
    def chain(self) -> list[str]:
        return self.message.split(" | ")[-1].split(" -> ")


def codalog(project: Path, *arguments: str) -> list[dict[str, Any]]:
    command = [os.environ["CODALOG"], "-C", str(project), "--format", "json", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "[checks." in done.stderr or not done.stdout:
        raise SystemExit(done.stderr)
    rows: list[dict[str, Any]] = json.loads(done.stdout)
    return rows


def imports(project: Path) -> dict[Pair, set[int]]:
    """Each with its lines."""
    lines: dict[Pair, set[int]] = {}
    for row in codalog(project, "depends-at"):
        lines.setdefault((row["file"], row["target"]), set()).add(row["line"])
    return lines


def findings(project: Path, check: Check) -> list[Finding]:
    """Replaces the project's config."""
    lines = [f"{key} = {json.dumps(value)}" for key, value in check.items()]
    config = project / ".codalog/config.toml"
    config.parent.mkdir(exist_ok=True)
    config.write_text("\n".join(["[checks.compared]", *lines, ""]), encoding="utf-8")
    return [
        Finding(row["file"], row["line"], row["message"]) for row in codalog(project, "check", "compared")
    ]


def report(title: str, theirs: set[Pair], ours: set[Pair]) -> None:
    print(
        f"{title}: both {len(theirs & ours)}, the peer alone {len(theirs - ours)}, codalog alone {len(ours - theirs)}"
    )
    for side, pairs in [("peer", theirs - ours), ("codalog", ours - theirs)]:
        for importer, imported in sorted(pairs):
            print(f"    {side}: {importer} -> {imported}")
