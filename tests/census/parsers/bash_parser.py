"""The commands and functions that shfmt's parser finds. Bash itself shows no syntax tree."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

IMPORTS = {".", "source"}
SYNTAX = {"[", ":", "unset"}


def nodes(tree: Any) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            yield value
            pending.extend(value.values())
        elif isinstance(value, list):
            pending.extend(value)


def command_name(call: dict[str, Any]) -> str | None:
    """The plain word that a command starts with, if a function could have that name."""
    parts = call["Args"][0]["Parts"] if call.get("Args") else []
    if len(parts) != 1 or parts[0]["Type"] != "Lit":
        return None
    name: str = parts[0]["Value"].removeprefix("\\")
    return None if name in IMPORTS or name in SYNTAX or "/" in name else name


def main() -> None:
    root = Path(sys.argv[1])
    for file in sys.stdin.read().splitlines():
        command = ["shfmt", "--language-dialect", "bash", "--to-json"]
        done = subprocess.run(command, input=(root / file).read_bytes(), capture_output=True, check=False)
        if done.returncode != 0:
            print(file, 0, "error", done.stderr.splitlines()[0].decode(errors="replace"), sep="\t")
            continue
        for node in nodes(json.loads(done.stdout)):
            if node.get("Type") == "FuncDecl":
                print(file, node["Name"]["Pos"]["Line"], "def", node["Name"]["Value"], sep="\t")
            elif node.get("Type") == "CallExpr" and (name := command_name(node)):
                print(file, node["Args"][0]["Pos"]["Line"], "call", name, sep="\t")


if __name__ == "__main__":
    main()
