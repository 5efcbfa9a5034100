"""Checks that no import in src/ runs upward, and that no files import each other in a loop.

A module and its own children may import each other. A name that a module only re-exports counts as its definer's.
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

# A module imports only from the floors before its own.
FLOORS = [
    {"corpus", "memory"},
    {"store", "nn", "formats", "eval"},
    {"srl", "render"},
    {"parser"},
    {"pipeline"},
    {"app"},
    {"web"},
    {"cli"},
]
EVAL_FLOORS = [
    {name} for name in ["align", "judge", "query", "stats", "analysis", "spans", "roles", "view", "report", "suite"]
]
# The only modules that may name each of these libraries.
LIBRARIES = {
    "candle_core": {"nn", "srl", "parser"},
    "clap": {"cli"},
    "sqlx": {"store"},
    "tokio": {"nn", "store", "app", "web", "cli"},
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
    trees = re.findall(r"(?m)^\s*(?:pub\S* )?use ([^;]+);", code) + re.findall(
        r"\b(?:crate|super)(?:::\w+)+\b(?!::)", code
    )
    found = {definer(sources, absolute(module, path)) for tree in trees for path in expand(tree)}
    return {other for other in found if other[: len(module)] != module and module[: len(other)] != other}


def runs_upward(floors: list[set[str]], importer: str, imported: str) -> bool:
    level = {name: number for number, names in enumerate(floors) for name in names}
    return importer != imported and level[imported] >= level[importer]


def faults(sources: dict[Module, str]) -> Iterator[str]:
    graph = {module: imports(sources, module) for module in sources}
    for module, others in graph.items():
        name = "::".join(module)
        for other in sorted(others):
            is_in_eval = module[0] == other[0] == "eval"
            if runs_upward(FLOORS, module[0], other[0]) or is_in_eval and runs_upward(EVAL_FLOORS, module[1], other[1]):
                yield f"{name} imports {'::'.join(other)}, which is not below it"
        for library, allowed in LIBRARIES.items():
            if module[0] not in allowed and re.search(rf"\b{library}::", sources[module]):
                yield f"{name} names {library}"
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            loop = error.args[1][::-1]
            yield "a loop: " + " imports ".join("::".join(module) for module in loop)
            graph[loop[0]].remove(loop[1])


if __name__ == "__main__":
    report = "\n".join(faults(read_sources(Path(__file__).parent.parent / "src")))
    sys.exit(report or None)
