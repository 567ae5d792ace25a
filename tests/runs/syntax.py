"""Where the literals, function bodies and constants of a Python, Go or JavaScript file are.

Go and JavaScript are read by patterns and bracket counts, which is enough for formatted code.
"""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

QUOTED = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
TRIPLE_QUOTED = rb'""".*?"""' + rb"|'''.*?'''"
BACKQUOTED = rb"`[^`]*`"
REGEX_LITERAL = rb"(?:(?<=[=,:] )|(?<=[(!]))/(?:\\.|\[[^\]\n]*\]|[^/\\\n])+/"
C_COMMENT = rb"//[^\n]*|/\*.*?\*/"

COMMENTS = {"python": rb"#[^\n]*", "go": C_COMMENT, "javascript": C_COMMENT}
STRINGS = {
    "python": [TRIPLE_QUOTED, QUOTED],
    "go": [QUOTED, BACKQUOTED],
    "javascript": [QUOTED, BACKQUOTED, REGEX_LITERAL],
}
FUNCTION_HEADS = {
    "go": rb"\bfunc\b[^\n]*\{(?= *\n)",
    "javascript": rb"\bfunction\b[^(\n]*\([^)]*\)\s*\{|=> \{",
}
DECLARATIONS = rb"(?m)^(?:(?:var|const|let) |[\w.]+ = )"


class Span(NamedTuple):
    """A range of byte offsets."""

    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


class Source:
    """A file's text, and `code`: the same with comments blanked and strings filled with `~`."""

    def __init__(self, text: bytes, language: str) -> None:
        self.text = text
        self.language = language
        self.strings: list[Span] = []
        tokens = b"(?s)(?P<comment>%b)|%b" % (COMMENTS[language], b"|".join(STRINGS[language]))
        self.code = re.sub(tokens, self._mask, text)
        self._line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]

    def _mask(self, token: re.Match[bytes]) -> bytes:
        if token["comment"]:
            return re.sub(rb"[^\n]", b" ", token[0])
        self.strings.append(Span(*token.span()))
        return b"~" * len(token[0])

    def bodies(self) -> list[Span]:
        """The body of each function, nested ones too."""
        if self.language == "python":
            nodes = ast.walk(ast.parse(self.text))
            functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
            return [Span(self._span(node.body[0]).start, self._span(node).end) for node in functions]
        heads = re.finditer(FUNCTION_HEADS[self.language], self.code)
        return [Span(head.end(), self._next_outside_brackets(b"}", head.end())) for head in heads]

    def constants(self) -> list[Span]:
        """Each assignment or declaration at the level of a module or a class, imports and types aside."""
        if self.language == "python":
            return [self._span(value) for value in _assigned_values(ast.parse(self.text).body)]
        starts = [head.start() for head in re.finditer(DECLARATIONS, self.code)]
        spans = [Span(start, self._next_outside_brackets(b"\n", start)) for start in starts]
        return [span for span in spans if b"require(" not in self.code[span.start : span.end]]

    def _span(self, node: ast.stmt | ast.expr) -> Span:
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._line_starts[node.lineno - 1] + node.col_offset
        end = self._line_starts[node.end_lineno - 1] + node.end_col_offset
        return Span(start, end)

    def _next_outside_brackets(self, wanted: bytes, start: int) -> int:
        depth = 0
        for mark in re.compile(rb"[][(){}\n]").finditer(self.code, start):
            if depth == 0 and mark[0] == wanted:
                return mark.start()
            depth += (mark[0] in b"([{") - (mark[0] in b")]}")
        return len(self.code)


def _assigned_values(statements: list[ast.stmt]) -> Iterator[ast.expr]:
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            yield from _assigned_values(statement.body)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            value = statement.value
            if value and not _is_type(value):
                yield value


def _is_type(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return ast.unparse(value.func).endswith("TypeVar")
    return isinstance(value, ast.Subscript)
