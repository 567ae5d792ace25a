"""Compares the architecture rules with import-linter's contracts. Neither tool runs the project.

    CODALOG=PATH python import_linter.py PROJECT PACKAGE_FOLDER

It takes the project's own contracts, and stricter ones that it makes from the package's layout.
"""

import contextlib
import copy
import importlib
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grimp
from rules import Check, Finding, Pair, findings, imports, report

Contract = dict[str, Any]

CLASSES = {
    "acyclic_siblings": "AcyclicSiblingsContract",
    "forbidden": "ForbiddenContract",
    "independence": "IndependenceContract",
    "layers": "LayersContract",
    "protected": "ProtectedContract",
}


def listed(contract: Contract, key: str) -> list[str]:
    value = contract.get(key, [])
    return [value] if isinstance(value, str) else list(value)


class Package:
    def __init__(self, project: Path, folder: Path) -> None:
        self.project = project
        self.folder = folder
        self.name = folder.name
        # import-linter is imported only after this, since it may be the package that is read.
        sys.path.insert(0, str(project / folder.parent))
        self.graph = grimp.build_graph(self.name, cache_dir=None)
        self.untyped_graph = grimp.build_graph(self.name, cache_dir=None, exclude_type_checking_imports=True)
        sys.path.pop(0)
        self.lines = imports(project)

    def place(self, module: str) -> str:
        path = self.folder.parent / module.replace(".", "/")
        return str(path) if (self.project / path).is_dir() else f"{path}.py"

    def file(self, module: str) -> str:
        place = self.place(module)
        return place if place.endswith(".py") else f"{place}/__init__.py"

    def places(self, contract: Contract, key: str, container: str = "") -> list[str]:
        return [self.place(f"{container}.{module}".lstrip(".")) for module in listed(contract, key)]

    def imports(self) -> set[Pair]:
        return {
            (self.file(importer), self.file(imported))
            for importer in self.graph.modules
            for imported in self.graph.find_modules_directly_imported_by(importer) - {importer}
        }

    def own_contracts(self) -> list[Contract]:
        with contextlib.chdir(self.project), contextlib.suppress(FileNotFoundError):
            return list(importlib.import_module("importlinter.api").read_configuration()["contracts_options"])
        return []

    def stricter_contracts(self) -> Iterator[Contract]:
        children = sorted(self.graph.find_children(self.name))
        by_size = sorted(children, key=lambda child: -len(self.graph.find_descendants(child)))
        yield {"name": "children in alphabetical layers", "type": "layers", "layers": children}
        yield {"name": "the three largest in layers", "type": "layers", "layers": by_size[:3]}
        yield {"name": "independent children", "type": "independence", "modules": children}
        yield {"name": "the three largest independent", "type": "independence", "modules": by_size[:3]}
        yield {
            "name": "the same without type-only imports",
            "type": "independence",
            "modules": by_size[:3],
            "untyped": True,
        }
        yield {
            "name": "the largest uses neither of the next",
            "type": "forbidden",
            "source_modules": by_size[:1],
            "forbidden_modules": by_size[1:3],
        }
        yield {
            "name": "only one imports the second largest",
            "type": "protected",
            "protected_modules": by_size[1:2],
            "allowed_importers": by_size[:1],
        }
        yield {"name": "no cycles", "type": "acyclic_siblings", "ancestors": [self.name]}

    def translated(self, contract: Contract) -> Check:
        pairs = [written.split(" -> ") for written in listed(contract, "ignore_imports")]
        shared: dict[str, Any] = {
            "except": [f"{self.file(importer)} -> {self.file(imported)}" for importer, imported in pairs],
            "types": not contract.get("untyped"),
        }
        match contract["type"]:
            case "layers":
                [container] = listed(contract, "containers") or [""]
                cover = self.places(contract, "containers") if contract.get("exhaustive") else []
                layers = self.places(contract, "layers", container)
                return {"query": "ordered-layers", "layers": layers, "cover": cover, **shared}
            case "independence":
                return {"query": "independent-modules", "modules": self.places(contract, "modules"), **shared}
            case "forbidden":
                sources = self.places(contract, "source_modules")
                targets = self.places(contract, "forbidden_modules")
                return {"query": "forbidden-imports", "from": sources, "to": targets, **shared}
            case "protected":
                sources = [str(self.folder), *(f"!{it}" for it in self.places(contract, "allowed_importers"))]
                targets = self.places(contract, "protected_modules")
                return {
                    "query": "forbidden-imports",
                    "from": sources,
                    "to": targets,
                    "indirect": False,
                    **shared,
                }
        return {"query": "acyclic-siblings", "within": self.places(contract, "ancestors"), **shared}

    def checked(self, contract: Contract) -> Any:
        importlib.import_module("importlinter.api")
        module = importlib.import_module(f"importlinter.contracts.{contract['type']}")
        instance = getattr(module, CLASSES[contract["type"]])(
            name=contract["name"],
            session_options={"root_packages": [self.name]},
            contract_options={key: value for key, value in contract.items() if key not in ["id", "untyped"]},
        )
        graph = self.untyped_graph if contract.get("untyped") else self.graph
        return instance.check(copy.deepcopy(graph), verbose=False)


def first_imports(metadata: dict[str, Any]) -> Iterator[Pair]:
    """The import with which each of import-linter's chains starts."""
    links = [link for found in metadata.get("illegal_imports", []) for link in found.illegal_links]
    for dependency in metadata.get("invalid_dependencies", []) + metadata.get("invalid_chains", []):
        for chain in dependency.get("routes") or dependency["chains"]:
            links += [chain[0]] if isinstance(chain, list) else [chain["chain"][0], *chain["extra_firsts"]]
    return ((link["importer"], link["imported"]) for link in links)


def folder_of_cycle(finding: Finding) -> Pair:
    return (str(Path(finding.chain[0]).parent), "a cycle")


def compare(package: Package, contract: Contract) -> None:
    theirs = package.checked(contract)
    ours = findings(package.project, package.translated(contract))
    verdicts = "/".join("kept" if is_kept else "broken" for is_kept in [theirs.kept, not ours])
    title = f"{contract['type']} '{contract['name']}' {verdicts}"
    if contract["type"] == "acyclic_siblings":
        folders = {
            (package.place(module), "a cycle") for module in theirs.metadata["cycle_breakers_by_package"]
        }
        report(title, folders, set(map(folder_of_cycle, ours)))
    else:
        firsts = {(package.file(a), package.file(b)) for a, b in first_imports(theirs.metadata)}
        # codalog has one finding for a line that imports several modules of one layer.
        places = {(finding.file, finding.line) for finding in ours}
        shared = {it for it in firsts if any((it[0], line) in places for line in package.lines.get(it, []))}
        report(title, firsts, shared | {(finding.file, finding.chain[0]) for finding in ours})
        known = package.imports()
        for finding in ours:
            if (finding.file, finding.chain[0]) not in firsts:
                links = set(itertools.pairwise([finding.file, *finding.chain]))
                print(
                    f"    {'in' if links <= known else 'beyond'} the peer's graph: {finding.file}:{finding.line}"
                )


def main() -> None:
    package = Package(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
    inside = f"{package.folder}/"
    ours = {pair for pair in package.lines if all(file.startswith(inside) for file in pair)}
    report("imports", package.imports(), ours)
    for contract in [*package.own_contracts(), *package.stricter_contracts()]:
        compare(package, contract)


if __name__ == "__main__":
    main()
