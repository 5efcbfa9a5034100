"""Our role labeller beside the same network in PyTorch, for one sentence and for a corpus."""

import json
import shutil
import statistics
from pathlib import Path

from . import peers, process, propositions, report
from .bench import Bench
from .client import API, form
from .data import Files
from .propositions import Sentence
from .service import serve

MODEL = Path(__file__).resolve().parents[2] / "models" / "compact"
CORPUS = "ewt/srl-dev.conll.gz"
# The dependency trees of the same sentences, in the same order.
TREES = "ewt/srl-dev.conllu.gz"
LENGTH = 25
THREADS = 2
OUR_THREADS = {"RAYON_NUM_THREADS": str(THREADS)}


def run(bench: Bench) -> None:
    python = peers.pytorch(bench.work)
    corpus = bench.test_data / CORPUS
    sentences = propositions.read(corpus)
    singles = propositions.of_length(sentences, LENGTH)
    other = next(sentence for sentence in sentences if len(sentence.words) > LENGTH)
    ours = {
        "sentence": _one_sentence(bench, other, singles),
        "corpus": process.measure([bench.binary, "srl", "eval", corpus, "--device", "cpu"], OUR_THREADS).seconds,
    }
    theirs = json.loads(
        process.output(
            [python, "-m", "suite.torch_timing", MODEL, corpus, str(LENGTH), str(THREADS)], peers.IMPORT_SUITE
        )
    )
    titles = {
        "sentence": f"One sentence of {LENGTH} words, median of {len(singles)}",
        "corpus": f"The corpus, {sum(len(sentence.predicates) for sentence in sentences):,} predicates",
    }
    report.table(
        [f"On {THREADS} threads", "Parselens", f"PyTorch {theirs['version']}"],
        ([title, report.seconds(ours[key]), report.seconds(theirs[key])] for key, title in titles.items()),
    )
    report.figures(
        report.at_least(f"Speed against PyTorch, {key}", theirs[key] / ours[key], 1, report.times) for key in titles
    )
    report.note(
        "PyTorch has random float32 weights, and is timed for the network and Viterbi alone, on batches made "
        "beforehand from gold phrase trees. Our corpus time is the whole `parselens srl eval` process. Our sentence "
        "time is a whole HTTP request, on phrases projected from the gold dependency tree. Both of ours include word "
        "pieces and each span's confidence."
    )


def _one_sentence(bench: Bench, warm_up: Sentence, sentences: list[Sentence]) -> float:
    # With gold's copy as the only system, a sentence has one distinct tree to label.
    gold = bench.test_data / TREES
    copy = bench.work / "copy.conllu.gz"
    shutil.copyfile(gold, copy)
    with serve(bench, "--device", "cpu", extra=OUR_THREADS) as service:
        comparison, _ = service.client.upload_and_open(form(Files(gold, [copy])))

        def seconds(sentence: Sentence) -> float:
            ids = ",".join(str(position + 1) for position in sentence.predicates)
            path = f"{API}/{comparison}/sentences/{sentence.number}/roles?predicates={ids}"
            return service.client.expect("GET", path).seconds

        # The first request loads the model.
        seconds(warm_up)
        return statistics.median(map(seconds, sentences))
