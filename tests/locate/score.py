#!/usr/bin/env python3
"""Given the text of an issue, does a ranking put the code that its fix edits near the top?"""

import argparse
import json
import math
import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from statistics import mean
from typing import Any

import cases
from cases import Case, Corpus

Hit = tuple[str, str]  # a file, and a symbol if the ranking knows one
Ranking = Callable[[str], list[Hit]]
HITS = 50


def search(root: os.PathLike[str], text: str, *options: str) -> list[dict[str, Any]]:
    command = [os.environ.get("CODALOG", "codalog"), "-C", os.fspath(root), "search", "-", "--format=json"]
    done = subprocess.run([*command, *options], input=text, capture_output=True, text=True, check=True)
    return list(json.loads(done.stdout))


def codalog(corpus: Corpus) -> Ranking:
    return lambda text: [
        (hit["file"], hit["qualified"]) for hit in search(corpus.root, text, f"--limit={HITS}")
    ]


def sources(corpus: Corpus) -> dict[str, str]:
    paths = (path.relative_to(corpus.root).as_posix() for path in corpus.root.rglob("*") if path.is_file())
    return {
        path: (corpus.root / path).read_text(errors="replace")
        for path in sorted(paths)
        if corpus.is_source(path)
    }


def words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", text)]


def bm25(corpus: Corpus) -> Ranking:
    """Whole files, with their paths."""
    bags = {path: Counter(words(f"{path} {text}")) for path, text in sources(corpus).items()}
    holders = Counter(word for bag in bags.values() for word in bag)
    usual = mean(bag.total() for bag in bags.values())
    dampings = {path: 1.2 * (0.25 + 0.75 * bag.total() / usual) for path, bag in bags.items()}

    def rank(text: str) -> list[Hit]:
        counts = Counter(word for word in words(text) if word in holders)
        asked = {word: count * math.log(len(bags) / holders[word]) for word, count in counts.items()}

        def score(path: str) -> float:
            bag = bags[path]
            return sum(weight * bag[word] / (bag[word] + dampings[path]) for word, weight in asked.items())

        return [(path, "") for path in sorted(bags, key=score, reverse=True)]

    return rank


def semble(corpus: Corpus) -> Ranking:
    """Its chunks, BM25 and reranking, with no weight on its model."""
    from semble import ranking, search
    from semble.chunking import chunk_source
    from semble.index.bm25 import BM25
    from semble.index.files import detect_language
    from semble.index.sparse import enrich_for_bm25
    from semble.tokens import tokenize

    chunks = []
    for path, text in sources(corpus).items():
        chunks += chunk_source(text, path, detect_language(corpus.root / path))
    index = BM25.empty()
    for number, chunk in enumerate(chunks):
        index.add_document(str(number), tokenize(enrich_for_bm25(chunk)))
    index.set_doc_order([str(number) for number in range(len(chunks))])

    def rank(text: str) -> list[Hit]:
        found = search._search_bm25(text, index, chunks, 5 * HITS, None)
        scores = search._rrf_scores({result.chunk: result.score for result in found})
        ranking.boost_multi_chunk_files(scores)
        scores = ranking.apply_query_boost(scores, text, chunks)
        return [(chunk.file_path, "") for chunk, _ in ranking.rerank_topk(scores, HITS, penalise_paths=True)]

    return rank


RANKINGS = {"codalog": codalog, "bm25": bm25, "semble": semble}


def place(answers: Iterable[bool]) -> float:
    return next((number for number, is_right in enumerate(answers, 1) if is_right), math.inf)


class Scores:
    """The places of the right answers, by project and by source."""

    def __init__(self) -> None:
        self._files: dict[str, list[float]] = defaultdict(list)
        self._functions: dict[str, list[float]] = defaultdict(list)

    def add(self, corpus: Corpus, case: Case, hits: list[Hit]) -> None:
        hits = [hit for hit in hits if corpus.is_source(hit[0])]
        for group in f"{corpus.source}: {corpus.project}", f"{corpus.source}: all":
            self._files[group].append(place(file == case.file for file in dict.fromkeys(f for f, _ in hits)))
            if case.symbols:
                self._functions[group].append(place(f == case.file and s in case.symbols for f, s in hits))

    def show(self, title: str, has_functions: bool = True) -> None:
        print(f"{title:36} files  first   in 5" + "   functions  first   in 5" * has_functions)
        for group, files in sorted(self._files.items()):
            functions = self._functions[group] if has_functions else []
            print(f"{group:36}{shares(files)}      {shares(functions)}".rstrip(), flush=True)


def shares(places: list[float]) -> str:
    if not places:
        return ""
    return f"{len(places):6}" + "".join(f"{mean(at <= top for at in places):7.3f}" for top in (1, 5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_arguments(parser)
    parser.add_argument("--ranking", choices=RANKINGS, default="codalog")
    args = parser.parse_args()
    scores = Scores()
    for corpus in cases.load(args):
        rank = RANKINGS[args.ranking](corpus)
        for case in corpus.cases:
            scores.add(corpus, case, rank(case.text))
    scores.show(args.ranking, has_functions=args.ranking == "codalog")


if __name__ == "__main__":
    main()
