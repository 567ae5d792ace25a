"""A pytest plugin that appends to $RECORD the functions under the working folder that each test runs.

Rows: `ran TEST file line name`, `test TEST`, and `edge HOW file line name SITE file line name`.
"""

import ast
import dis
import functools
import importlib._bootstrap as importer
import inspect
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FrameType

import pytest

Function = tuple[str, int, str]  # file, line of `def`, name

ROOT = os.getcwd() + os.sep
IMPORT = importer._find_and_load.__code__  # type: ignore[attr-defined]
GENERATOR = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR

ran: set[Function] = set()
edges: set[tuple[str, Function, int, Function]] = set()
known: dict[int, tuple[CodeType, Function | None]] = {}  # holds the code, so that its id stays its own


@functools.cache
def definitions(path: str) -> list[tuple[int, int, Function]]:
    """First line (that of a decorator, if any), last line and function, the innermost first."""
    if not (path.startswith(ROOT) and path.endswith(".py") and os.path.exists(path)):
        return []
    nodes = ast.walk(ast.parse(Path(path).read_bytes()))
    found = (n for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    spans = ((min(d.lineno for d in [n, *n.decorator_list]), n) for n in found)
    return sorted(
        ((a, n.end_lineno or a, (path[len(ROOT) :], n.lineno, n.name)) for a, n in spans), reverse=True
    )


def owner(code: CodeType) -> Function | None:
    """The `def` that this code is, or that it stands in, as a lambda or a comprehension does."""
    if id(code) not in known:
        around = (
            f for first, last, f in definitions(code.co_filename) if first <= code.co_firstlineno <= last
        )
        known[id(code)] = code, None if code.co_name == "<module>" else next(around, None)
    return known[id(code)][1]


def is_calling(frame: FrameType) -> bool:
    code, at = frame.f_code.co_code, frame.f_lasti
    while dis.opname[code[at]] == "CACHE":
        at -= 2
    return "CALL" in dis.opname[code[at]]


def pause_until_return(frame: FrameType) -> None:
    def wait(other: FrameType, event: str, _: object) -> None:
        if other is frame and event == "return":
            sys.setprofile(profile)

    sys.setprofile(wait)


def profile(frame: FrameType, event: str, _: object) -> None:
    if event != "call":
        return
    code = frame.f_code
    if code is IMPORT:  # what an import runs is not the test's doing
        pause_until_return(frame)
        return
    if not (callee := owner(code)) or callee[2] != code.co_name:
        return
    ran.add(callee)
    back = frame.f_back
    while back and not owner(back.f_code):
        back = back.f_back
    if back and (caller := owner(back.f_code)):
        if back is not frame.f_back:
            how = "indirect"
        elif code.co_flags & GENERATOR:
            how = "resume"
        else:
            how = "call" if is_calling(back) else "implicit"
        edges.add((how, caller, back.f_lineno, callee))


def write(*rows: tuple[object, ...]) -> None:
    with RECORD.open("a", encoding="utf-8") as out:
        out.writelines("\t".join(map(str, row)) + "\n" for row in rows)


RECORD = Path(os.environ["RECORD"])


@pytest.hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator, unused-ignore]
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    """Set-up and tear-down count, so a test is credited with what its fixtures run."""
    threading.setprofile(profile)
    sys.setprofile(profile)
    yield
    sys.setprofile(None)
    test = item.nodeid.partition("::")[2].partition("[")[0]
    write(("test", test), *(("ran", test, *function) for function in list(ran)))
    ran.clear()


def pytest_sessionfinish() -> None:
    write(*(("edge", how, *caller, site, *callee) for how, caller, site, callee in list(edges)))
