"""Ten systems from upload to overview, and then the first request for each of many pages."""

import statistics
from urllib.parse import unquote_plus

from . import data, report, urls
from .bench import Bench
from .client import Form, form
from .service import serve

UPLOADS = 3


def cold_upload(bench: Bench, body: Form, runs: int, *options: str) -> tuple[float, int]:
    """The median seconds to the overview and the highest peak memory, with a new service each time."""
    walls = []
    peaks = []
    for _ in range(runs):
        with serve(bench, *options) as service:
            walls.append(service.client.upload_and_open(body)[1])
            peaks.append(service.peak_bytes())
    return statistics.median(walls), max(peaks)


def run(bench: Bench) -> None:
    files = data.repeated(bench, bench.repeat)
    body = form(files)
    allowance = report.memory_allowance(files.size)
    upload, upload_peak = cold_upload(bench, body, UPLOADS)
    with serve(bench) as service:
        client = service.client
        comparison, _ = client.upload_and_open(body)
        bootstrap = client.page(f"/c/{comparison}/uncertainty")
        waits = {path: client.page(f"/c/{comparison}{path}") for path in urls.mix(client, comparison, files.names)}
        peak = service.peak_bytes()
    report.figures(
        [
            report.at_most(f"Upload to finished overview, median of {UPLOADS}", upload, 1.5, report.seconds),
            report.at_most("Peak memory until then", upload_peak, allowance, report.megabytes),
            report.at_most("The bootstrap, first request", bootstrap, 1, report.seconds),
            report.Row(
                f"{len(waits)} distinct pages, once each: median", report.seconds(report.percentile(waits.values(), 50))
            ),
            report.at_most("95th percentile", report.percentile(waits.values(), 95), 0.05, report.seconds),
            report.Row("Slowest", report.seconds(max(waits.values()))),
            report.at_most("Peak memory after all of them", peak, allowance, report.megabytes),
        ]
    )
    slowest = sorted(waits, key=lambda path: -waits[path])[:10]
    report.table(
        ["Slowest pages", "Time"], ([f"`/c/ID{unquote_plus(path)}`", report.seconds(waits[path])] for path in slowest)
    )
