"""`parselens eval` beside other scorers, as whole processes on one system."""

import json
import shutil
from pathlib import Path

from . import data, peers, process, report
from .bench import Bench, Command, Failure

SYSTEM = "udpipe-swap"


def run(bench: Bench) -> None:
    gold = data.repeated(bench, bench.repeat).gold
    full = [gold, gold.with_stem(SYSTEM)]
    words = [data.word_lines_only(path) for path in full]
    conllu = peers.if_installed(peers.conllu, bench.work)
    udeval = peers.if_installed(peers.udeval, bench.work)
    timings: dict[str, process.Timing] = {}

    def timed(name: str, command: Command) -> process.Timing:
        timings[name] = process.measure(command)
        return timings[name]

    # Coming first, this also brings the files into the page cache.
    timed("`wc -l`", [shutil.which("wc") or "wc", "-l", *full])
    ours = timed("`parselens eval`", [bench.binary, "eval", *full])
    ours_words = timed("`parselens eval`, word lines only", [bench.binary, "eval", *words])
    ours_ud = timed("`parselens eval --preset ud`", [bench.binary, "eval", "--preset", "ud", *full])
    rows = []
    if conllu:
        peer = timed("`conllu accuracy`, word lines only", [conllu, "accuracy", "--attachment", *words])
        _, _, correct, total = _las_line(peer.output).split()
        for files, our_timing, which in [(words, ours_words, "the same"), (full, ours, "the full")]:
            score = _our_las(bench, "conll07", files)
            rows += [
                report.at_least(
                    f"Speed against `conllu accuracy`, ours on {which} files",
                    peer.seconds / our_timing.seconds,
                    8,
                    report.times,
                ),
                _agreement(f"LAS on {which} files", f"{score['correct']}/{score['gold']}", f"{correct}/{total}"),
            ]
    if udeval:
        peer = timed("`udeval -v`", [udeval, "-v", *full])
        f1 = _las_line(peer.output).split("|")[3].strip()
        rows += [
            report.at_least("Speed against `udeval -v`", peer.seconds / ours_ud.seconds, 100, report.times),
            _agreement("LAS under `--preset ud`", f"{_our_las(bench, 'ud', full)['percent']:.2f}", f1),
        ]
    allowance = report.memory_allowance(sum(path.stat().st_size for path in full))
    rows.append(
        report.at_most("Our peak memory", max(ours.peak_bytes, ours_ud.peak_bytes), allowance, report.megabytes)
    )
    report.table(
        ["Process", "Median time", "Peak memory", "Runs"],
        (
            [name, report.seconds(timing.seconds), report.megabytes(timing.peak_bytes), str(timing.runs)]
            for name, timing in timings.items()
        ),
    )
    report.note("The memory shown for `wc -l` is that of its launcher: the least that this method can report.")
    report.figures(rows)


def _las_line(output: str) -> str:
    for line in output.splitlines():
        if line.split()[:1] == ["LAS"]:
            return line
    raise Failure(f"a peer printed no LAS:\n{output}")


def _our_las(bench: Bench, preset: str, files: list[Path]) -> dict[str, float]:
    document = json.loads(process.output([bench.binary, "eval", "--preset", preset, "--format", "json", *files]))
    return dict(document["systems"][0]["scores"]["las"])


def _agreement(figure: str, ours: str, theirs: str) -> report.Row:
    if ours != theirs:
        raise Failure(f"{figure} is {ours}, and the peer's is {theirs}")
    return report.Row(figure, ours, f"= {theirs}", report.verdict(True))
