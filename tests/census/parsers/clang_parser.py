"""The calls and definitions in C or C++ files, from libclang.

Each file is compiled alone, with the flags in CENSUS_CFLAGS, so code that they leave out is not counted.
A name counts where it is written: in the argument of a macro, but not in its expansion.
"""

import ctypes
import os
import re
import shlex
import subprocess
import sys
from bisect import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clang import cindex  # type: ignore[import-not-found, import-untyped, unused-ignore]

Cursor = Any
Kind = cindex.CursorKind

FUNCTIONS = {
    Kind.FUNCTION_DECL,
    Kind.FUNCTION_TEMPLATE,
    Kind.CXX_METHOD,
    Kind.CONSTRUCTOR,
    Kind.DESTRUCTOR,
    Kind.CONVERSION_FUNCTION,
}
TYPES = {
    Kind.STRUCT_DECL,
    Kind.UNION_DECL,
    Kind.CLASS_DECL,
    Kind.ENUM_DECL,
    Kind.CLASS_TEMPLATE,
    Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
}
OTHER_DEFINITIONS = {
    Kind.ENUM_CONSTANT_DECL,
    Kind.FIELD_DECL,
    Kind.TYPEDEF_DECL,
    Kind.TYPE_ALIAS_DECL,
    Kind.CONCEPT_DECL,
    Kind.MACRO_DEFINITION,
}
VALUE_REFERENCES = {Kind.DECL_REF_EXPR, Kind.MEMBER_REF_EXPR, Kind.OVERLOADED_DECL_REF}
TYPE_REFERENCES = {Kind.TYPE_REF, Kind.TEMPLATE_REF}
CONSTRUCTIONS = {Kind.CALL_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR, Kind.CXX_NEW_EXPR}
# Written like calls: operators, casts, and the macros of the standard library that are syntax to others.
OPERATORS = re.compile(
    rb"offsetof|alignof|alignas|static_assert|decltype"
    rb"|(static|dynamic|const|reinterpret)_cast|size_t|u?int\d+_t"
)
# clang places a type without a name at its keyword.
KEYWORDS = {"class", "enum", "struct", "union"}

NAME = re.compile(rb"operator\b\s*(\(\s*\)|[^(]+)|~?\w+")
TEMPLATE_ARGUMENTS = rb"<(?:[^;(){}<>]|<(?:[^;(){}<>]|<(?:[^;(){}<>]|<[^;(){}<>]*>)*>)*>)*>"
# The brackets of `Result (Class::*)()` hold no arguments.
CALL = re.compile(rb"(\w+)\s*(?:" + TEMPLATE_ARGUMENTS + rb"\s*)?\((?!\w+::\*)")


