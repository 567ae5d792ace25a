"""The calls and definitions in Fortran files, from flang.

Only a compiler can tell a call from an item of an array, so the files are compiled in the order of their
modules, with the flags in CENSUS_FFLAGS. The calls are those that the oracle of `tests/accuracy` finds:
one for each name on a line.
"""

import contextlib
import importlib
import io
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "accuracy" / "oracles"))
fortran_oracle = importlib.import_module("fortran_oracle")

# A line of `-fget-symbols-sources`: name, file, line and columns.
SOURCE = re.compile(r"(?m)^(\w+): (.+), (\d+), \d+-\d+$")
SCOPE = re.compile(r"( *)(\w+) scope:")
SYMBOL = re.compile(r"( *)(\w+)\b[^:]*: (\w+)")
# The kinds of symbol that are definitions in any scope, and the scopes in which data is one.
UNITS = {"Module", "Subprogram", "DerivedType", "ProcBinding"}
HOLDERS = {"Module", "DerivedType"}


def defined_names(dump: str) -> set[str]:
    """The names that the dump has only as definitions, and never as a local variable or an import."""
    defined = set()
    local = set()
    scopes: dict[int, str] = {}
    for line in dump.splitlines():
        if scope := SCOPE.match(line):
            scopes[len(scope[1]) + 2] = scope[2]
        elif symbol := SYMBOL.match(line):
            indent, name, kind = symbol.groups()
            is_member = kind == "ObjectEntity" and scopes.get(len(indent)) in HOLDERS
            if is_member or (kind in UNITS and "EXTERNAL" not in line):
                defined.add(name)
            elif kind != "HostAssoc" and "funcResult" not in line:
                local.add(name)
    return defined - local


def is_repetition(file: str, line: int, name: str) -> bool:
    """flang also has a symbol for a module that is used, for a parent type and for a function's result."""
    lines = fortran_oracle.code(file)
    if re.search(rf"^\s*use\b|\bextends\s*\(\s*{name}\s*\)", lines[line - 1]):
        return True
    if re.search(rf"\b(function|subroutine)\s+{name}\b", lines[line - 1]):
        return False
    # The line lies in the procedure whose header, and not whose end, comes last before it.
    bounds = [above for above in lines[:line] if re.search(r"\b(function|subroutine)\b", above)]
    return bool(bounds and re.search(rf"\bfunction\s+{name}\s*\(|\bresult\s*\(\s*{name}\s*\)", bounds[-1]))


def definitions(file: str, flang: list[str]) -> set[tuple[int, str]]:
    names = defined_names(subprocess.check_output([*flang, "-fdebug-dump-symbols", file], text=True))
    sources = subprocess.check_output([*flang, "-fget-symbols-sources", file], text=True)
    own = [(int(line), name) for name, path, line in SOURCE.findall(sources) if os.path.relpath(path) == file]
    return {(line, name) for line, name in own if name in names and not is_repetition(file, line, name)}


def main() -> None:
    os.chdir(sys.argv[1])
    files = sys.stdin.read().splitlines()
    flags = shlex.split(os.environ.get("CENSUS_FFLAGS", ""))
    oracle = fortran_oracle.Oracle()
    with tempfile.TemporaryDirectory() as modules:
        flang = ["flang", "-fc1", "-cpp", "-w", "-module-dir", modules, *flags]
        for file in fortran_oracle.in_module_order(files, flags):
            if subprocess.run([*flang, "-fsyntax-only", file], capture_output=True, check=False).returncode:
                print(file, 0, "error", "flang cannot compile it", sep="\t")
                continue
            oracle.compile(file, flang)
            for line, name in sorted(definitions(file, flang)):
                print(file, line, "def", name, sep="\t")

    with contextlib.redirect_stdout(io.StringIO()) as edges:
        oracle.report(set(files))
    calls = {tuple(edge.split("\t")[:3]) for edge in edges.getvalue().splitlines()}
    for file, number, name in sorted(calls):
        # `null()` is a literal, and the oracle takes the type in `type is (real(8))` for a call.
        is_guard = re.match(r"\s*type\s+is\b", fortran_oracle.code(file)[int(number) - 1])
        if name.lower() != "null" and not is_guard:
            print(file, number, "call", name, sep="\t")


if __name__ == "__main__":
    main()
