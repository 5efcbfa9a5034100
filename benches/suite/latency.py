"""The waits that a person feels most, on a comparison of ordinary size."""

import json
import statistics
import time
from urllib.parse import urlencode

from . import report
from .bench import Bench, Failure
from .client import API, Client, form
from .data import Files
from .roles import SOURCE
from .service import serve

RUNS = 15
PARSERS = ["baseline", "stanford", "uppsala"]
ALL_DIFFER = "not(same(baseline,stanford) or same(baseline,uppsala) or same(stanford,uppsala)) and reaching(las,100)=0"


def run(bench: Bench) -> None:
    files = Files.within(bench.test_data / SOURCE)
    body = form(files)
    with serve(bench) as service:
        client = service.client
        uploads = [client.upload_and_open(body)[1] for _ in range(RUNS)]
        chosen = [path for path, name in zip(files.systems, files.names) if name in PARSERS]
        comparison = client.upload(form(Files(files.gold, chosen)))
        # The first request loads the model.
        client.document(f"{API}/{comparison}/sentences/1/roles")
        roles = _roles(client, comparison)
        edits = _edits(client, comparison)
    starts = [_start(bench) for _ in range(RUNS)]
    report.figures(
        [
            _row("From starting the process to its first reply", starts),
            _row("Upload to overview", uploads),
            _row("Roles of a 25-word sentence on four different trees", roles),
            _row("From an edit of a 15-word sentence to the page with new roles", edits),
            report.at_most("The slowest edit", max(edits), 0.15, report.seconds),
        ]
    )


def _row(what: str, waits: list[float]) -> report.Row:
    return report.Row(f"{what}, median of {len(waits)}", report.seconds(statistics.median(waits)))


def _start(bench: Bench) -> float:
    start = time.perf_counter()
    with serve(bench) as service:
        service.client.page("/healthz")
        return time.perf_counter() - start


def _sentences(client: Client, comparison: str, length: int, query: str) -> list[int]:
    filters = urlencode({"min-length": length, "max-length": length, "q": query, "per-page": RUNS})
    return [item["number"] for item in client.document(f"{API}/{comparison}/sentences?{filters}")["items"]]


def _roles(client: Client, comparison: str) -> list[float]:
    numbers = _sentences(client, comparison, 25, ALL_DIFFER)
    return [client.page(f"{API}/{comparison}/sentences/{number}/roles") for number in numbers]


def _edits(client: Client, comparison: str) -> list[float]:
    """What the playground asks for after an edit, with a stage of the model on show. No tree is met twice."""
    waits = []
    for number in _sentences(client, comparison, 15, "root and upos=VERB"):
        request = json.dumps({"purpose": "playground", "sentence": number}).encode()
        link = client.expect("POST", f"{API}/{comparison}/links", [request], {"Content-Type": "application/json"})
        page = json.loads(link.body)["url"]
        client.page(page)
        reply = client.expect("GET", f"{page}?h14=13&l14=dep&stage=2")
        if b"What this tree means" not in reply.body:
            raise Failure(f"{page} has no roles")
        waits.append(reply.seconds)
    return waits
