"""Count the calls and definitions that a language's own parser finds and codalog does not."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

PARSERS = Path(__file__).resolve().parent / "parsers"


@dataclass(frozen=True)
class Language:
    extensions: str
    # Run in `parsers/`, with the root as one more argument.
    command: str
    ignores_case: bool = False


LANGUAGES = {
    "python": Language("py pyi", "python3 python_parser.py"),
    "javascript": Language("js mjs cjs jsx", "node typescript_parser.js"),
    "typescript": Language("ts mts cts tsx", "node typescript_parser.js"),
    "go": Language("go", "go run go_parser.go"),
    "rust": Language("rs", "cargo run --quiet --manifest-path rust/Cargo.toml --"),
    "ruby": Language("rb rake", "ruby ruby_parser.rb"),
    "php": Language("php", "php php_parser.php"),
    "bash": Language("sh bash", "python3 bash_parser.py"),
    "java": Language(
        "java",
        "java -Dstdout.encoding=UTF-8 --add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED"
        " JavaParser.java",
    ),
    "kotlin": Language("kt kts", "sh kotlin_parser.sh"),
    "csharp": Language("cs", "sh csharp_parser.sh"),
    "c": Language("c", "python3 clang_parser.py"),
    "cpp": Language("cc cpp cxx h hh hpp hxx", "python3 clang_parser.py"),
    "fortran": Language("f90 f95 f03 f08", "python3 fortran_parser.py", ignores_case=True),
}


class Item(NamedTuple):
    file: str
    line: int
    kind: str  # call or def
    name: str


@dataclass
class Index:
    """What codalog holds of one root."""

    items: list[Item]
    variables: set[Item]  # those of the definitions that are variables, constants or fields
    writes: set[Item]  # with the kind `def`
    has_errors: dict[str, bool]  # for each indexed file
    skipped: dict[str, str]  # the reason, for each file that it says it left out
    gaps: dict[str, list[range]]  # the lines of each file that it says it did not understand


@dataclass
class Tally:
    """The comparison for one language, over all roots. Paths include their root."""

    files: int = 0
    compared: Counter[str] = field(default_factory=Counter)
    missing: list[Item] = field(default_factory=list)
    in_gaps: set[Item] = field(default_factory=set)
    redeclared: list[Item] = field(default_factory=list)
    misread: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)


def list_files(root: Path) -> list[str]:
    """What git tracks, or outside a repository every file that no dot hides. Links are left out."""
    if (root / ".git").exists():
        listing = subprocess.check_output(["git", "-C", root, "ls-files", "-z"], text=True)
        paths = [root / name for name in listing.split("\0")]
    else:
        paths = [path for path in sorted(root.rglob("*")) if "/." not in f"/{path.relative_to(root)}"]
    return [path.relative_to(root).as_posix() for path in paths if path.is_file() and not path.is_symlink()]


def query(root: Path, cache: str, text: str) -> Any:
    command = [os.environ.get("CODALOG", "codalog"), "-C", str(root), "query", text, "--format", "json"]
    return json.loads(subprocess.check_output(command, env={**os.environ, "CODALOG_CACHE_DIR": cache}))


def plain_name(symbol: str) -> str:
    """The symbol of a conversion in C++ has its qualifiers, as in `operator bool() const`."""
    return re.sub(r"^(operator [^(]+?)\s*\(.*", r"\1", symbol)


def read_index(root: Path) -> Index:
    with tempfile.TemporaryDirectory() as cache:
        calls = query(root, cache, "?[site, file, line, name] := *call_site{site, file, line, name}")
        symbols = query(root, cache, "?[id, file, line, name, kind] := *symbol{id, file, line, name, kind}")
        writes = query(root, cache, '?[file, line, name] := *reference{file, line, name, kind: "write"}')
        files = query(root, cache, "?[path, has_errors] := *file{path, has_errors}")
        skipped = query(root, cache, "?[path, reason] := *skipped{path, reason}")
        gaps = query(root, cache, "?[file, start_line, end_line] := *gap{file, start_line, end_line}")
    items = [Item(row["file"], row["line"], "call", row["name"]) for row in calls]
    items += [Item(row["file"], row["line"], "def", plain_name(row["name"])) for row in symbols]
    gap_lines: dict[str, list[range]] = {}
    for row in gaps:
        gap_lines.setdefault(row["file"], []).append(range(row["start_line"], row["end_line"] + 1))
    return Index(
        items=items,
        variables={
            Item(row["file"], row["line"], "def", row["name"])
            for row in symbols
            if row["kind"] in {"variable", "constant", "field"}
        },
        writes={Item(row["file"], row["line"], "def", row["name"]) for row in writes},
        has_errors={row["path"]: row["has_errors"] for row in files},
        skipped={row["path"]: row["reason"] for row in skipped},
        gaps=gap_lines,
    )


def run_parser(language: Language, root: Path, files: list[str]) -> list[Item]:
    """The parser's rows. One of kind `error` has the message as its name."""
    command = [*language.command.split(), str(root)]
    listing = "".join(f"{file}\n" for file in files)
    output = subprocess.check_output(command, cwd=PARSERS, input=listing, encoding="utf-8", errors="replace")
    items = []
    for row in output.split("\n"):
        if row:
            file, line, kind, name = row.split("\t", 3)
            items.append(Item(file, int(line), kind, name))
    return items


