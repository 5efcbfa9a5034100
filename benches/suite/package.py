"""The Python package, from the newest wheel in `dist/`, in an environment of its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import data, process, report
from .bench import Bench, Failure, Skipped
from .client import Client

IMPORT = "import time; start = time.perf_counter(); import parselens; print(time.perf_counter() - start)"
IMPORTS = 9


def run(bench: Bench) -> None:
    wheels = sorted(Path("dist").glob("parselens-*.whl"), key=lambda path: path.stat().st_mtime)
    if not wheels:
        raise Skipped("there is no wheel; run pip wheel --no-deps --wheel-dir dist .")
    files = data.repeated(bench, 1)
    with tempfile.TemporaryDirectory(prefix="package-", dir=bench.work) as folder:
        python = Path(folder, "bin", "python")
        start = time.perf_counter()
        process.output([sys.executable, "-m", "venv", folder])
        process.output([python, "-m", "pip", "install", "--no-index", wheels[-1]])
        _open_the_demo(Path(folder))
        to_overview = time.perf_counter() - start
        imports = sorted(float(process.output([python, "-c", IMPORT])) for _ in range(IMPORTS))
        process.output([python, "-m", "pip", "install", "numpy", "udtools"])
        script = Path(__file__).with_name("package_timing.py")
        timed = json.loads(process.output([python, "-I", script, files.gold, files.gold.with_stem("udpipe-swap")]))
    if len(set(timed["las"])) != 1:
        raise Failure(f"Gold.score, compare and udtools give LAS {timed['las']}")
    report.figures(
        [
            report.at_most("The wheel", wheels[-1].stat().st_size, 100 * report.MB, report.megabytes),
            report.at_most("A new environment, the wheel, and the demo's overview", to_overview, 60, report.seconds),
            report.at_most("`import parselens`", imports[IMPORTS // 2], 0.1, report.seconds),
            report.at_most(
                f"`Gold.score` on {timed['words']:,} words, from arrays", timed["score"], 0.005, report.seconds
            ),
            report.Row("`compare` and its report, under `preset=ud`", report.seconds(timed["compare"])),
            report.Row("udtools in the same process", report.seconds(timed["udtools"])),
            report.at_least("Speed against it", timed["udtools"] / timed["compare"], 50, report.times),
        ]
    )


def _open_the_demo(environment: Path) -> None:
    """Nothing but the environment is on the path, so no Rust is."""
    command = [os.fspath(environment / "bin" / "parselens"), "serve", "--addr", "127.0.0.1:0", "--data-dir", "data"]
    path = {"PATH": os.fspath(environment / "bin")}
    with subprocess.Popen(command, cwd=environment, env=path, stderr=subprocess.PIPE, text=True) as server:
        try:
            ready = (re.search(r"ready at http://127.0.0.1:(\d+)/", line) for line in server.stderr or [])
            port = next((int(found[1]) for found in ready if found), None)
            if port is None:
                raise Failure("the wheel's server did not start")
            with Client(port) as client:
                client.send("POST", "/demo")
                client.page("/c/demo")
        finally:
            server.terminate()
