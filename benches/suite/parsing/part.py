"""The built-in parser's speed, accuracy, waits and memory, on the test set of English-EWT."""

from .. import report
from ..bench import Bench
from . import inputs, memory, onnx_runtime, ours, pytorch, rivals, waits


def run(bench: Bench) -> None:
    test = inputs.prepare(bench)
    report.note(f"English-EWT test: {len(test.sentences):,} sentences of {test.word_count:,} words.")
    from_words = ours.timed(bench, test.words)
    from_text = ours.timed(bench, test.text)
    pytorch.compare(bench, test, from_words, pytorch.SMALL)
    onnx_runtime.compare(bench, test, ours.timed(bench, test.words, cores=1))
    rivals.from_words(bench, test, from_words)
    rivals.from_text(bench, test, from_text)
    report.figures([*waits.rows(bench, test), *memory.rows(bench, test, from_text)])
    report.note(
        "A wait is a whole request to `POST /api/v1/parses`, from text to roles on both trees, for a sentence that "
        "has a verb. The first request is sent as soon as the service is ready."
    )
