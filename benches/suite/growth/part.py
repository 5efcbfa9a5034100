"""Sends each input through the routes and commands, at both sizes."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from .. import process, report, urls
from ..bench import Bench, Command, Failure
from ..client import API, Form, Reply, multipart
from ..service import Service, serve
from . import inputs
from .inputs import DIMENSIONS, Shape

MOST_GROWTH = 15
# Below these, a figure is mostly noise, and counts as this much.
LEAST_SECONDS = 0.01
LEAST_BYTES = 8 * report.MB
SECTIONS = "breakdowns,bootstrap,ensemble,conventions,head-to-head,confusion,agreement,tags,review,inputs"
TABLES = ["scores", "breakdown", "label-confusion", "head-confusion", "agreement", "differences", "head-to-head"]
PAGES = ["", "/uncertainty", "/phrases", "/roles", "/sentences/1", "/sentences/1/present", *urls.TABS]


class Cost(NamedTuple):
    seconds: float
    memory: int


class Meter:
    """Measures requests. One that is refused at a limit counts like any other."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.costs: dict[str, Cost] = {}

    def send(self, name: str, method: str, path: str, body: Form | None = None, kind: str | None = None) -> Reply:
        Path(f"/proc/{self.service.pid}/clear_refs").write_text("5")
        before = self.service.resident_bytes()
        reply = self.service.client.send(method, path, body, {"Content-Type": kind} if kind else None)
        if reply.status >= 400 and reply.status != 413:
            raise Failure(f"{name} answered {reply.status}: {reply.body[:300].decode(errors='replace')}")
        self.costs[f"{method} {name}"] = Cost(reply.seconds, self.service.peak_bytes() - before)
        return reply


def _api_reads(description: Mapping[str, dict[str, dict[str, object]]], start: str) -> Iterator[tuple[str, list[str]]]:
    """Every route under `start` that reads, as its description lists them, with the names of its parameters."""
    values = {"n": ["1"], "name": ["gold"], "chart": ["breakdown"], "table": ["main"] if "suites" in start else TABLES}
    for path, methods in description["paths"].items():
        if path.startswith(start) and "get" in methods and not path.endswith(("/job", "/parses")):
            names = re.findall(r'"name": "([\w-]+)"', json.dumps(methods["get"]))
            varied = re.search(r"\{(\w+)\}", path[len(start) :])
            for value in values[varied[1]] if varied else [""]:
                yield re.sub(r"\{\w+\}", value, path[len(start) :]), names


def _routes(bench: Bench, shape: Shape, files: dict[str, bytes]) -> dict[str, Cost]:
    def form(*parts: tuple[str, str]) -> Form:
        return multipart((field, name, files[name]) for field, name in parts)

    settings = inputs.settings(shape)
    with serve(bench) as service:
        meter = Meter(service)
        description = service.client.document("/api/v1/openapi.json")
        upload = form(
            ("gold", "gold.conllu"), ("system", "systems.zip"), ("gold-phrases", "gold.mrg"), ("system", "other.mrg")
        )
        for path in ("/api/v1/previews", "/api/v1/reports"):
            meter.send(path, "POST", path, upload)
        comparison = json.loads(meter.send(API, "POST", API, upload).body)["id"]
        runs = form(("gold", "suite-gold.zip"), ("system", "run0.zip"), ("system", "run1.zip"))
        suite = json.loads(meter.send("/api/v1/suites", "POST", "/api/v1/suites", runs).body)["id"]
        for start, identifier in ((f"{API}/{{id}}", comparison), ("/api/v1/suites/{id}", suite)):
            for path, names in _api_reads(description, start):
                given = {name: value for name, value in {**settings, "include": SECTIONS}.items() if name in names}
                meter.send(start + path, "GET", f"{start.format(id=identifier)}{path}?{urlencode(given)}")
        meter.send("a drawing as PNG", "GET", f"{API}/{comparison}/sentences/1/drawing?format=png")
        for page in PAGES:
            meter.send(f"/c/{{id}}{page}", "GET", f"/c/{comparison}{page}?{urlencode(settings)}")
        for facet in ("xpos", "document"):
            meter.send(f"a breakdown by {facet}", "GET", f"/c/{comparison}/breakdowns?by={facet}&{urlencode(settings)}")
        meter.send("/s/{id}", "GET", f"/s/{suite}?{urlencode(settings)}")
        exercise = meter.send(
            "a link", "POST", f"{API}/{comparison}/links", [b'{"purpose": "attach", "sentence": 2}'], "application/json"
        )
        meter.send("/exercises/{link}", "GET", json.loads(exercise.body)["url"])
        if shape.characters_of_text != Shape.characters_of_text:
            text = json.dumps({"text": files["text.txt"].decode()}).encode()
            meter.send("/api/v1/parses", "POST", "/api/v1/parses", [text], "application/json")
            meter.send("a text", "POST", API, form(("text", "text.txt")))
        meter.send(f"{API}/{{id}}", "DELETE", f"{API}/{comparison}")
        return meter.costs


