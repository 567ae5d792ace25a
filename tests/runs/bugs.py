"""Small seeded bugs for a corpus. They are chosen without asking codalog or the truth files."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from corpus import Entry, matching
from syntax import Source, Span


class Kind(StrEnum):
    BODY = "body"
    CONSTANT = "constant"
    DATA = "data"


@dataclass(frozen=True)
class Bug:
    kind: Kind
    change: str
    file: str
    line: int
    offset: int  # in bytes
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line} {self.change}: {self.old[:50]!r} -> {self.new[:50]!r}"


class Edit(NamedTuple):
    change: str
    span: Span
    new: bytes


BUGS_PER_SITE = 2  # at most; a site is a function, a constant or a data file

COMPARISONS = {
    b"==": b"!=",
    b"!=": b"==",
    b"===": b"!==",
    b"!==": b"===",
    b"<": b">=",
    b">": b"<=",
    b"<=": b">",
    b">=": b"<",
    b"is not": b"is",
    b"is": b"is not",
    b"not in": b"in",
}
OPERATORS = {
    b"+": b"-",
    b"-": b"+",
    b"*": b"+",
    b"+=": b"-=",
    b"-=": b"+=",
    b"&&": b"||",
    b"||": b"&&",
    b"and": b"or",
    b"or": b"and",
}
BOOLEANS = {b"True": b"False", b"False": b"True", b"true": b"false", b"false": b"true"}
NULLS = {"python": b"None", "go": b"nil", "javascript": b"undefined"}
NEGATIONS = {"python": b"not (%b)", "go": b"!(%b)", "javascript": b"(!%b)"}

CONDITION = re.compile(rb"(?m)\b(?:el)?if ([^;\n]+)(?::| \{) *$")
RETURNED = re.compile(rb"(?m)\breturn ([^;\n]*[^;\s]);? *$")
STATEMENT = re.compile(rb"(?m)^[ \t]+([\w.\[\]~]+(?:\(.*\)| [-+]?= .*[^,\s]);?) *$")
SCALAR = re.compile(rb"(?<![\w.])(?:0|[1-9]\d*|[Tt]rue|[Ff]alse)(?![\w.])")
WORD = re.compile(rb"(?<![\\\w])[A-Za-z0-9]+")


def _is_balanced(code: bytes) -> bool:
    return len(re.findall(rb"[(\[{]", code)) == len(re.findall(rb"[)\]}]", code))


def _whole_phrases(pattern: re.Pattern[bytes], source: Source, body: Span) -> list[Span]:
    """The pattern's first group, wherever it does not run on into the next line."""
    return [Span(*found.span(1)) for found in pattern.finditer(source.code, *body) if _is_balanced(found[1])]


def _swaps(change: str, table: dict[bytes, bytes], source: Source, body: Span) -> Iterator[Edit]:
    pattern = re.compile(b"(?<= )(?:%b)(?= )" % b"|".join(map(re.escape, table)))
    for found in pattern.finditer(source.code, *body):
        yield Edit(change, Span(*found.span()), table[found[0]])


def _body_edits(source: Source, body: Span) -> Iterator[Edit]:
    yield from _swaps("flipped comparison", COMPARISONS, source, body)
    yield from _swaps("swapped operator", OPERATORS, source, body)
    for span in _whole_phrases(CONDITION, source, body):
        condition = source.text[span.start : span.end]
        yield Edit("negated condition", span, NEGATIONS[source.language] % condition)
    for span in _whole_phrases(RETURNED, source, body):
        value = source.text[span.start : span.end]
        if value != NULLS[source.language]:
            yield Edit("changed return", span, BOOLEANS.get(value, NULLS[source.language]))
    for span in _whole_phrases(STATEMENT, source, body):
        yield Edit("dropped statement", span, b"pass" if source.language == "python" else b"")


def _altered(word: bytes) -> bytes:
    if word.isdigit():
        return b"%d" % (int(word) + 1)
    return BOOLEANS.get(word, word + b"x")


def _constant_edits(source: Source, constant: Span) -> Iterator[Edit]:
    for found in SCALAR.finditer(source.code, *constant):
        yield Edit("changed value", Span(*found.span()), _altered(found[0]))
    for string in source.strings:
        if not constant.holds(string.start):
            continue
        if word := WORD.search(source.text, *string):
            yield Edit("changed string", Span(*word.span()), _altered(word[0]))
        else:
            inside = Span(string.start + 1, string.end - 1)
            yield Edit("changed string", inside, source.text[inside.start : inside.end] + b"x")


def _sites(kind: Kind, text: bytes, language: str) -> Iterator[list[Edit]]:
    """The possible edits of each site in a file."""
    if kind is Kind.DATA:
        yield [Edit("changed word", Span(*word.span()), _altered(word[0])) for word in WORD.finditer(text)]
        return
    source = Source(text, language)
    bodies = source.bodies()
    if kind is Kind.BODY:
        for body in bodies:
            yield list(_body_edits(source, body))
        return
    for constant in source.constants():
        edits = _constant_edits(source, constant)
        yield [edit for edit in edits if not any(body.holds(edit.span.start) for body in bodies)]


def _pick(edits: list[Edit], rng: random.Random) -> Edit:
    """Each sort of change is as likely as another, so that the commonest does not crowd out the rest."""
    by_change: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_change[edit.change].append(edit)
    return rng.choice(rng.choice(list(by_change.values())))


def _bug(kind: Kind, file: str, text: bytes, edit: Edit) -> Bug:
    start, end = edit.span
    line = text.count(b"\n", 0, start) + 1
    return Bug(kind, edit.change, file, line, start, text[start:end].decode(), edit.new.decode())


def candidates(entry: Entry, root: Path, kind: Kind, seed: int) -> Iterator[Bug]:
    """Distinct bugs in a seeded order, in which no site has its second before each has had its first."""
    rng = random.Random(f"{entry['name']} {kind} {seed}")
    test_files = matching(root, entry["test_files"])
    files = [file for file in matching(root, entry["bug_files"].get(kind, [])) if file not in test_files]
    texts = {file: (root / file).read_bytes() for file in files}
    sites = [
        (file, edits) for file in files for edits in _sites(kind, texts[file], entry["language"]) if edits
    ]
    rng.shuffle(sites)
    seen: set[Bug] = set()
    for file, edits in sites * BUGS_PER_SITE:
        bug = _bug(kind, file, texts[file], _pick(edits, rng))
        if bug not in seen:
            seen.add(bug)
            yield bug


def _overwrite(path: Path, text: bytes) -> None:
    path.write_bytes(text)
    # Python would trust its bytecode after an edit that keeps the size and falls in the same second.
    for bytecode in path.parent.glob(f"__pycache__/{path.stem}.*"):
        bytecode.unlink()


@contextmanager
def planted(bug: Bug, tree: Path) -> Iterator[None]:
    path = tree / bug.file
    clean = path.read_bytes()
    old = bug.old.encode()
    if not clean.startswith(old, bug.offset):
        raise ValueError(f"{bug} does not fit {path}; record the bugs again")
    try:
        _overwrite(path, clean[: bug.offset] + bug.new.encode() + clean[bug.offset + len(old) :])
        yield
    finally:
        _overwrite(path, clean)
