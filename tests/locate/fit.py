#!/usr/bin/env python3
"""Fit the weights of the ranking to the signals that the program prints, and score them on projects left out."""

import argparse
import json
import pickle
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cases
import numpy as np
from cases import Case, Corpus
from numpy.typing import NDArray
from scipy.optimize import minimize
from score import HITS, Hit, Scores, search

Vector = NDArray[np.float64]

WEIGHTS = cases.HERE.parents[1] / "src/search/weights.json"
# These two are as in src/search/rank.rs.
SHORTLIST = 400
CROWDING = 0.75

COLUMNS = {"score", "file", "line", "qualified", "kind", "doc", "why"}
# Every other signal is evidence, and may not count against a symbol.
MAY_BE_NEGATIVE = {"size", "file_size", "is_type", "is_value", "is_module"}
# A commit's message is written after the fix, so it says less of issues than they do.
IMPORTANCE = {"issues": 1.0, "commits": 0.4, "docstrings": 1.0, "titles": 0.3}
# No answer is a variable or a module, though users look for those too. So a weight has a floor.
MIN_WEIGHT = -2.5
# These help short requests, and not the reports of a project that is left out.
NOT_FOR_REPORTS = frozenset({"named", "calls", "file_size", "request"})
FUNCTION_IMPORTANCE = 0.7
REGULARISATION = 0.5
# A file scores as its best symbol does. This is the sharpness of the smooth maximum.
SHARPNESS = 3.0
DOCSTRING_CORPORA = ("rich", "sphinx-3.0.0", "pytest-5.4.1")
DOCSTRINGS_PER_CORPUS = 150


@dataclass
class Example:
    corpus: Corpus
    case: Case
    hits: list[Hit]
    """The candidates, by file."""
    signals: Vector
    names: list[str]


def example(corpus: Corpus, case: Case) -> Example:
    rows = search(corpus.root, case.text, "--signals", f"--limit={SHORTLIST}")
    rows.sort(key=lambda row: (row["file"], row["line"], row["qualified"]))
    names = [name for name in rows[0] if name not in COLUMNS] if rows else []
    signals = np.array([[row[name] for name in names] for row in rows])
    return Example(corpus, case, [(row["file"], row["qualified"]) for row in rows], signals, names)


def docstring_examples() -> Iterator[Example]:
    """Short descriptions of definitions, as in tests/accuracy/search.py, but not of Django."""
    from search import copy_code, words

    entries = json.loads((cases.HERE.parent / "accuracy/corpora.json").read_text())
    entries += json.loads((cases.HERE / "corpora.json").read_text())["corpora"]
    for entry in (entry for entry in entries if entry["name"] in DOCSTRING_CORPORA):
        with TemporaryDirectory() as copy:
            found = [
                it for it in copy_code(entry, Path(copy)) if not it.is_test and len(words(it.summary)) > 2
            ]
            corpus = Corpus(entry["package"], "docstrings", Path(copy), ".py", [])
            for it in random.Random(0).sample(found, min(len(found), DOCSTRINGS_PER_CORPUS)):
                yield example(corpus, Case(it.summary, it.target[0], (it.qualified,)))


def examples(corpora: list[Corpus]) -> dict[str, list[Example]]:
    reports = [example(corpus, case) for corpus in corpora for case in corpus.cases]
    titles = [
        example(replace(corpus, source="titles"), replace(case, text=case.text.splitlines()[0]))
        for corpus in corpora
        if corpus.source == "issues"
        for case in corpus.cases
    ]
    return {"report": reports, "brief": [it for it in (*titles, *docstring_examples()) if it.hits]}


def cross_entropy(
    scores: Vector, groups: NDArray[np.int64], right: Vector, weights: Vector
) -> tuple[float, Vector]:
    """That of choosing a right one in each group that has any, and its gradient."""
    odds = np.exp(scores - scores.max())
    of_all = np.bincount(groups, odds, len(weights)) + 1e-300
    of_right = np.bincount(groups, odds * right, len(weights)).astype(float)
    weights = weights * (of_right > 0)
    of_right = of_right + 1e-300
    gradient = odds * ((weights / of_all)[groups] - right * (weights / of_right)[groups])
    return float(weights @ np.log(of_all / of_right)), gradient


