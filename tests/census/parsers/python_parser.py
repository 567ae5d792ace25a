"""The calls and definitions that Python's `ast` finds."""

import ast
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef
Row = tuple[int, str, str]  # line, kind, name


def callee_rows(callee: ast.expr) -> Iterator[Row]:
    if isinstance(callee, ast.Name) and callee.id != "super":
        yield callee.lineno, "call", callee.id
    elif isinstance(callee, ast.Attribute):
        yield callee.end_lineno or callee.lineno, "call", callee.attr


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a scope, without what the scopes inside it bind."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, Function | ast.ClassDef | ast.Lambda | ast.comprehension | ast.AugAssign):
            pending.extend(ast.iter_child_nodes(node))


def type_variables(scope: ast.AST) -> Iterator[ast.expr]:
    """The targets of `T = TypeVar("T")`, which is how older code declares a type parameter."""
    for node in own_nodes(scope):
        if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)):
            continue
        if ast.unparse(node.value.func).split(".")[-1] == "TypeVar":
            yield from node.targets


def variables(scope: ast.AST) -> Iterator[tuple[int, str]]:
    parameters = set(type_variables(scope))
    for node in own_nodes(scope):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node not in parameters:
            yield node.lineno, node.id


def instance_fields(method: Function) -> Iterator[tuple[int, str]]:
    """What a method assigns to its first parameter, as in `self.size = 0`."""
    parameters = [*method.args.posonlyargs, *method.args.args]
    if not parameters or "staticmethod" in map(ast.unparse, method.decorator_list):
        return
    for node in own_nodes(method):
        if not (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)):
            continue
        if isinstance(node.value, ast.Name) and node.value.id == parameters[0].arg:
            yield node.end_lineno or node.lineno, node.attr


def variable_rows(scope: ast.Module | ast.ClassDef) -> Iterator[Row]:
    """A variable is defined where it is first assigned."""
    assigned = list(variables(scope))
    if isinstance(scope, ast.ClassDef):
        methods = [node for node in own_nodes(scope) if isinstance(node, Function)]
        # To assign to a property defines no field.
        taken = {method.name for method in methods}
        for method in methods:
            assigned.extend((line, name) for line, name in instance_fields(method) if name not in taken)
    seen = set()
    for line, name in sorted(assigned):
        if name not in seen:
            seen.add(name)
            yield line, "def", name


def is_overload(definition: Function | ast.ClassDef) -> bool:
    """Such a signature is one symbol with the body that follows it."""
    return any(ast.unparse(decorator).split(".")[-1] == "overload" for decorator in definition.decorator_list)


def rows(module: ast.Module) -> Iterator[Row]:
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            yield from callee_rows(node.func)
        if isinstance(node, Function | ast.ClassDef):
            if not is_overload(node):
                yield node.lineno, "def", node.name
            for decorator in node.decorator_list:
                yield from callee_rows(decorator)
        if isinstance(node, ast.Module | ast.ClassDef):
            yield from variable_rows(node)


def main() -> None:
    warnings.simplefilter("ignore", SyntaxWarning)
    root = Path(sys.argv[1])
    for file in sys.stdin.read().splitlines():
        try:
            module = ast.parse((root / file).read_bytes())
        except (SyntaxError, ValueError, RecursionError) as error:
            print(file, 0, "error", error, sep="\t")
            continue
        for row in rows(module):
            print(file, *row, sep="\t")


if __name__ == "__main__":
    main()
