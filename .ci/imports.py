"""Checks that no import within a crate runs upward, and that no files import each other in a loop.

Cargo keeps the crates themselves in order.
A module and its own children may import each other. A name that a module only re-exports counts as its definer's.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

ROOT = Path(__file__).resolve().parent.parent
# For each crate, and each module that is divided further: its children, lowest floor first.
# A child imports only from the floors before its own.
FLOORS: dict[str, dict[Module, list[set[str]]]] = {
    "crates/core/src": {
        (): [{"corpus"}, {"formats", "eval"}, {"render"}],
        ("eval",): [
            {"scheme"},
            {"align"},
            {"judge"},
            {"query"},
            {"stats"},
            {"analysis"},
            {"disputes"},
            {"spans"},
            {"roles"},
            {"view"},
            {"report"},
            {"suite"},
        ],
    },
    "crates/models/src": {(): [{"nn"}, {"parser", "srl"}, {"joint"}, {"teaching"}]},
    "src": {(): [{"memory"}, {"store", "pipeline"}, {"app"}, {"web"}, {"cli"}]},
}
# The only modules that may name each of these libraries.
LIBRARIES = {
    "candle_core": {"nn", "parser", "srl", "joint"},
    "candle_nn": {"nn", "parser", "srl", "joint"},
    "clap": {"cli"},
    "sqlx": {"store"},
    "tokio": {"store", "app", "web", "cli"},
    "axum": {"web"},
}


def read_sources(root: Path) -> dict[Module, str]:
    """Each module's code, without comments and tests."""
    sources = {}
    for path in sorted(root.rglob("*.rs")):
        parts = path.relative_to(root).with_suffix("").parts
        if parts[-1] not in ("lib", "main", "tests"):
            code = path.read_text().split("#[cfg(test)]\nmod tests {")[0]
            sources[parts[:-1] if parts[-1] == "mod" else parts] = re.sub(r"(?m)^\s*//.*", "", code)
    return sources


def expand(tree: str) -> Iterator[Module]:
    """The paths in a use tree such as `a::{b, c::{d, e}}`."""
    prefixes: list[Module] = [()]
    path: Module = ()
    for token in re.findall(r"\w+|[{},]", re.sub(r"\bas \w+", "", tree)) + [","]:
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token not in ",}":
            path += (token,)
            continue
        elif path:
            yield prefixes[-1] + path
        if token == "}":
            prefixes.pop()
        path = ()


def absolute(module: Module, path: Module) -> Module:
    """A path from the crate's root. One into another crate comes out below `module`, where it is no edge."""
    for part in path:
        if part == "crate":
            module = ()
        elif part == "super":
            module = module[:-1]
        elif part != "self":
            module += (part,)
    return module


def definer(sources: dict[Module, str], path: Module) -> Module:
    """The module that defines what a path names."""
    length = max((length for length in range(1, len(path) + 1) if path[:length] in sources), default=0)
    module = path[:length]
    for tree in re.findall(r"pub(?:\(\w+\))? use ([^;]+);", sources.get(module, "")):
        for exported in expand(tree):
            if exported[-1:] == path[length : length + 1] and len(exported) > 1:
                return definer(sources, absolute(module, exported))
    return module


def imports(sources: dict[Module, str], module: Module) -> set[Module]:
    """The modules that one depends on, its own ancestors and descendants aside."""
    code = sources[module]
    trees = re.findall(r"(?m)^\s*(?:pub\S* )?use ([^;]+);", code)
    trees += re.findall(r"\b(?:crate|super)(?:::\w+)+\b(?!::[\w{*])", code)
    found = {definer(sources, absolute(module, path)) for tree in trees for path in expand(tree)}
    return {other for other in found if other[: len(module)] != module and module[: len(other)] != other}


def floor_faults(graph: dict[Module, set[Module]], parent: Module, floors: list[set[str]]) -> Iterator[str]:
    depth = len(parent)
    level = {name: number for number, names in enumerate(floors) for name in names}
    child_of = {module: module[depth] for module in graph if module[:depth] == parent and module != parent}
    for child in sorted(set(child_of.values()) - set(level)):
        yield f"{'::'.join((*parent, child))} has no floor in .ci/imports.py"
    placed = {module: child for module, child in child_of.items() if child in level}
    for module, child in placed.items():
        for other in sorted(graph[module] & placed.keys()):
            if placed[other] != child and level[placed[other]] >= level[child]:
                yield f"{'::'.join(module)} imports {'::'.join(other)}, which is not below it"


def library_faults(sources: dict[Module, str]) -> Iterator[str]:
    for module, code in sources.items():
        for library, allowed in LIBRARIES.items():
            if module[0] not in allowed and re.search(rf"\b{library}::", code):
                yield f"{'::'.join(module)} names {library}"


def loops(graph: dict[Module, set[Module]]) -> Iterator[str]:
    remaining = {module: set(others) for module, others in graph.items()}
    while True:
        try:
            graphlib.TopologicalSorter(remaining).prepare()
            return
        except graphlib.CycleError as error:
            loop = error.args[1][::-1]
            yield "a loop: " + " imports ".join("::".join(module) for module in loop)
            remaining[loop[0]].remove(loop[1])


def faults(crate: str) -> Iterator[str]:
    sources = read_sources(ROOT / crate)
    if not sources:
        yield "there are no modules to check"
    graph = {module: imports(sources, module) for module in sources}
    for parent, floors in FLOORS[crate].items():
        yield from floor_faults(graph, parent, floors)
    yield from library_faults(sources)
    yield from loops(graph)


if __name__ == "__main__":
    report = "\n".join(f"{crate}: {fault}" for crate in FLOORS for fault in faults(crate))
    sys.exit(report or None)