def fit(known: list[Example], prior: Vector, unused: frozenset[str] = frozenset()) -> Vector:
    """The weights that best choose the right file and the right function, drawn toward `prior`."""
    rows = [
        (number, it, at)
        for number, it in enumerate(known)
        for at, hit in enumerate(it.hits)
        if it.corpus.is_source(hit[0])
    ]
    signals = np.array([it.signals[at] for _, it, at in rows])
    requests = np.array([number for number, _, _ in rows])
    paths = np.array([it.hits[at][0] for _, it, at in rows])
    in_file = np.array([it.hits[at][0] == it.case.file for _, it, at in rows], dtype=float)
    is_edited = in_file * np.array([it.hits[at][1] in it.case.symbols for _, it, at in rows])
    starts_file = np.r_[True, (paths[1:] != paths[:-1]) | (requests[1:] != requests[:-1])]
    starts = np.flatnonzero(starts_file)
    files = np.cumsum(starts_file) - 1
    importance = np.array([IMPORTANCE[it.corpus.source] for it in known])

    def loss(weights: Vector) -> tuple[float, Vector]:
        scores = signals @ weights
        sharpened = np.exp(SHARPNESS * (scores - scores.max()))
        sums = np.add.reduceat(sharpened, starts) + 1e-300
        by_file, of_files = cross_entropy(
            np.log(sums) / SHARPNESS, requests[starts], in_file[starts], importance
        )
        by_function, of_symbols = cross_entropy(scores, requests, is_edited, FUNCTION_IMPORTANCE * importance)
        gradient = ((of_files / sums)[files] * sharpened + of_symbols) @ signals
        away = weights - prior
        return by_file + by_function + REGULARISATION * float(
            away @ away
        ), gradient + 2 * REGULARISATION * away

    floors = {name: MIN_WEIGHT if name in MAY_BE_NEGATIVE else 0 for name in known[0].names}
    bounds = [(0, 0) if name in unused else (floor, None) for name, floor in floors.items()]
    return np.round(np.array(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x), 2)


def fit_both(known: dict[str, list[Example]], without: str = "") -> dict[str, Vector]:
    """Few short requests quote a message or a path, so those weights stay near the reports'."""
    kept = {kind: [it for it in own if it.corpus.project != without] for kind, own in known.items()}
    report = fit(kept["report"], np.zeros(len(kept["report"][0].names)), NOT_FOR_REPORTS)
    return {"brief": fit(kept["brief"], report), "report": report}


def ranked(it: Example, weights: Vector, crowding: float) -> list[Hit]:
    scores = it.signals @ weights
    before: Counter[str] = Counter()
    for at in np.argsort(-scores, kind="stable"):
        scores[at] -= crowding * np.log1p(before[it.hits[at][0]])
        before[it.hits[at][0]] += 1
    return [it.hits[at] for at in np.argsort(-scores, kind="stable")[:HITS]]


def score_left_out(known: dict[str, list[Example]]) -> None:
    scores = {kind: Scores() for kind in known}
    for project in sorted({it.corpus.project for own in known.values() for it in own}):
        for kind, weights in fit_both(known, without=project).items():
            for it in (it for it in known[kind] if it.corpus.project == project):
                scores[kind].add(it.corpus, it.case, ranked(it, weights, CROWDING if kind == "report" else 0))
    for kind, own in scores.items():
        own.show(f"{kind}, each project left out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_arguments(parser)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the signals here between runs")
    parser.add_argument("--write", action="store_true", help=f"replace {WEIGHTS.name}")
    args = parser.parse_args()
    if args.keep and args.keep.exists():
        known = pickle.loads(args.keep.read_bytes())
    else:
        known = examples(cases.load(args))
        if args.keep:
            args.keep.write_bytes(pickle.dumps(known))
    names = known["report"][0].names
    weights = {kind: dict(zip(names, own.tolist(), strict=True)) for kind, own in fit_both(known).items()}
    text = json.dumps(weights, indent=2) + "\n"
    if args.write:
        WEIGHTS.write_text(text)
    print("the weights are the committed ones" if WEIGHTS.read_text() == text else text, flush=True)
    score_left_out(known)


if __name__ == "__main__":
    main()
