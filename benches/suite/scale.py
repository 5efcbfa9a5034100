"""Growth with ten times the input, and the caches' budget with many stored comparisons."""

from . import data, report
from .bench import Bench
from .client import form
from .server import UPLOADS, cold_upload
from .service import serve

FACTOR = 10
MOST_GROWTH = 12
RAISED_LIMITS = ["--max-file-mib", "1024", "--max-comparison-mib", "8192"]
STORED = 100
CACHE_MIB = 128


def run(bench: Bench) -> None:
    report.figures(_growth(bench))
    report.figures(_budget(bench))
    report.note("The target is the budget, plus twice the input and 50 MB for the one comparison that is being read.")


def _growth(bench: Bench) -> list[report.Row]:
    usual = data.repeated(bench, bench.repeat)
    large = data.repeated(bench, FACTOR * bench.repeat)
    wall, peak = cold_upload(bench, form(usual), UPLOADS, *RAISED_LIMITS)
    large_wall, large_peak = cold_upload(bench, form(large), 1, *RAISED_LIMITS)
    return [
        report.Row(f"Upload to overview, {report.megabytes(usual.size)}", report.seconds(wall)),
        report.Row(f"Upload to overview, {report.megabytes(large.size)}", report.seconds(large_wall)),
        report.at_most("Growth in time", large_wall / wall, MOST_GROWTH, report.times),
        *(
            report.at_most(
                f"Peak memory, {report.megabytes(size)}", used, report.memory_allowance(size), report.megabytes
            )
            for size, used in [(usual.size, peak), (large.size, large_peak)]
        ),
        report.at_most("Growth in memory", large_peak / peak, MOST_GROWTH, report.times),
    ]


def _budget(bench: Bench) -> list[report.Row]:
    files = data.repeated(bench, 1)
    body = form(files)
    limit = CACHE_MIB * 2**20 + report.memory_allowance(files.size)
    with serve(bench, "--cache-mib", str(CACHE_MIB)) as service:
        # All are stored before any is opened, so that most must be read back from the database.
        for comparison in [service.client.upload(body) for _ in range(STORED)]:
            service.client.page(f"/c/{comparison}")
        what = f"{STORED} comparisons of {report.megabytes(files.size)} opened under `--cache-mib {CACHE_MIB}`"
        return [
            report.at_most(f"{what}: memory at the end", service.resident_bytes(), limit, report.megabytes),
            report.at_most("Peak memory", service.peak_bytes(), limit, report.megabytes),
        ]
