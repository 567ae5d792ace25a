"""Run each Go test under the working folder alone, and append to $RECORD the functions it enters.

Takes a test file. Rows: `ran TEST file line name` and `test TEST`. Test binaries are kept in $BINARIES.
"""

import functools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

Function = tuple[str, int, str]  # file, line of `func`, name

PACKAGE = str(Path.cwd()).rpartition("/src/")[2] + "/"  # the import path, in a GOPATH


@functools.cache
def definitions(file: str) -> list[tuple[int, int, str]]:
    """First line, last line and name of each top-level function of a file that gofmt has laid out."""
    text = Path(file).read_text()
    found = re.finditer(r"(?m)^func (?:\(.*?\) )?(\w+)(?:.*\}$|(?s:.*?)^\}$)", text)
    return [(text.count("\n", 0, m.start()) + 1, text.count("\n", 0, m.end()) + 1, m[1]) for m in found]


def entries(binary: Path, folder: Path, test: str) -> Counter[Function]:
    """How often each function's first block runs in a process that runs only this test."""
    with tempfile.NamedTemporaryFile("r") as profile:
        flags = [
            f"-test.run=^{test}$",
            "-test.short",
            "-test.timeout=2m",
            f"-test.coverprofile={profile.name}",
        ]
        if subprocess.run([binary, *flags], cwd=folder, capture_output=True, check=False).returncode:
            print(f"{folder}: {test} failed", file=sys.stderr)
        blocks = re.findall(r"(?m)^(.+):(\d+)\.(\d+),\S+ \d+ (\d+)$", Path(profile.name).read_text())
    counts: Counter[Function] = Counter()
    for path, line, _, count in sorted((p, int(n), int(c), int(k)) for p, n, c, k in blocks):
        file = path.removeprefix(PACKAGE)
        for first, last, name in definitions(file):
            if first <= line <= last:
                counts.setdefault((file, first, name), count)
    return counts


def main(file: Path) -> None:
    binary = Path(os.environ["BINARIES"], f"{str(file.parent).replace('/', '-')}.test")
    if not binary.exists():
        cover = ["-covermode=atomic", "-coverpkg=./..."]
        subprocess.run(["go", "test", "-c", "-vet=off", *cover, "-o", binary, f"./{file.parent}"], check=True)
    listed = subprocess.check_output(
        [binary, "-test.list=^(Test|Example|Fuzz)"], cwd=file.parent, text=True
    ).split()
    is_built = (
        file.name
        in subprocess.check_output(
            [
                "go",
                "list",
                "-f",
                "{{join .TestGoFiles `\n`}}\n{{join .XTestGoFiles `\n`}}",
                f"./{file.parent}",
            ],
            text=True,
        ).split()
    )
    start_up = entries(binary, file.parent, "")  # what `init` and the variables run is no test's doing
    with open(os.environ["RECORD"], "a", encoding="utf-8") as out:
        for test in re.findall(r"(?m)^func (\w+)\(", file.read_text()):
            if is_built and test in listed:
                print("test", test, sep="\t", file=out)
                for function in entries(binary, file.parent, test) - start_up:
                    print("ran", test, *function, sep="\t", file=out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
