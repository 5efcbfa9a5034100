"""A class behind one address hands in to a task on a hosted server, all at the same moment."""

import csv
import gzip
import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from . import report
from .bench import Bench, Failure
from .client import API, BOUNDARY, BROWSER, Client, multipart
from .data import Files
from .roles import SOURCE
from .service import serve

PARTICIPANTS = 200
SECONDS = 60


class Attempt(NamedTuple):
    name: str
    statuses: list[int]
    score: float | None
    seconds: float


def run(bench: Bench) -> None:
    files = Files.within(bench.test_data / SOURCE)
    outputs = [gzip.decompress(path.read_bytes()) for path in files.systems]
    with serve(bench, "--hosted") as service:
        gold = multipart([("gold", files.gold.name, files.gold.read_bytes())])
        comparison = json.loads(service.client.expect("POST", API, gold).body)
        owner = {"Authorization": f"Bearer {comparison['edit_token']}"}
        rules = [b'{"settings": "preset=ud", "feedback": "totals"}']
        as_json = {**owner, "Content-Type": "application/json"}
        task = json.loads(service.client.expect("POST", f"{API}/{comparison['id']}/tasks", rules, as_json).body)["id"]
        together = threading.Barrier(PARTICIPANTS)
        start = time.perf_counter()

        def take_part(number: int) -> Attempt:
            together.wait()
            return _attempt(service.port, task, f"Team {number}", outputs[number % len(outputs)])

        with ThreadPoolExecutor(PARTICIPANTS) as pool:
            attempts = list(pool.map(take_part, range(PARTICIPANTS)))
        elapsed = time.perf_counter() - start
        # The service may have closed the first connection, which has been idle all this while.
        with Client(service.port) as client:
            marks = client.expect("GET", f"/api/v1/tasks/{task}/marks", headers=owner).body.decode("utf-8-sig")
        peak = service.peak_bytes()
    stored = {row["Name"]: f"{float(row['Score']):.2f}" for row in csv.DictReader(marks.splitlines())}
    if stored != {attempt.name: f"{attempt.score:.2f}" for attempt in attempts if attempt.score is not None}:
        raise Failure("the marks are not the scores that the participants were told")
    refusals = Counter(status for attempt in attempts for status in attempt.statuses if status >= 400)
    if refusals:
        report.note(f"Refusals by status: {dict(refusals)}")
    waits = [attempt.seconds for attempt in attempts]
    report.figures(
        [
            report.at_least("Entries stored", len(stored), PARTICIPANTS, report.count),
            report.at_most("Requests turned away", refusals.total(), 0, report.count),
            report.at_most("Until the last was marked", elapsed, SECONDS, report.seconds),
            report.Row("A hand-in's wait: median", report.seconds(report.percentile(waits, 50))),
            report.Row("The longest", report.seconds(max(waits))),
            report.Row("Peak memory", report.megabytes(peak)),
        ]
    )


def _attempt(port: int, task: str, name: str, output: bytes) -> Attempt:
    """Opens the task's page, downloads the input, hands in once, and opens the page again."""
    field = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="name"\r\n\r\n{name}\r\n'.encode()
    with Client(port) as client:
        replies = [client.send("GET", path, headers=BROWSER) for path in (f"/t/{task}", f"/api/v1/tasks/{task}/input")]
        body = [field, *multipart([("system", "output.conllu", output)])]
        receipt = client.send("POST", f"/api/v1/tasks/{task}/submissions", body)
        replies += [receipt, client.send("GET", f"/t/{task}", headers=BROWSER)]
    score = json.loads(receipt.body)["score"] if receipt.status == 201 else None
    return Attempt(name, [reply.status for reply in replies], score, receipt.seconds)
