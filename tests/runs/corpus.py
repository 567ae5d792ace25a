"""The corpora of a manifest, and copies of them in which their tests can run."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "accuracy"))

import fetch as fetching

# Named here, so that only this module has to find `accuracy/`.
Entry = fetching.Entry
fetch = fetching.fetch

RECORDERS = HERE / "recorders"
GOPATH = "usr/share/gocode"


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every corpus")
    parser.add_argument("--manifest", type=Path, default=HERE / "corpora.json")


def chosen_entries(manifest: Path, names: list[str]) -> list[Entry]:
    known = {entry["name"]: entry for entry in json.loads(manifest.read_text())}
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"unknown corpus {', '.join(unknown)}; known: {', '.join(known)}")
    return [known[name] for name in names or known]


def matching(tree: Path, patterns: list[str]) -> list[str]:
    """The files that match any of the globs: relative and sorted."""
    found = {path for pattern in patterns for path in tree.glob(pattern) if path.is_file()}
    return sorted(path.relative_to(tree).as_posix() for path in found)


def work_dir(entry: Entry) -> Path:
    """The folder that holds a corpus's copy, its test packages and what was recorded there."""
    name: str = entry["name"]
    return fetching.cache_dir() / ".runs" / name


def go_environment(work: Path) -> dict[str, str]:
    return {"GO111MODULE": "off", "CGO_ENABLED": "0", "GOPATH": str(work / GOPATH)}


def _install_test_packages(entry: Entry, work: Path, tree: Path) -> None:
    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)

    packages = entry.get("test_packages", [])
    if entry["language"] == "python":
        run(sys.executable, "-m", "venv", "--without-pip", "venv")
        pip = [sys.executable, "-m", "pip", "--python", "venv/bin/python"]
        run(*pip, "install", "--no-compile", "-e", tree, *packages)
    elif entry["language"] == "javascript":
        run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", work, *packages)
    elif packages:
        run("apt-get", "download", *packages)
        for archive in work.glob("*.deb"):
            run("dpkg-deb", "-x", archive, work)


def prepare(entry: Entry) -> Path:
    """Copy the corpus, so that its tests cannot change it, and install what they need. Returns the copy."""
    work = work_dir(entry)
    folder: str = entry["root"] if entry["language"] == "go" else "tree"
    tree = work / folder
    # Copied every time, since a run that was killed can have left a bug in it.
    shutil.copytree(fetch(entry), tree, dirs_exist_ok=True)
    if not (work / "ready").exists():
        _install_test_packages(entry, work, tree)
        (work / "ready").touch()
    return tree
