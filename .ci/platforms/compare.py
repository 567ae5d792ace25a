"""Compares what two builds of codalog answer about one repository.

    python .ci/platforms/compare.py REPOSITORY COMMAND COMMAND

Each command is split as a shell would, so it may start with `wine`. Each gets an empty cache.
"""

from __future__ import annotations

import difflib
import os
import shlex
import subprocess
import sys
import tempfile

QUESTIONS = [
    ["query", "?[path, language, lines] := *file{path, language, lines}"],
    ["query", "?[id, file, qualified, kind, line] := *symbol{id, file, qualified, kind, line}"],
    ["query", "?[caller, callee, file, line] := *call{caller, callee, file, line}"],
    ["query", "?[file, start_line, reason] := *gap{file, start_line, reason}"],
    ["routes"],
    ["dead-code"],
    ["impact", "--since", "HEAD~3"],
    ["search", "where is the password checked"],
    ["overview"],
]
SHOWN_LINES = 20


def answers(command: str, repository: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as cache:
        environment = {
            **os.environ,
            "CODALOG_CACHE_DIR": cache,
            "CODALOG_TIMEOUT": "600",
            "HF_HUB_OFFLINE": "1",
        }
        outputs = [
            subprocess.check_output([*shlex.split(command), *question], cwd=repository, env=environment)
            for question in QUESTIONS
        ]
    return [output.decode().splitlines() for output in outputs]


def main(repository: str, first: str, second: str) -> int:
    status = 0
    for question, one, other in zip(QUESTIONS, answers(first, repository), answers(second, repository)):
        print("same" if one == other else "DIFFERENT", f"({len(one)} lines):", shlex.join(question))
        if one != other:
            status = 1
            print(*list(difflib.unified_diff(one, other, lineterm="", n=0))[:SHOWN_LINES], sep="\n")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 4 else __doc__)
