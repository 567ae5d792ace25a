#!/usr/bin/env python3
"""Score search on short requests, beside BM25.

docstrings: find a definition from the first line of its docstring, in a copy that has no docstrings.
requests: find a file of the unmodified Django from a bug report in English or Japanese,
with and without the model.
"""

import argparse
import ast
import heapq
import json
import math
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory

from client import Client, ToolError, serve
from edges import Target
from fetch import Entry, fetch, source_files

Node = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Ranking = list[Target]

TOP = 10
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
K1, B = 1.2, 0.75
LANGUAGES = ("en", "ja")


@dataclass
class Definition:
    target: Target
    qualified: str
    summary: str
    words: Counter[str]
    is_test: bool


class Bm25:
    def __init__(self, documents: list[Definition]) -> None:
        usual = mean(document.words.total() for document in documents)
        self._count = len(documents)
        self._postings: dict[str, list[tuple[Target, float]]] = defaultdict(list)
        for document in documents:
            damping = K1 * (1 - B + B * document.words.total() / usual)
            for word, count in document.words.items():
                self._postings[word].append((document.target, count * (K1 + 1) / (count + damping)))

    def search(self, query: str) -> Ranking:
        scores: dict[Target, float] = defaultdict(float)
        for word in dict.fromkeys(words(query)):
            postings = self._postings.get(word, [])
            rarity = math.log(1 + (self._count - len(postings) + 0.5) / (len(postings) + 0.5))
            for target, weight in postings:
                scores[target] += rarity * weight
        return heapq.nlargest(TOP, scores, key=scores.__getitem__)