def count(language: Language, items: list[Item]) -> Counter[Item]:
    if language.ignores_case:
        return Counter(item._replace(name=item.name.lower()) for item in items)
    return Counter(items)


def is_declared_again(item: Item, index: Index) -> bool:
    """A variable is one symbol, though a scope declares it twice, as in both branches of an `#if`."""
    above = [it for it in index.items if it.file == item.file and it.kind == "def" and it.line < item.line]
    namesakes = [it for it in above if it.name == item.name and it in index.variables]
    if not namesakes:
        return False
    return item in index.writes or max(above) in namesakes


def compare(language: Language, root: Path, files: list[str], index: Index, tally: Tally) -> None:
    tally.skipped += [f"{root / file}: {index.skipped[file]}" for file in files if file in index.skipped]
    files = [file for file in files if file not in index.skipped]
    rows = run_parser(language, root, files)

    rejected = {row.file: row.name for row in rows if row.kind == "error"}
    tally.rejected += [f"{root / file}: {message}" for file, message in rejected.items()]
    accepted = [file for file in files if file not in rejected]
    tally.files += len(accepted)
    tally.misread += [str(root / file) for file in accepted if index.has_errors.get(file)]

    expected = [row for row in rows if row.file not in rejected]
    tally.compared.update(item.kind for item in expected)
    for item in sorted((count(language, expected) - count(language, index.items)).elements()):
        placed = item._replace(file=str(root / item.file))
        if item.kind == "def" and is_declared_again(item, index):
            tally.redeclared.append(placed)
            continue
        tally.missing.append(placed)
        if any(item.line in gap for gap in index.gaps.get(item.file, [])):
            tally.in_gaps.add(placed)


def print_sample(title: str, lines: list[str], limit: int) -> None:
    """Prints lines from all over the list, since its first ones tend to have one cause."""
    if not lines:
        return
    print(f"  {title}: {len(lines)}")
    shown = min(limit, len(lines))
    for position in range(shown):
        print(f"    {lines[position * len(lines) // shown]}")


def describe(item: Item) -> str:
    return f"{item.file}:{item.line}: {item.name}"


def report(name: str, tally: Tally, limit: int) -> None:
    print(f"{name}: {tally.files} files, {tally.compared['call']} calls, {tally.compared['def']} definitions")
    for kind, title in [("call", "missing calls"), ("def", "missing definitions")]:
        missing = [item for item in tally.missing if item.kind == kind]
        print_sample(title, [describe(item) for item in missing if item not in tally.in_gaps], limit)
        print_sample(f"{title} in gaps", [describe(item) for item in missing if item in tally.in_gaps], limit)
    print_sample("variables that are declared again", [describe(item) for item in tally.redeclared], limit)
    print_sample("valid files with has_errors", tally.misread, limit)
    print_sample("not compared, as codalog lists them as skipped", tally.skipped, limit)
    print_sample("not compared, as their own parser rejects them", tally.rejected, limit)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roots", nargs="+", type=Path, metavar="ROOT")
    parser.add_argument("--language", action="append", choices=LANGUAGES, help="default: all; may repeat")
    parser.add_argument("--show", type=int, default=10, metavar="N", help="lines to print of each list")
    options = parser.parse_args()

    tallies: dict[str, Tally] = {}
    for root in map(Path.resolve, options.roots):
        if not root.is_dir():
            parser.error(f"{root} is not a folder")
        files = list_files(root)
        index = read_index(root)
        for name in options.language or LANGUAGES:
            language = LANGUAGES[name]
            suffixes = tuple(f".{extension}" for extension in language.extensions.split())
            own = [file for file in files if file.lower().endswith(suffixes)]
            if own:
                compare(language, root, own, index, tallies.setdefault(name, Tally()))

    if not tallies:
        parser.error("the roots have no file of these languages")
    for name, tally in tallies.items():
        report(name, tally, options.show)
    # A parser that rejects every file is set up wrongly, and has shown nothing.
    return 1 if any(tally.missing or not tally.files for tally in tallies.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
