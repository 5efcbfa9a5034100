"""Inputs that are small in every dimension but one."""

import io
import random
import zipfile
from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    sentences: int = 12
    words_in_a_sentence: int = 8
    first_sentences_words: int = 8
    root_words_length: int = 4
    labels_length: int = 4
    distinct_labels: int = 4
    distinct_tags: int = 4
    document_names_length: int = 4
    documents: int = 1
    systems: int = 2
    folders_in_a_path: int = 1
    phrases_around_a_sentence: int = 1
    terms_in_a_query: int = 1
    pairs_in_a_map: int = 1
    treebanks: int = 2
    characters_of_text: int = 100


# Each is the smaller size of its dimension, and what else must be large for that to tell. Ten times it is within the
# default limits.
DIMENSIONS: dict[str, dict[str, int]] = {
    "sentences": {"sentences": 500},
    "words_in_a_sentence": {"words_in_a_sentence": 15},
    "first_sentences_words": {"first_sentences_words": 900},
    "root_words_length": {"root_words_length": 1500, "first_sentences_words": 600},
    "labels_length": {"labels_length": 24, "first_sentences_words": 600},
    "distinct_labels": {"distinct_labels": 95, "sentences": 300, "systems": 8},
    "distinct_tags": {"distinct_tags": 200, "sentences": 300, "systems": 8},
    "document_names_length": {"document_names_length": 50_000, "sentences": 2000},
    "documents": {"documents": 200, "sentences": 2000},
    "systems": {"systems": 6, "sentences": 100},
    "folders_in_a_path": {"folders_in_a_path": 45, "systems": 20},
    "phrases_around_a_sentence": {"phrases_around_a_sentence": 90},
    "terms_in_a_query": {"terms_in_a_query": 3, "sentences": 2000},
    "pairs_in_a_map": {"pairs_in_a_map": 50, "sentences": 300},
    "treebanks": {"treebanks": 20},
    "characters_of_text": {"characters_of_text": 2000},
}


def _lengths(shape: Shape) -> list[int]:
    first = max(shape.first_sentences_words, shape.words_in_a_sentence)
    return [first] + [shape.words_in_a_sentence] * (shape.sentences - 1)


def _form(shape: Shape, sentence: int, word: int) -> str:
    return "a" * shape.root_words_length if (sentence, word) == (0, 1) else f"w{(sentence + word) % 50}"


def treebank(shape: Shape, system: int | None) -> bytes:
    """Gold's words all depend on the first. A system moves and relabels a fifth of them."""
    chance = random.Random(system)
    lines = []
    count = 0
    for sentence, length in enumerate(_lengths(shape)):
        if sentence % (shape.sentences // shape.documents) == 0:
            lines.append(f"# newdoc id = {'d' * shape.document_names_length}{sentence}")
        for word in range(1, length + 1):
            count += 1
            is_wrong = system is not None and chance.random() < 0.2
            head = 0 if word == 1 else word - 1 if is_wrong else 1
            kind = chance.randrange(shape.distinct_labels) if is_wrong else count % shape.distinct_labels
            label = "root" if word == 1 else f"{kind:l>{shape.labels_length}}"
            tags = f"{'VERB' if word == 1 else 'NOUN'}\tT{count % shape.distinct_tags}"
            lines.append(f"{word}\t{_form(shape, sentence, word)}\t_\t{tags}\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    return "\n".join([*lines, ""]).encode()


def phrases(shape: Shape, label: str) -> bytes:
    depth = shape.phrases_around_a_sentence
    lines = []
    for sentence, length in enumerate(_lengths(shape)):
        words = " ".join(f"(NN {_form(shape, sentence, word)})" for word in range(1, length + 1))
        lines.append(f"(S {f'({label} ' * depth}{words}{')' * depth})\n")
    return "".join(lines).encode()


def packed(members: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def files(shape: Shape) -> dict[str, bytes]:
    """Everything that the routes and commands are given, by its file's name."""
    gold = treebank(shape, None)
    systems = [treebank(shape, system) for system in range(shape.systems)]
    in_suite = range(shape.treebanks)
    return {
        "gold.conllu": gold,
        "systems.zip": packed(
            {f"{'a/' * shape.folders_in_a_path}s{at}.conllu": content for at, content in enumerate(systems)}
        ),
        "gold.mrg": phrases(shape, "NP"),
        "other.mrg": phrases(shape, "VP"),
        "suite-gold.zip": packed({f"t{number}.conllu": gold for number in in_suite}),
        **{f"run{at}.zip": packed({f"t{number}.conllu": systems[at] for number in in_suite}) for at in (0, 1)},
        "text.txt": ("The heron caught a fish. " * (shape.characters_of_text // 25)).encode(),
    }


def settings(shape: Shape) -> dict[str, str]:
    return {
        "map": ",".join(f"x{number}=y" for number in range(shape.pairs_in_a_map)),
        "only": " or ".join(['form~"(?i)[a-z].*"'] * shape.terms_in_a_query),
    }
