"""Parses with Stanza. MODEL is a language whose models have been downloaded. This runs after common.py."""

# ruff: noqa: TC004 (at run time, the names of common.py are already defined)

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from common import (
        Multiword,
        Sentence,
        Word,
        batches,
        exit_with_remedy,
        import_library,
        read_passages,
        read_sentences,
        run,
    )


def load(stanza: Any, language: str, kind: str) -> Any:
    try:
        # Stanza adds `mwt` when it tokenises a language that needs it.
        return stanza.Pipeline(
            language,
            processors="tokenize,pos,lemma,depparse",
            tokenize_no_ssplit=kind == "lines",
            tokenize_pretokenized=kind in ("tokens", "words"),
            download_method=None,
            use_gpu=False,
            logging_level="ERROR",
        )
    except FileNotFoundError:
        download = f'import stanza; stanza.download("{language}")'
        exit_with_remedy(f"Stanza does not have the model for {language}.", "-c", download)


def annotate(sentence: Sentence, parsed: Any) -> Sentence:
    for word, analysis in zip(sentence.words, parsed.words):
        word.lemma = analysis.lemma or ""
        word.upos = analysis.upos or ""
        word.xpos = analysis.xpos or ""
        word.feats = analysis.feats or ""
        word.head = analysis.head
        word.label = analysis.deprel or ""
    return sentence


def from_document(document: Any) -> Iterator[Sentence]:
    """Takes each token's form from the text, since Stanza drops control characters and rewrites very long tokens."""
    text = document.text + " "
    if not document.sentences:
        yield Sentence([Word(document.text, label="root")])
        return
    starts = [token.start_char for token in document.iter_tokens()]
    spellings = (text[start:end] for start, end in zip([0, *starts[1:]], [*starts[1:], len(text)]))
    for parsed in document.sentences:
        sentence = Sentence()
        for token, spelling in zip(parsed.tokens, spellings):
            form = spelling.strip(" ")
            space_after = spelling.endswith(" ")
            if len(token.words) == 1:
                sentence.words.append(Word(form, space_after))
            else:
                sentence.multiwords.append(Multiword(token.words[0].id, token.words[-1].id, form, space_after))
                sentence.words.extend(Word(word.text) for word in token.words)
        yield annotate(sentence, parsed)


def parse(language: str, kind: str, text: str) -> Iterator[Sentence]:
    stanza = import_library("stanza")
    nlp = load(stanza, language, kind)
    if kind in ("text", "lines"):
        for passages in batches(read_passages(text, kind), len):
            for document in nlp.bulk_process(passages):
                yield from from_document(document)
    else:
        for sentences in batches(read_sentences(text, kind), lambda sentence: len(sentence.text())):
            document = stanza.Document([[{"text": word.form} for word in sentence.words] for sentence in sentences])
            yield from map(annotate, sentences, nlp(document).sentences)


if __name__ == "__main__":
    run(parse)
