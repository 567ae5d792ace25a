"""Compares the architecture rules with dependency-cruiser's. Neither tool runs the project.

    CODALOG=PATH DEPCRUISE=PATH python dependency_cruiser.py PROJECT SOURCE_FOLDER

The rules are made from the layout of the folder, and given to both tools.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from rules import Check, Pair, findings, imports, report

Rule = dict[str, Any]

EXTENSIONS = [".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".d.mts", ".json"]


def cruise(project: Path, source: str, rules: dict[str, Rule], has_types: bool) -> Any:
    options = {
        "tsPreCompilationDeps": has_types,
        "includeOnly": f"^{source}/",
        "enhancedResolveOptions": {
            "exportsFields": ["exports"],
            "conditionNames": ["import", "require", "node", "default"],
            "extensions": EXTENSIONS,
        },
    }
    if (project / "tsconfig.json").exists():
        options["tsConfig"] = {"fileName": str(project / "tsconfig.json")}
    forbidden = [{"name": name, **rule} for name, rule in rules.items()]
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "rules.json")
        config.write_text(json.dumps({"forbidden": forbidden, "options": options}), encoding="utf-8")
        command = [os.environ["DEPCRUISE"], "--config", str(config), "--output-type", "json", source]
        return json.loads(subprocess.run(command, cwd=project, stdout=subprocess.PIPE, check=True).stdout)


def dependencies(result: Any, only_circular: bool = False) -> set[Pair]:
    return {
        (module["source"], dependency["resolved"])
        for module in result["modules"]
        for dependency in module["dependencies"]
        if dependency["resolved"] != module["source"] and (dependency.get("circular") or not only_circular)
    }


def violations(result: Any, name: str) -> set[Pair]:
    found = result["summary"]["violations"]
    return {(violation["from"], violation["to"]) for violation in found if violation["rule"]["name"] == name}


def direct_rules(source: str, largest: list[str]) -> dict[str, tuple[Rule, Check]]:
    """Each in the words of both tools."""
    first, second, third = (f"^{re.escape(folder)}/" for folder in largest)
    own = {"path": f"^{source}/([^/]+)/"}
    other = {"path": f"^{source}/[^/]+/", "pathNot": [f"^{source}/$1/"]}
    internal = {**other, "pathNot": [f"^{source}/$1/", f"^{source}/[^/]+/index[.](d[.])?[cm]?[jt]sx?$"]}
    return {
        "forbidden": (
            {"from": {"path": first}, "to": {"path": [second, third]}},
            {"query": "forbidden-imports", "from": largest[0], "to": largest[1:], "indirect": False},
        ),
        "layers": (
            {"from": {"path": [first, second]}, "to": {"path": third}},
            {
                "query": "ordered-layers",
                "layers": [largest[2], f"{{{largest[0]},{largest[1]}}}"],
                "indirect": False,
            },
        ),
        "independent": (
            {"from": own, "to": other},
            {"query": "independent-modules", "modules": f"{source}/*/", "indirect": False},
        ),
        "interface": (
            {"from": {"path": f"^{source}/([^/]+)"}, "to": internal},
            {"query": "public-interface", "modules": f"{source}/*/"},
        ),
    }


def compare(project: Path, source: str, largest: list[str], has_types: bool) -> None:
    def reported(check: Check, step: int) -> set[Pair]:
        found = findings(project, {**check, "types": has_types})
        return {(it.file, it.chain[step]) for it in found if it.file.startswith(f"{source}/")}

    direct = direct_rules(source, largest)
    rules = {name: rule for name, (rule, _) in direct.items()}
    rules["circular"] = {"from": {}, "to": {"circular": True}}
    result = cruise(project, source, rules, has_types)
    if has_types:
        inside = {pair for pair in imports(project) if all(file.startswith(f"{source}/") for file in pair)}
        report("imports", dependencies(result), inside)
    suffix = "" if has_types else ", without type-only imports"
    for name, (_, check) in direct.items():
        report(name + suffix, violations(result, name), reported(check, 0))
    cycles: Check = {"query": "acyclic-siblings", "within": source, "flat": True}
    report("circular" + suffix, dependencies(result, only_circular=True), reported(cycles, 1))


def main() -> None:
    project = Path(sys.argv[1]).resolve()
    source = sys.argv[2]
    files = [file.relative_to(project / source) for file in (project / source).rglob("*.*[jt]s*")]
    sizes = Counter(f"{source}/{file.parts[0]}" for file in sorted(files) if len(file.parts) > 1)
    largest = [folder for folder, _ in sizes.most_common(3)]
    for has_types in [True, False]:
        compare(project, source, largest, has_types)


if __name__ == "__main__":
    main()
