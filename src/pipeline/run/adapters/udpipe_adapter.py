"""Parses with UDPipe 1. MODEL is a .udpipe file. This runs after common.py."""

# ruff: noqa: TC004 (at run time, the names of common.py are already defined)

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from common import Multiword, Sentence, Word, import_library, read_passages, read_sentences, run

PUBLISHED = "Models are published at https://ufal.mff.cuni.cz/udpipe/1/models"


def load(udpipe: Any, path: str) -> Any:
    if not os.path.isfile(path):
        sys.exit(f"There is no UDPipe model at {path}. {PUBLISHED}")
    model = udpipe.Model.load(path)
    if model is None:
        sys.exit(f"{path} is not a model that UDPipe 1 can read. {PUBLISHED}")
    probe = from_forms(udpipe, ["word"])
    if not model.tag(probe, model.DEFAULT):
        sys.exit(f"{path} has no tagger, and no choice of --from gives its parser the tags that it needs. {PUBLISHED}")
    if not model.parse(probe, model.DEFAULT):
        sys.exit(f"{path} has no parser. {PUBLISHED}")
    return model


def from_forms(udpipe: Any, forms: list[str]) -> Any:
    native = udpipe.Sentence()
    for form in forms:
        native.addWord(form)
    return native


def tokenise(udpipe: Any, tokeniser: Any, passage: str) -> Iterator[Any]:
    # Without the newline, the last word would have SpaceAfter=No.
    tokeniser.setText(passage + "\n")
    native = udpipe.Sentence()
    error = udpipe.ProcessingError()
    while tokeniser.nextSentence(native, error):
        yield native
        native = udpipe.Sentence()
    if error.occurred():
        sys.exit(f"UDPipe failed: {error.message}")


def words_of(native: Any) -> list[Any]:
    """Leaves out the artificial root. Indexing is used because SWIG's iterators end with a slow C++ exception."""
    words = native.words
    return [words[word_id] for word_id in range(1, len(words))]


def from_native(native: Any) -> Sentence:
    sentence = Sentence([Word(word.form, word.getSpaceAfter()) for word in words_of(native)])
    for index in range(len(native.multiwordTokens)):
        token = native.multiwordTokens[index]
        sentence.multiwords.append(Multiword(token.idFirst, token.idLast, token.form, token.getSpaceAfter()))
    return sentence


def annotate(udpipe: Any, model: Any, sentence: Sentence, native: Any) -> Sentence:
    error = udpipe.ProcessingError()
    if not (model.tag(native, model.DEFAULT, error) and model.parse(native, model.DEFAULT, error)):
        sys.exit(f"UDPipe failed: {error.message}")
    for word, analysis in zip(sentence.words, words_of(native)):
        word.lemma = analysis.lemma
        word.upos = analysis.upostag
        word.xpos = analysis.xpostag
        word.feats = analysis.feats
        word.head = analysis.head
        word.label = analysis.deprel
    return sentence


def parse(path: str, kind: str, text: str) -> Iterator[Sentence]:
    udpipe = import_library("ufal.udpipe")
    model = load(udpipe, path)
    if kind in ("text", "lines"):
        tokeniser = model.newTokenizer(model.TOKENIZER_PRESEGMENTED if kind == "lines" else model.DEFAULT)
        if tokeniser is None:
            sys.exit(f"{path} has no tokeniser, so it needs --from tokens or --from words.")
        for passage in read_passages(text, kind):
            for native in tokenise(udpipe, tokeniser, passage):
                yield annotate(udpipe, model, from_native(native), native)
    else:
        for sentence in read_sentences(text, kind):
            native = from_forms(udpipe, [word.form for word in sentence.words])
            yield annotate(udpipe, model, sentence, native)


if __name__ == "__main__":
    run(parse)
