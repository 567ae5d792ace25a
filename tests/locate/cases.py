"""Requests whose answers are known: real issues, and the messages of commits that fix a bug."""

import argparse
import gzip
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "accuracy"))
from fetch import cache_dir, fetch

COMMITS_PER_PROJECT = 30
MIN_MESSAGE_CHARS = 220
FIX = re.compile(r"(?i)\b(fix|bug|crash|error|panic|wrong|incorrect|fail)")
TRAILER = re.compile(r"(?mi)^(signed-off-by|co-authored-by|reviewed-by|pr-url|refs|fixes|closes):? .*\n?")


@dataclass(frozen=True)
class Case:
    text: str
    file: str
    symbols: tuple[str, ...] = ()


@dataclass
class Corpus:
    project: str
    """The releases of one project are left out of a fit together."""
    source: str
    root: Path
    suffix: str
    cases: list[Case]

    def is_source(self, path: str) -> bool:
        """The published protocols rank the code outside the tests."""
        return path.endswith(self.suffix) and not re.search(r"(^|/)(tests|docs?|examples)/", path)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--issues", type=Path, required=True, help="JSON, or .gz; see README.md")
    parser.add_argument(
        "--clones", metavar="PATTERN", help="git folders of history.json, as clones/{owner}/{name}/.git"
    )


def load(args: argparse.Namespace) -> list[Corpus]:
    return [*issues(args.issues), *(commits(args.clones) if args.clones else [])]


def issues(path: Path) -> Iterator[Corpus]:
    """Each release with its issues, less the files and the functions that came after it."""
    data = path.read_bytes()
    known = json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)
    for entry in json.loads((HERE / "corpora.json").read_text())["corpora"]:
        root = fetch(entry)
        first, last = entry["pulls"]
        cases = []
        for issue in known:
            file = issue["file"].removeprefix(entry.get("prefix", ""))
            number = int(issue["id"].rsplit("-")[-1])
            if issue["repo"] == entry["repo"] and first <= number <= last and (root / file).exists():
                defined = re.findall(r"\bdef (\w+)", (root / file).read_text(errors="replace"))
                symbols = tuple(name for name in issue["symbols"] if name.split(".")[-1] in defined)
                cases.append(Case(issue["text"], file, symbols))
        yield Corpus(entry["package"], "issues", root, entry["suffixes"][0], cases)


def git(folder: str, *args: str) -> bytes:
    return subprocess.run(["git", "--git-dir", folder, *args], capture_output=True, check=True).stdout


def commits(pattern: str) -> Iterator[Corpus]:
    """Each project at its pinned commit, with the first later fixes of one of its source files."""
    for entry in json.loads((HERE / "history.json").read_text()):
        owner, name = entry["repo"].split("/")
        folder = pattern.format(owner=owner, name=name)
        root = cache_dir() / f"{name}-{entry['commit'][:12]}"
        if not root.exists():
            archive = git(folder, "archive", entry["commit"])
            root.mkdir(parents=True)
            subprocess.run(["tar", "x", "-C", root], input=archive, check=True)
        cases = [
            case for case in fixes(folder, entry["commit"], entry["suffix"]) if (root / case.file).exists()
        ]
        yield Corpus(entry["repo"], "commits", root, entry["suffix"], cases[:COMMITS_PER_PROJECT])


def fixes(folder: str, since: str, suffix: str) -> Iterator[Case]:
    options = ["--no-merges", "--reverse", "--no-renames", "--name-only", "--format=%x00%B%x01"]
    for commit in git(folder, "log", *options, f"{since}..HEAD").decode(errors="replace").split("\0")[1:]:
        message, paths = commit.split("\1")
        message = TRAILER.sub("", message).strip()
        files = [path for path in paths.split() if path.endswith(suffix)]
        files = [path for path in files if not re.search(r"(?i)test|spec|docs?/|example|bench", path)]
        if len(files) == 1 and len(message) > MIN_MESSAGE_CHARS and FIX.search(message):
            yield Case(message, files[0])
