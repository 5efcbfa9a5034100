"""A hundred clients browse warmed pages while another uploads and deletes comparisons and a role job runs."""

import asyncio
import json
import random
import time
from collections import Counter
from dataclasses import dataclass, field

from . import data, report, urls
from .bench import Bench, Failure
from .browser import Browser
from .client import API, Client, Form, form
from .roles import job_path
from .service import serve

CLIENTS = 100
SECONDS = 60
THINKING = (0.5, 1.5)
PAGES = 40
PATIENCE = 30
# Stands for the status of a request that got no whole answer.
BROKEN = 0


@dataclass
class Tally:
    pages: Counter[int] = field(default_factory=Counter)
    uploads: Counter[int] = field(default_factory=Counter)
    deletions: Counter[int] = field(default_factory=Counter)
    # Only pages that were served, since a refusal is quick and would flatter the percentiles.
    waits: list[float] = field(default_factory=list)


def run(bench: Bench) -> None:
    files = data.repeated(bench, bench.repeat)
    body = form(files)
    with serve(bench) as service:
        comparison = service.client.upload(body)
        paths = ["", "/uncertainty", *urls.mix(service.client, comparison, files.names)][:PAGES]
        pages = [f"/c/{comparison}{path}" for path in paths]
        for page in pages:
            service.client.page(page)
        started = service.client.send("POST", job_path(comparison)).status
        tally = asyncio.run(_crowd(service.port, pages, body))
        # The service may have closed the first connection, which has been idle all this while.
        with Client(service.port) as client:
            job = client.document(job_path(comparison)) if started == 202 else None
        peak = service.peak_bytes()
    kinds = {"Pages": tally.pages, "Uploads": tally.uploads, "Deletions": tally.deletions}
    report.table(
        ["Requests", "Status", "Count"],
        (
            [kind, "connection error" if status == BROKEN else str(status), report.count(number)]
            for kind, statuses in kinds.items()
            for status, number in sorted(statuses.items())
        ),
    )
    failed = sum(number for statuses in kinds.values() for status, number in statuses.items() if _is_failure(status))
    state = f"{job['state']}, {job['labelled']:,} sentences labelled" if job else f"not started ({started})"
    report.figures(
        [
            report.at_most(f"Failures with {CLIENTS} clients for {SECONDS} s", failed, 0, report.count),
            report.Row(f"{len(pages)} warmed pages: median", report.seconds(report.percentile(tally.waits, 50))),
            report.at_most("99th percentile", report.percentile(tally.waits, 99), 0.25, report.seconds),
            report.Row("Slowest", report.seconds(report.percentile(tally.waits, 100))),
            report.Row("The role job at the end", state, "running", report.verdict(state.startswith("running"))),
            report.Row("Peak memory", report.megabytes(peak)),
        ]
    )


def _is_failure(status: int) -> bool:
    return not (200 <= status < 400 or status in (429, 503))


async def _crowd(port: int, pages: list[str], body: Form) -> Tally:
    tally = Tally()
    end = time.monotonic() + SECONDS
    await asyncio.gather(
        asyncio.to_thread(_churn, port, body, end, tally),
        *(_browse(Browser(port), pages, random.Random(seed), end, tally) for seed in range(CLIENTS)),
    )
    return tally


async def _browse(browser: Browser, pages: list[str], chance: random.Random, end: float, tally: Tally) -> None:
    await asyncio.sleep(chance.uniform(0, max(THINKING)))
    while time.monotonic() < end:
        start = time.perf_counter()
        try:
            status = await asyncio.wait_for(browser.get(chance.choice(pages)), PATIENCE)
        except (OSError, EOFError, ValueError):
            status = BROKEN
            browser.close()
        tally.pages[status] += 1
        if 200 <= status < 400:
            tally.waits.append(time.perf_counter() - start)
        await asyncio.sleep(chance.uniform(*THINKING))
    browser.close()


def _churn(port: int, body: Form, end: float, tally: Tally) -> None:
    def send(statuses: Counter[int], method: str, path: str, body: Form | None = None) -> bytes | None:
        try:
            status, answer, _ = client.send(method, path, body)
        except Failure:
            status = BROKEN
            answer = b""
        statuses[status] += 1
        if 200 <= status < 300:
            return answer
        time.sleep(1)
        return None

    with Client(port) as client:
        while time.monotonic() < end:
            if created := send(tally.uploads, "POST", API, body):
                send(tally.deletions, "DELETE", f"{API}/{json.loads(created)['id']}")
