"""Input past each default limit, given to a service whose address space is capped at 1 GB."""

import gzip
import io
import tarfile
import zipfile
from collections.abc import Iterator
from urllib.parse import urlencode

from . import report
from .bench import Bench, Failure
from .client import API, Reply, multipart
from .service import serve

MIB = 2**20
CAP = 1000 * report.MB
SENTENCE = b"1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n\n"


def _zip(members: list[bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number, member in enumerate(members):
            archive.writestr(f"{number}.conllu", member)
    return packed.getvalue()


def _tgz(path: str) -> bytes:
    packed = io.BytesIO()
    member = tarfile.TarInfo(path)
    member.size = len(SENTENCE)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(SENTENCE))
    return packed.getvalue()


def _uploads() -> Iterator[tuple[str, list[bytes]]]:
    """Each case's systems."""
    yield "A gzip bomb of 16 GiB", [gzip.compress(bytes(64 * MIB)) * 256]
    yield "A zip bomb of 1 GiB", [_zip([bytes(1024 * MIB)])]
    yield "A zip of six files that are too large only together", [_zip([SENTENCE * (200 * MIB // len(SENTENCE))] * 6)]
    yield "One line of 300 MiB", [b"a" * (300 * MIB)]
    yield "One line of 200 MiB, which is within the size limit", [b"a\t" * (100 * MIB)]
    yield "Twelve million tiny sentences", [SENTENCE * 12_000_000]
    yield "A sentence of a million words", [b"".join(b"%d\tGo\t_\t_\t_\t_\t0\tx\t_\t_\n" % n for n in range(1, 10**6))]
    yield "1,000 files", [SENTENCE] * 1000
    yield "A zip of 50,000 files", [_zip([SENTENCE] * 50_000)]
    yield "A path of 500,000 folders", [_tgz("a/" * 500_000 + "one")]
    yield "Twice four million phrase trees, gzipped", [gzip.compress(b"(S (NN a))\n" * 4_000_000)] * 2
    yield "A word of 200,000 characters", [SENTENCE.replace(b"Go", b"a" * 200_000)]
    yield "A million levels of brackets", [b"(S " * 10**6 + b"(VB Go)" + b")" * 10**6]


QUERIES = {
    "A query of 2,000 levels": "(" * 2000 + "root" + ")" * 2000,
    "A huge regular expression": r'form~"\w{1000}{1000}"',
    "A pattern of 680 classes": 'form~"(?i)' + r"[\s\S]" * 680 + '"',
}


def run(bench: Bench) -> None:
    with serve(bench, memory_cap=CAP) as service:
        client = service.client
        gold = ("gold", "gold", SENTENCE)
        rows = [
            _row(name, client.send("POST", API, multipart([gold, *(("system", "file", system) for system in systems)])))
            for name, systems in _uploads()
        ]
        comparison = client.upload(multipart([gold, ("system", "file", SENTENCE)]))
        for name, query in QUERIES.items():
            rows.append(_row(name, client.send("GET", f"{API}/{comparison}/sentences?{urlencode({'q': query})}")))
        report.figures([*rows, report.at_most("Peak memory", service.peak_bytes(), CAP, report.megabytes)])


def _row(name: str, reply: Reply) -> report.Row:
    if reply.status not in (413, 422):
        raise Failure(f"{name} answered {reply.status}: {reply.body[:500].decode(errors='replace')}")
    return report.at_most(f"{name}: {reply.status}", reply.seconds, 2, report.seconds)
