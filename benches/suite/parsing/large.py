"""The parser and the role model `large`: their speed beside PyTorch's, the wait for a sentence, and their memory."""

import json
import re
import statistics
import subprocess
from dataclasses import replace
from pathlib import Path

from .. import report
from ..bench import Bench, Failure
from ..service import serve
from . import inputs, ours, pytorch, speed, waits

# PyTorch takes minutes over the whole test set.
SAMPLE_STEP = 5
AIM_AGAINST_PYTORCH = 1.0
AIM_SECONDS = 0.4


def fetched_tokenizer(bench: Bench) -> Path:
    """`--fetch` says where the encoder is, whether or not it has to download it."""
    done = subprocess.run([bench.binary, "srl", "models", "--fetch"], capture_output=True, text=True, check=False)
    found = re.search(r" MB, into (.*)", done.stderr)
    if done.returncode != 0 or not found:
        raise Failure(done.stderr)
    return Path(found[1], "tokenizer.json")


def sample(test: inputs.TestSet) -> inputs.TestSet:
    path = test.folder / "sample.conllu"
    blocks = test.gold.read_text(encoding="utf-8").strip().split("\n\n")[::SAMPLE_STEP]
    path.write_text("".join(block + "\n\n" for block in blocks), encoding="utf-8")
    return replace(test, sentences=test.sentences[::SAMPLE_STEP], gold=path, words=replace(test.words, whole=path))


def service_rows(bench: Bench, test: inputs.TestSet) -> list[report.Row]:
    with serve(bench, "--device", "cpu", extra=ours.threads()) as service:
        first, *warm = waits.parse_each(service.client, test, parser="large", model="large")
        if any(json.loads(reply.body)["model"] != "large" for reply in warm):
            raise Failure("the roles are not those of large")
        alone = [service.resident_bytes(), service.peak_bytes()]
        waits.parse_each(service.client, test, parser="large", model="roberta")
        together = [service.resident_bytes(), service.peak_bytes()]
    median = statistics.median(reply.seconds for reply in warm)
    return [
        report.Row(f"The first wait for a sentence of {waits.LENGTH} words", report.seconds(first.seconds)),
        report.at_most(f"The median of the next {len(warm)}", median, AIM_SECONDS, report.seconds),
        report.Row("The slowest of them", report.seconds(max(reply.seconds for reply in warm))),
        report.Row("The service's memory then, and its peak", ", ".join(map(report.megabytes, alone))),
        report.Row("The same once `roberta` is in use too", ", ".join(map(report.megabytes, together))),
    ]


def run(bench: Bench) -> None:
    tokenizer = fetched_tokenizer(bench)
    test = inputs.prepare(bench)
    part = sample(test)
    report.note(f"One in {SAMPLE_STEP} of English-EWT's test sentences: {part.word_count:,} words.")
    our_speed = speed.measure([*ours.command(bench, part.words), "--parser", "large"], part.words, ours.threads())
    pytorch.compare(bench, part, our_speed, pytorch.Rival(ours.MODELS / "large", tokenizer, AIM_AGAINST_PYTORCH))
    report.figures(service_rows(bench, test))
