"""Parses with spaCy. MODEL is the name of an installed pipeline, or its folder. This runs after common.py."""

# ruff: noqa: TC004 (at run time, the names of common.py are already defined)

import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from common import (
        BATCH_CHARACTERS,
        Sentence,
        Word,
        batches,
        exit_with_remedy,
        import_library,
        read_passages,
        read_sentences,
        run,
        single_spaced,
    )


def load(spacy: Any, model: str) -> Any:
    if not spacy.util.is_package(model) and not os.path.exists(model):
        if not model.isidentifier():
            sys.exit(f"There is no spaCy pipeline at {model}.")
        exit_with_remedy(f"spaCy does not have the model {model}.", "-m", "spacy", "download", model)
    return spacy.load(model, exclude=["ner", "entity_ruler", "entity_linker", "textcat", "textcat_multilabel"])


def pieces(paragraph: str, limit: int) -> Iterator[str]:
    """Cuts a paragraph that is over the limit, where a sentence seems to end if it can, or else at a space."""
    start = 0
    while len(paragraph) - start > limit:
        window = paragraph[start : start + limit]
        sentence_end = max(window.rfind(mark) for mark in (". ", "? ", "! ", "\u3002")) + 1
        length = sentence_end or window.rfind(" ") + 1 or limit
        if piece := window[:length].strip(" "):
            yield piece
        start += length
    yield paragraph[start:].strip(" ")


def pipe(nlp: Any, docs: Iterator[Any]) -> Iterator[Any]:
    for batch in batches(docs, lambda doc: doc[-1].idx + len(doc[-1])):
        for doc in nlp.pipe(batch):
            if not doc.has_annotation("DEP"):
                sys.exit("This spaCy pipeline has no dependency parser.")
            yield doc


def as_one_sentence(doc: Any) -> Any:
    # Setting each token's is_sent_start instead would take quadratic time.
    starts = doc.to_array("SENT_START")
    starts.view("int64")[1:] = -1
    return doc.from_array(["SENT_START"], starts)


def to_doc(spacy: Any, nlp: Any, sentence: Sentence) -> Any:
    forms = [word.form for word in sentence.words]
    spaces = [word.space_after for word in sentence.words]
    return spacy.tokens.Doc(nlp.vocab, words=forms, spaces=spaces)


def annotate(sentence: Sentence, tokens: list[Any]) -> Sentence:
    """Copies each token's analysis to its word. A word whose head is not among them takes its nearest ancestor."""
    ids = {token.i: word_id for word_id, token in enumerate(tokens, 1)}
    for word, token in zip(sentence.words, tokens):
        word.lemma = token.lemma_
        word.upos = token.pos_
        word.xpos = token.tag_
        word.feats = str(token.morph)
        word.head = next((ids[ancestor.i] for ancestor in token.ancestors if ancestor.i in ids), 0)
        word.label = token.dep_ if word.head else "ROOT"
    return sentence


def has_space_after(token: Any) -> bool:
    return bool(token.whitespace_ or token.i == len(token.doc) - 1 or not single_spaced(token.nbor().text))


def from_span(span: Any) -> Sentence:
    """The sentence without spaCy's white-space tokens."""
    tokens = [token for token in span if single_spaced(token.text)]
    return annotate(Sentence([Word(token.text, has_space_after(token)) for token in tokens]), tokens)


def parse(model: str, kind: str, text: str) -> Iterator[Sentence]:
    spacy = import_library("spacy")
    nlp = load(spacy, model)
    if kind == "text":
        limit = min(nlp.max_length, BATCH_CHARACTERS)
        docs = (nlp.make_doc(piece) for passage in read_passages(text, kind) for piece in pieces(passage, limit))
        for doc in pipe(nlp, docs):
            yield from (sentence for sentence in map(from_span, doc.sents) if sentence.words)
    elif kind == "lines":
        # Unlike make_doc, the tokeniser takes a line that is over max_length.
        docs = (as_one_sentence(nlp.tokenizer(line)) for line in read_passages(text, kind))
        yield from map(from_span, pipe(nlp, docs))
    else:
        sentences = read_sentences(text, kind)
        docs = (as_one_sentence(to_doc(spacy, nlp, sentence)) for sentence in sentences)
        for sentence, doc in zip(sentences, pipe(nlp, docs)):
            yield annotate(sentence, list(doc))


if __name__ == "__main__":
    run(parse)