def words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def without_docstrings(source: bytes, tree: ast.Module) -> bytes:
    """Each statement that is only a string becomes `()`, over as many lines."""
    lines = source.splitlines(keepends=True)
    statements = (node for node in ast.walk(tree) if isinstance(node, ast.Expr))
    strings = [s for s in statements if isinstance(s.value, ast.Constant) and isinstance(s.value.value, str)]
    for node in sorted(strings, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        text = lines[first][: node.col_offset] + b"(" + b"\n" * (last - first) + b")"
        lines[first : last + 1] = (text + lines[last][node.end_col_offset :]).splitlines(keepends=True)
    return b"".join(lines)


def nested(parent: ast.AST, owner: str = "") -> Iterator[tuple[Node, str]]:
    """Each definition with its qualified name, the outer ones first."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, Node):
            yield node, f"{owner}{node.name}"
            yield from nested(node, f"{owner}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from nested(node, owner)


def definitions(file: str, tree: ast.Module, stripped: bytes) -> Iterator[Definition]:
    """A line's words belong to the innermost definition around it."""
    found, lines = list(nested(tree)), stripped.splitlines()
    owners: dict[int, Node] = {}
    for node, _ in found:
        start = min(part.lineno for part in (node, *node.decorator_list))
        owners.update(dict.fromkeys(range(start - 1, node.end_lineno or start), node))
    bodies: dict[Node, list[str]] = defaultdict(list)
    for number, node in owners.items():
        bodies[node] += words(lines[number].decode(errors="replace"))
    is_test = "tests" in Path(file).parts
    for node, qualified in found:
        summary = (ast.get_docstring(node) or "").partition("\n")[0].strip()
        counts = Counter(words(f"{qualified} {file}") + bodies[node])
        yield Definition((file, node.lineno), qualified, summary, counts, is_test)


def copy_code(entry: Entry, into: Path) -> list[Definition]:
    """Copy only the Python files, without their docstrings, and return what they define."""
    root = fetch(entry)
    found: list[Definition] = []
    for file in source_files(entry, root):
        source = (root / file).read_bytes()
        try:
            tree = ast.parse(source)
        except SyntaxError:  # Django's tests have such a file on purpose
            continue
        stripped = without_docstrings(source, tree)
        (into / file).parent.mkdir(parents=True, exist_ok=True)
        (into / file).write_bytes(stripped)
        found += definitions(file, tree, stripped)
    return found


def search(client: Client, query: str, has_model: bool) -> Ranking:
    """A query that the tool refuses finds nothing."""
    try:
        answer = json.loads(client.call("devrag_search", query=query, top_k=TOP))
    except ToolError as error:
        print(error, file=sys.stderr)
        return []
    if has_model and "lexical" in answer.get("note", ""):
        sys.exit("run `codalog model fetch` first")
    return [(hit["file"], hit["line"]) for hit in answer["results"]]


def ask_codalog(root: Path, queries: list[str], has_model: bool) -> tuple[list[Ranking], str]:
    """One server's rankings, and what they cost. The first search's time includes the server's start."""
    rankings, seconds = [], []
    with TemporaryDirectory() as empty:
        settings = {} if has_model else {"CODALOG_MODEL_DIR": empty}
        start = time.perf_counter()
        with serve(root, HF_HUB_OFFLINE="1", **settings) as client:
            for query in queries:
                rankings.append(search(client, query, has_model))
                seconds.append(time.perf_counter() - start)
                start = time.perf_counter()
            peak = client.peak_bytes()
    first, *later = seconds
    cost = f"{first:9.1f}{median(later) * 1000:11.0f}{quantiles(later, n=10)[-1] * 1000:8.0f}"
    return rankings, cost + (f"{peak / 1e6:9.0f}" if peak else "")


def heading(scores: str) -> None:
    print(f"{'':24}{scores}{'first s':>9}{'median ms':>11}{'p90 ms':>8}{'peak MB':>9}")


def score_docstrings(entry: Entry, count: int, show: int) -> None:
    with TemporaryDirectory() as copy:
        documents = copy_code(entry, Path(copy))
        code = [document for document in documents if not document.is_test]
        right: dict[str, set[Target]] = defaultdict(set)
        for document in code:
            if len(words(document.summary)) > 1:
                right[document.summary].add(document.target)
        queries = random.Random(0).sample(sorted(right), len(right))[:count]
        runs = {
            "codalog": ask_codalog(Path(copy), queries, has_model=False),
            "BM25": (list(map(Bm25(documents).search, queries)), ""),
            "BM25, tests left out": (list(map(Bm25(code).search, queries)), ""),
        }
    print(f"{entry['name']}: {len(queries)} docstring lines, {len(documents)} definitions")
    heading(f"{f'recall@{TOP}':>10}{'MRR':>7}")
    for name, (rankings, cost) in runs.items():
        shares = [
            next((1 / rank for rank, target in enumerate(ranking, 1) if target in right[query]), 0.0)
            for query, ranking in zip(queries, rankings, strict=True)
        ]
        print(f"{name:24}{mean(share > 0 for share in shares):10.3f}{mean(shares):7.3f}{cost}")
    answers = zip(queries, runs["codalog"][0], strict=True)
    for query, ranking in [pair for pair in answers if right[pair[0]].isdisjoint(pair[1])][:show]:
        print(f"  missed {query!r}: expected {min(right[query])}, got {ranking[:2]}")


def score_requests(entry: Entry, show: int) -> None:
    root = fetch(entry)
    requests = json.loads(Path(__file__).with_name("requests.json").read_text(encoding="utf-8"))
    queries = [request[language] for language in LANGUAGES for request in requests]
    right = {request[language]: request["files"] for language in LANGUAGES for request in requests}
    print(f"{entry['name']}: of {len(requests)} requests, those with a right file")
    columns = [(language, top) for language in LANGUAGES for top in (5, TOP)]
    heading("".join(f"{f'{language} top {top}':>11}" for language, top in columns))
    for name, has_model in ("codalog", True), ("codalog, no model", False):
        rankings, cost = ask_codalog(root, queries, has_model)
        found = dict(zip(queries, rankings, strict=True))
        ranks = {
            query: next((rank for rank, (file, _) in enumerate(ranking, 1) if file in right[query]), math.inf)
            for query, ranking in found.items()
        }
        counts = (sum(ranks[request[language]] <= top for request in requests) for language, top in columns)
        print(f"{name:24}{''.join(f'{count:11}' for count in counts)}{cost}")
        for query in [query for query in queries if has_model and ranks[query] > TOP][:show]:
            print(f"  missed {query!r}: expected {right[query]}, got {found[query][:2]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="django", metavar="CORPUS", help="default: django")
    parser.add_argument("--manifest", type=Path, default=Path(__file__).with_name("corpora.json"))
    parser.add_argument("--only", choices=["docstrings", "requests"], help="default: both")
    parser.add_argument("--sample", type=int, default=500, metavar="N", help="docstring lines to ask")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="list N misses")
    args = parser.parse_args()

    known = {e["name"]: e for e in json.loads(args.manifest.read_text()) if e["language"] == "python"}
    if args.name not in known:
        parser.error(f"no Python corpus {args.name}; known: {', '.join(known)}")
    if args.only == "requests" and args.name != "django":
        parser.error("the requests are about django")
    if args.sample < 3:
        parser.error("--sample is 3 at least")
    if args.only != "requests":
        score_docstrings(known[args.name], args.sample, args.show)
    if args.only != "docstrings" and args.name == "django":
        score_requests(known[args.name], args.show)


if __name__ == "__main__":
    main()
