"""What the adapters share: reading the input, and writing CoNLL-U.

The program runs `PYTHON -c SCRIPT MODEL FROM`, where SCRIPT is this file followed by one adapter. FROM is the kind of
input: `text`, `lines`, `tokens` or `words`. All of SCRIPT is ASCII, or Python could not decode it in every locale.
"""

from __future__ import annotations

import os
import sys

# `-c` looks for modules in the working directory first, where a user's own spacy.py would hide the library.
sys.path[:] = [folder for folder in sys.path if folder not in ("", os.getcwd())]

import importlib
import re
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

Item = TypeVar("Item")

# Enough for each library to fill its own batches, while memory does not grow with the input.
BATCH_CHARACTERS = 100_000
# Unicode's white space. Python's own also has four control characters, which the words must still spell.
WHITE_SPACE = re.compile(r"[^\S\x1c-\x1f]+")


@dataclass
class Word:
    form: str
    space_after: bool = True
    lemma: str = ""
    upos: str = ""
    xpos: str = ""
    feats: str = ""
    head: int = 0
    label: str = ""


@dataclass
class Multiword:
    """A token that stands for the words whose ids run from `first` to `last`."""

    first: int
    last: int
    form: str
    space_after: bool = True


@dataclass
class Sentence:
    words: list[Word] = field(default_factory=list)
    multiwords: list[Multiword] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    def text(self) -> str:
        tokens: dict[int, Word | Multiword] = dict(enumerate(self.words, 1))
        for multiword in self.multiwords:
            tokens[multiword.first] = multiword
            for word_id in range(multiword.first + 1, multiword.last + 1):
                del tokens[word_id]
        return "".join(token.form + (" " if token.space_after else "") for token in tokens.values()).rstrip(" ")


def exit_with_remedy(problem: str, *arguments: str) -> NoReturn:
    """Exits with one line, which ends in the command that runs this Python with `arguments`."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    sys.exit(f"{problem} To install it, run: {join([sys.executable, *arguments])}")


def import_library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        # A library that lacks one of its own dependencies is better explained by the traceback.
        if error.name not in (name, name.partition(".")[0]):
            raise
        exit_with_remedy(f"This Python does not have {name}.", "-m", "pip", "install", name)


def single_spaced(text: str) -> str:
    return WHITE_SPACE.sub(" ", text).strip(" ")


def read_passages(text: str, kind: str) -> list[str]:
    """The paragraphs of `text` or the sentences of `lines`, for a library's tokeniser."""
    lines = [single_spaced(line) for line in text.split("\n")]
    if kind == "lines":
        return [line for line in lines if line]
    paragraphs = [single_spaced(paragraph) for paragraph in "\n".join(lines).split("\n\n")]
    return [paragraph for paragraph in paragraphs if paragraph]


def read_sentences(text: str, kind: str) -> list[Sentence]:
    """The sentences of `tokens` or `words`, which no library may tokenise again."""
    if kind == "tokens":
        lines = text.replace("\t", " ").split("\n")
        sentences = [Sentence([Word(form) for form in line.split(" ") if form]) for line in lines]
    else:
        sentences = [read_conllu_sentence(block) for block in re.split(r"\n\s*\n", text)]
    return [sentence for sentence in sentences if sentence.words]


def read_conllu_sentence(block: str) -> Sentence:
    sentence = Sentence()
    for line in block.split("\n"):
        if line.startswith("#"):
            sentence.comments.append(line)
        elif line.strip():
            word_id, form, *rest = line.split("\t")
            space_after = not rest or "SpaceAfter=No" not in rest[-1].split("|")
            if "-" in word_id:
                first, last = word_id.split("-")
                sentence.multiwords.append(Multiword(int(first), int(last), form, space_after))
            elif "." not in word_id:
                sentence.words.append(Word(form, space_after))
    return sentence


def batches(items: Iterable[Item], length_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    characters = 0
    for item in items:
        length = length_of(item)
        if batch and characters + length > BATCH_CHARACTERS:
            yield batch
            batch = []
            characters = 0
        batch.append(item)
        characters += length
    if batch:
        yield batch


def join_roots(sentence: Sentence) -> None:
    """Attaches any later root to the first, since a parser may leave a sentence in pieces."""
    roots = [word_id for word_id, word in enumerate(sentence.words, 1) if word.head == 0]
    for word_id in roots[1:]:
        word = sentence.words[word_id - 1]
        word.head = roots[0]
        word.label = "dep"


def conllu_line(columns: list[str], space_after: bool) -> str:
    misc = "_" if space_after else "SpaceAfter=No"
    return "\t".join([column or "_" for column in columns] + ["_"] * (9 - len(columns)) + [misc])


def conllu(sentence: Sentence) -> str:
    lines = list(sentence.comments)
    multiwords = {multiword.first: multiword for multiword in sentence.multiwords}
    for word_id, word in enumerate(sentence.words, 1):
        if multiword := multiwords.get(word_id):
            lines.append(conllu_line([f"{word_id}-{multiword.last}", multiword.form], multiword.space_after))
        columns = [str(word_id), word.form, word.lemma, word.upos, word.xpos, word.feats, str(word.head), word.label]
        lines.append(conllu_line(columns, word.space_after))
    return "\n".join(lines) + "\n\n"


def run(parse: Callable[[str, str, str], Iterable[Sentence]]) -> None:
    """Writes the sentences of `parse(model, kind, text)`, which must not have imported its library yet."""
    model, kind = sys.argv[1:]
    if kind not in ("text", "lines", "tokens", "words"):
        sys.exit(f"The input must be text, lines, tokens or words, not {kind}.")

    # Each of these would overrule OMP_NUM_THREADS, or belongs to a library that ignores it.
    if threads := os.environ.get("OMP_NUM_THREADS"):
        for name in ("MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
            os.environ[name] = threads

    with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as source:
        text = source.read()

    with open(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", newline="\n") as output:
        # From here on, whatever a library prints, from Python or from C, goes to standard error.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        sys.stdout = sys.stderr
        for sentence in parse(model, kind, text):
            join_roots(sentence)
            if kind != "words":
                sentence.comments.append(f"# text = {sentence.text()}")
            output.write(conllu(sentence))
