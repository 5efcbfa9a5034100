"""A suite of the size of CoNLL 2018: the command beside `udeval`, and the stored page after a restart."""

import gzip
import io
import json
import os
import shutil
import statistics
import tempfile
import time
import zipfile
from pathlib import Path

from . import peers, process, report
from .bench import Bench, Command, Failure
from .client import multipart
from .service import serve

TREEBANK_COPIES = 16
SYSTEM_COPIES = 5
RESTARTS = 5
MOST_MEMORY = 500 * report.MB


def run(bench: Bench) -> None:
    gold, systems = _copied(bench)
    command: Command = [bench.binary, "suite", "--preset", "ud", "--format", "json", gold, *systems]
    ours = process.measure(command)
    document = json.loads(ours.output)
    size = sum(path.stat().st_size for folder in [gold, *systems] for path in folder.iterdir())
    shape = f"{len(document['treebanks'])} treebanks and {len(systems)} systems, {report.megabytes(size)}"
    rows = [
        report.Row(f"`parselens suite --preset ud` on {shape}", report.seconds(ours.seconds)),
        report.at_most("Its peak memory", ours.peak_bytes, MOST_MEMORY, report.megabytes),
    ]
    if udeval := peers.if_installed(peers.udeval, bench.work):
        # Every pair is a copy of one of these, so their times add up to the whole.
        wall = 0.0
        for system in systems[::SYSTEM_COPIES]:
            for output in sorted(system.glob("*00.conllu")):
                start = time.perf_counter()
                printed = process.output([udeval, "-v", gold / output.name, output])
                wall += time.perf_counter() - start
                scores = next(scored for scored in document["systems"] if scored["name"] == system.name)["treebanks"]
                _check(printed, scores[output.stem]["las"]["mean"], output)
        wall *= TREEBANK_COPIES * SYSTEM_COPIES
        rows += [
            report.Row("`udeval -v` on every pair, from one copy of each", report.seconds(wall)),
            report.at_least("Speed against it", wall / ours.seconds, 100, report.times),
        ]
    report.figures([*rows, *_stored(bench, gold, systems)])


def _check(printed: str, ours: float, output: Path) -> None:
    theirs = next(line for line in printed.splitlines() if line.startswith("LAS")).split("|")[3].strip()
    if theirs != f"{ours:.2f}":
        raise Failure(f"LAS for {output} is {ours:.2f}, and udeval's is {theirs}")


def _copied(bench: Bench) -> tuple[Path, list[Path]]:
    """Gold's folder and the systems'. The copies of a file are hard links to it."""
    folder = bench.work / "data" / "suite"
    shutil.rmtree(folder, ignore_errors=True)
    for source in sorted((bench.test_data / "suite").glob("*/*.conllu.gz")):
        team = source.parent.name
        treebank = source.name.partition(".")[0]
        names = ["gold"] if team == "gold" else [f"{team}-{copy}" for copy in range(SYSTEM_COPIES)]
        paths = [folder / name / f"{treebank}{copy:02}.conllu" for name in names for copy in range(TREEBANK_COPIES)]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
        paths[0].write_bytes(gzip.decompress(source.read_bytes()))
        for path in paths[1:]:
            os.link(paths[0], path)
    return folder / "gold", sorted(path for path in folder.iterdir() if path.name != "gold")


def _zipped(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in folder.iterdir():
            archive.write(path, path.name)
    return packed.getvalue()


def _stored(bench: Bench, gold: Path, systems: list[Path]) -> list[report.Row]:
    parts = [("gold", gold), *(("system", folder) for folder in systems)]
    body = multipart((field, f"{folder.name}.zip", _zipped(folder)) for field, folder in parts)
    with tempfile.TemporaryDirectory(prefix="database-", dir=bench.work) as database:
        with serve(bench, database=database) as service:
            created = service.client.expect("POST", "/api/v1/suites", body)
            page = json.loads(created.body)["url"]
            other_settings = service.client.page(f"{page}?preset=ud")
            peak = service.peak_bytes()
        waits = []
        for _ in range(RESTARTS):
            with serve(bench, database=database) as service:
                waits.append(service.client.page(f"{page}?preset=ud"))
    return [
        report.Row("Its upload, as zips", report.seconds(created.seconds)),
        report.Row("Its page under other settings, for the first time", report.seconds(other_settings)),
        report.at_most("The server's peak memory", peak, MOST_MEMORY, report.megabytes),
        report.at_most(
            f"That page after a restart, median of {RESTARTS}", statistics.median(waits), 0.2, report.seconds
        ),
    ]
