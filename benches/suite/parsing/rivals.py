"""Our parser's speed and accuracy beside spaCy's and UDPipe's."""

import json
from typing import NamedTuple

from .. import peers, process, report
from ..bench import Bench, Command
from . import ours, speed
from .inputs import Input, TestSet
from .speed import Speed

HEADINGS = {
    "sentences": "Sentences",
    "words": "Words",
    "upos": "UPOS",
    "xpos": "XPOS",
    "ufeats": "Features",
    "lemmas": "Lemmas",
    "uas": "UAS",
    "las": "LAS",
}
SPLITTING = ("sentences", "words")
SPACY_METRICS = (*SPLITTING, "upos", "xpos", "lemmas")
UDPIPE_METRICS = ("uas", "las")
UDPIPE_MODELS = ("projective", "swap", "link2")


class Entry(NamedTuple):
    name: str
    cores: int
    speed: Speed
    # Those that it predicts, in the treebank's scheme.
    metrics: tuple[str, ...]


def from_words(bench: Bench, test: TestSet, our_speed: Speed) -> None:
    entries = [*_ours(bench, test.words, our_speed), *_spacy(bench, test.words), *_udpipe(bench, test.words)]
    _table(bench, test, "From gold words", entries, [metric for metric in HEADINGS if metric not in SPLITTING])


def from_text(bench: Bench, test: TestSet, our_speed: Speed) -> None:
    _table(
        bench, test, "From raw text", [*_ours(bench, test.text, our_speed), *_spacy(bench, test.text)], list(HEADINGS)
    )
    report.note(
        "Each parser is a process that reads a file and writes CoNLL-U. Loading is the time that it takes on one "
        "word. Speeds count gold's words, and scores are F1 under `parselens eval --preset ud`."
    )
    report.note(
        "spaCy runs its tagger, lemmatiser and parser, without NER. Its trees and features do not follow UD, so they "
        "are not scored. It learnt from OntoNotes, and Parselens from EWT's training set, so some of its errors are "
        "differences of genre and convention."
    )
    report.note(
        "These UDPipe models only parse: they cannot read raw text, and are given gold's tags, features and lemmas. "
        "Each is small and learnt briefly from a third of EWT's training set, so it is weaker than a released model."
    )


def _ours(bench: Bench, given: Input, our_speed: Speed) -> list[Entry]:
    """Also on one core, since the peers use no more."""
    entries = [Entry("Parselens", ours.CORES, our_speed, tuple(HEADINGS))]
    if ours.CORES > 1:
        entries.append(Entry("Parselens", 1, ours.timed(bench, given, cores=1), tuple(HEADINGS)))
    return entries


def _spacy(bench: Bench, given: Input) -> list[Entry]:
    python = peers.if_installed(peers.spacy, bench.work)
    if not python:
        return []
    version = process.output([python, "-c", "import spacy; print(spacy.__version__)"]).strip()
    timed = speed.measure([python, "-m", "suite.parsing.with_spacy", given.kind], given, peers.IMPORT_SUITE)
    return [Entry(f"spaCy {version}, en_core_web_sm", 1, timed, SPACY_METRICS)]


def _udpipe(bench: Bench, given: Input) -> list[Entry]:
    python = peers.if_installed(peers.udpipe, bench.work)
    if not python:
        return []
    entries = []
    for model in UDPIPE_MODELS:
        command: Command = [python, "-m", "suite.parsing.with_udpipe", bench.test_data / "udpipe" / f"{model}.udpipe"]
        timed = speed.measure(command, given, peers.IMPORT_SUITE)
        entries.append(Entry(f"UDPipe 1, {model}, given gold tags", 1, timed, UDPIPE_METRICS))
    return entries


def _table(bench: Bench, test: TestSet, title: str, entries: list[Entry], metrics: list[str]) -> None:
    rows = []
    for entry in entries:
        scores = _scores(bench, test, entry.speed.whole.output)
        rows.append(
            [
                entry.name,
                str(entry.cores),
                report.count(test.word_count / entry.speed.whole.seconds),
                report.count(test.word_count / entry.speed.parsing_seconds),
                *(f"{scores[metric]:.2f}" if metric in entry.metrics else "" for metric in metrics),
            ]
        )
    report.table([title, "Cores", "Words a second", "Without loading", *(HEADINGS[metric] for metric in metrics)], rows)


def _scores(bench: Bench, test: TestSet, conllu: str) -> dict[str, float]:
    system = test.folder / "system.conllu"
    system.write_text(conllu + "\n\n", encoding="utf-8")
    printed = process.output([bench.binary, "eval", "--preset", "ud", "--format", "json", test.gold, system])
    return {metric: score["percent"] for metric, score in json.loads(printed)["systems"][0]["scores"].items()}