def _commands(bench: Bench, shape: Shape, files: dict[str, bytes]) -> dict[str, Cost]:
    settings = [f"--{name}={value}" for name, value in inputs.settings(shape).items()]
    compared = ["gold.conllu", "systems.zip", *settings]
    commands = {
        "eval": ["eval", *compared, "--include", SECTIONS],
        "eval --format html": ["eval", *compared, "--format", "html"],
        "search": ["search", *compared, "--query", "wrong(any)"],
        "diff": ["diff", *compared, "--sentence", "1"],
        "ensemble": ["ensemble", "systems.zip"],
        "convert": ["convert", "gold.conllu"],
        "brackets": ["brackets", "gold.mrg", "other.mrg"],
        "suite": ["suite", "suite-gold.zip", "run0.zip", "run1.zip", *settings],
    }
    if shape.characters_of_text != Shape.characters_of_text:
        commands["parse"] = ["parse", "text.txt", "--format", "json"]
    if shape.words_in_a_sentence != Shape.words_in_a_sentence:
        commands["srl label"] = ["srl", "label", "gold.conllu"]
        commands["srl compare"] = ["srl", "compare", "gold.conllu", "systems.zip"]
    stopwatch: Command = [sys.executable, "-I", "-S", Path(process.__file__).with_name("stopwatch.py"), bench.binary]
    costs = {}
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        for name, arguments in commands.items():
            done = subprocess.run(
                [*stopwatch, *arguments], cwd=folder, capture_output=True, env=process.environment(), check=False
            )
            if done.returncode != 0:
                raise Failure(f"{name}: {done.stderr[-500:].decode(errors='replace')}")
            _, wall, memory = done.stdout.rsplit(maxsplit=2)
            costs[f"`parselens {name}`"] = Cost(float(wall), int(memory))
    return costs


def _costs(bench: Bench, shape: Shape) -> dict[str, Cost]:
    files = inputs.files(shape)
    return _routes(bench, shape, files) | _commands(bench, shape, files)


def run(bench: Bench) -> None:
    rows = []
    steep = []
    for dimension, sizes in DIMENSIONS.items():
        shape = Shape(**sizes)
        small = _costs(bench, shape)
        large = _costs(bench, replace(shape, **{dimension: 10 * sizes[dimension]}))
        times = {name: cost.seconds / max(small[name].seconds, LEAST_SECONDS) for name, cost in large.items()}
        memory = {name: cost.memory / max(small[name].memory, LEAST_BYTES) for name, cost in large.items()}
        title = dimension.replace("_", " ")
        grown = f"{sizes[dimension]:,} to {10 * sizes[dimension]:,}"
        rows.append(
            [title, grown, str(len(large)), report.times(max(times.values())), report.times(max(memory.values()))]
        )
        for name, cost in large.items():
            if max(times[name], memory[name]) > MOST_GROWTH:
                figures = [report.times(times[name]), report.seconds(cost.seconds), report.times(memory[name])]
                steep.append([title, name, *figures, report.megabytes(cost.memory)])
    report.table(["Dimension", "Size", "Routes and commands", "Most growth in time", "In memory"], rows)
    report.note(f"{len(steep)} grew more than {MOST_GROWTH}-fold.")
    if steep:
        report.table(["Dimension", "Route or command", "Growth in time", "Time", "Growth in memory", "Memory"], steep)