class Census:
    def __init__(self, file: str) -> None:
        self.file = file
        self.text = Path(file).read_bytes()
        # By offset, since a macro may expand one argument many times.
        self.rows: dict[tuple[int, str], str] = {}
        self.bodies: list[range] = []

    def offset(self, location: Any) -> int | None:
        """Where a token is written in this file. The bindings only offer where its macro is expanded."""
        file = cindex.c_object_p()
        offset = ctypes.c_uint()
        cindex.conf.lib.clang_getFileLocation(location, ctypes.byref(file), None, None, ctypes.byref(offset))
        return offset.value if file and cindex.File(file).name == self.file else None

    def add_call(self, cursor: Cursor) -> None:
        at = self.offset(cursor.location)
        if at is None:
            return
        call = CALL.match(self.text, at)
        if not call or OPERATORS.fullmatch(call[1]):
            return
        name = call[1].decode()
        # A name that depends on a template's parameters has no spelling.
        if not cursor.spelling or name in re.findall(r"\w+", cursor.spelling):
            self.rows[at, "call"] = name

    def add_definition(self, cursor: Cursor) -> None:
        at = self.offset(cursor.location)
        if at is None or not (written := NAME.match(self.text, at)):
            return
        name = " ".join(written[0].decode().split())
        if name not in KEYWORDS and re.findall(r"\w+", name)[:1] == re.findall(r"\w+", cursor.spelling)[:1]:
            self.rows[at, "def"] = name

    def visit(self, cursor: Cursor, children: list[Cursor]) -> None:
        kind = cursor.kind
        if is_definition(cursor):
            self.add_definition(cursor)
        elif kind in VALUE_REFERENCES:
            self.add_call(cursor)
        elif kind in CONSTRUCTIONS:
            for child in children:
                if child.kind in TYPE_REFERENCES:
                    self.add_call(child)
        elif kind == Kind.COMPOUND_STMT:
            self.bodies.append(range(cursor.extent.start.offset + 1, cursor.extent.end.offset - 1))

    def read(self, unit: Any) -> None:
        own = [cursor for cursor in unit.cursor.get_children() if self.offset(cursor.location) is not None]
        pending = list(own)
        while pending:
            cursor = pending.pop()
            children = list(cursor.get_children())
            self.visit(cursor, children)
            pending += children
        for cursor in own:
            if cursor.kind == Kind.MACRO_INSTANTIATION and self.is_called(cursor):
                self.add_call(cursor)

    def is_called(self, macro: Cursor) -> bool:
        """Outside a function, a macro with arguments is an attribute or a declaration."""
        start = macro.extent.start.offset
        has_arguments = macro.extent.end.offset > start + len(macro.spelling)
        line = self.text[self.text.rfind(b"\n", 0, start) + 1 : start]
        is_in_condition = re.match(rb"\s*#\s*(el)?if\b", line)
        return has_arguments and not is_in_condition and any(start in body for body in self.bodies)

    def lines(self) -> Iterator[str]:
        breaks = [found.end() for found in re.finditer(b"\n", self.text)]
        for (at, kind), name in sorted(self.rows.items()):
            yield f"{self.file}\t{1 + bisect(breaks, at)}\t{kind}\t{name}"


def is_definition(cursor: Cursor) -> bool:
    if cursor.kind == Kind.VAR_DECL:
        is_local = cursor.semantic_parent.kind in FUNCTIONS or cursor.linkage == cindex.LinkageKind.NO_LINKAGE
        # A static member counts where its class declares it.
        is_repeated = cursor.semantic_parent.kind in TYPES and cursor.lexical_parent.kind not in TYPES
        return not is_local and not is_repeated and cursor.storage_class != cindex.StorageClass.EXTERN
    if cursor.kind == Kind.TYPEDEF_DECL:
        # `typedef struct A { ... } A` is one definition.
        return not any(
            child.kind in TYPES and child.spelling == cursor.spelling for child in cursor.get_children()
        )
    if cursor.kind in FUNCTIONS or cursor.kind in TYPES:
        return bool(cursor.is_definition())
    return cursor.kind in OTHER_DEFINITIONS


def main() -> None:
    os.chdir(sys.argv[1])
    # The library does not know where the compiler keeps headers such as `stddef.h`.
    resources = subprocess.check_output(["clang", "-print-resource-dir"], text=True).strip()
    flags = ["-resource-dir", resources, "-I.", "-Iinclude", "-Isrc", "-w"]
    flags += shlex.split(os.environ.get("CENSUS_CFLAGS", ""))
    index = cindex.Index.create()
    for file in sys.stdin.read().splitlines():
        language = ["-xc", "-std=gnu23"] if file.endswith(".c") else ["-xc++", "-std=gnu++23"]
        options = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        unit = index.parse(file, language + flags, options=options)
        errors = [problem for problem in unit.diagnostics if problem.severity >= problem.Error]
        if errors:
            print(file, 0, "error", errors[0].spelling, sep="\t")
            continue
        census = Census(file)
        census.read(unit)
        for line in census.lines():
            print(line)


if __name__ == "__main__":
    main()
