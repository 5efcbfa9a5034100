#!/usr/bin/env python3
"""Turns FrameNet 1.7's full text into what recipe.toml reads: corpora, two parsers' trees, and a table of frames.

It needs spaCy with en_core_web_sm, and ufal.udpipe. PARSELENS_TEST_DATA names the folder of test data.
"""

import argparse
import json
import os
import re
import tarfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import spacy
from mend import mended
from spacy.tokens import Doc
from ufal import udpipe

NAMESPACES = {"": "http://framenet.icsi.berkeley.edu"}
LONGEST_MEANING = 160


@dataclass
class Instance:
    unit: str
    frame: str
    # Each element's name, first word and last word, in the order of the sentence.
    spans: list[tuple[str, int, int]]


@dataclass
class Sentence:
    words: list[str]
    # By the target's first word.
    instances: dict[int, Instance] = field(default_factory=dict)

    def elements(self) -> list[tuple[int, range]]:
        """Each element's target and words."""
        return [
            (word, range(first, last + 1))
            for word, instance in self.instances.items()
            for _, first, last in instance.spans
        ]


def first_sentence(owner: Element) -> str:
    markup = owner.findtext("definition", "", NAMESPACES).split("<ex>")[0]
    text = " ".join(re.sub(r"<[^>]*>", "", markup).split())
    sentence = re.split(r"(?<=[.:])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z'])", text)[0].rstrip(":")
    return sentence if len(sentence) <= LONGEST_MEANING else sentence[:LONGEST_MEANING].rsplit(" ", 1)[0] + "…"


def unit_name(name: str) -> str:
    """`give_up.v` for "give up.v", and `bank.n` for "bank_(of a river).n"."""
    lemma, _, tag = name.lower().rpartition(".")
    plain = re.sub(r"[_ ]*[(\[].*[)\]]", "", lemma) or lemma
    return "_".join(plain.split()) + "." + tag


def describe_element(element: Element) -> dict[str, object]:
    kind = element.attrib["coreType"]
    described = {"name": element.attrib["name"], "core": kind.startswith("Core"), "meaning": first_sentence(element)}
    return {**described, "unexpressed": True} if kind == "Core-Unexpressed" else described


def describe_frame(frame: Element) -> dict[str, object]:
    elements = [describe_element(element) for element in frame.findall("FE", NAMESPACES)]
    units = sorted({unit_name(unit.attrib["name"]) for unit in frame.findall("lexUnit", NAMESPACES)})
    return {"gloss": first_sentence(frame), "elements": elements, "units": units}


def read_sentence(sentence: Element, names: dict[str, set[str]], counts: Counter[str]) -> list[Sentence]:
    """A corpus has one predicate to a word, so the sentence repeats where two targets begin at the same word."""
    tokens = list(re.finditer(r"\S+", sentence.findtext("text", "", NAMESPACES)))

    def spans(instance: Element, layer: str) -> list[tuple[str, int, int]]:
        found = []
        for label in instance.findall(f"layer[@name='{layer}'][@rank='1']/label[@start]", NAMESPACES):
            start = int(label.attrib["start"])
            end = int(label.attrib["end"])
            covered = [word for word, token in enumerate(tokens) if token.start() <= end and start < token.end()]
            found += [(label.attrib["name"], covered[0], covered[-1])] if covered else []
        return sorted(found, key=lambda span: (span[1], -span[2]))

    copies: list[Sentence] = []
    for instance in sentence.findall("annotationSet[@frameName]", NAMESPACES):
        frame = instance.attrib["frameName"]
        target = spans(instance, "Target")
        if instance.get("status") == "UNANN" or not target or frame not in names:
            counts["instances left out: unannotated, or without a target or a known frame"] += 1
            continue
        kept: list[tuple[str, int, int]] = []
        for name, first, last in spans(instance, "FE"):
            if name not in names[frame] or (kept and first <= kept[-1][2]):
                counts["spans left out: overlapping, or not of their frame"] += 1
            else:
                kept.append((f"C-{name}" if any(name == other[0] for other in kept) else name, first, last))
        word = target[0][1]
        if all(word in copy.instances for copy in copies):
            copies.append(Sentence([token.group() for token in tokens]))
        free = next(copy for copy in copies if word not in copy.instances)
        free.instances[word] = Instance(unit_name(instance.attrib["luName"]), frame, kept)
        counts.update({"instances": 1, "spans": len(kept)})
    return copies


def corpus_block(sentence: Sentence, doc: Doc) -> str:
    rows = []
    for word, token in enumerate(doc):
        evoked = sentence.instances.get(word)
        cells = ["framenet", "0", str(word), token.text, token.tag_, "-"]
        cells += [evoked.unit, evoked.frame] if evoked else ["-", "-"]
        cells += ["-", "-", "*"]
        for _, instance in sorted(sentence.instances.items()):
            opening = "".join(f"({name}" for name, first, _ in instance.spans if first == word)
            cells.append(opening + "*" + ")" * any(last == word for _, _, last in instance.spans))
        rows.append("\t".join([*cells, "-"]) + "\n")
    return "".join(rows) + "\n"


def tree_block(doc: Doc) -> str:
    rows = []
    for token in doc:
        head = 0 if token.head == token else token.head.i + 1
        cells = [token.i + 1, token.text, token.lemma_, token.pos_, token.tag_, str(token.morph) or "_"]
        rows.append("\t".join(map(str, [*cells, head, token.dep_.lower(), "_", "_"])) + "\n")
    return "".join(rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder to write to")
    output = parser.parse_args().output
    if "PARSELENS_TEST_DATA" not in os.environ:
        parser.error("set PARSELENS_TEST_DATA to the folder of test data, as docs/architecture.md describes")
    data = Path(os.environ["PARSELENS_TEST_DATA"]) / "data"
    with tarfile.open(data / "framenet/fndata-1.7.tar.gz") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.name.endswith(".xml")}
    roots = (ElementTree.fromstring(text) for name, text in sorted(files.items()) if "/frame/" in name)
    frames = {root.attrib["name"]: describe_frame(root) for root in roots}
    names = {name: {element["name"] for element in frame["elements"]} for name, frame in frames.items()}
    output.mkdir(parents=True, exist_ok=True)
    (output / "frames.json").write_text(json.dumps(frames, indent=1, ensure_ascii=False), encoding="utf-8")

    english = spacy.load("en_core_web_sm", exclude=["ner"])
    model = udpipe.Model.load(str(data / "udpipe/swap.udpipe"))
    reparse = udpipe.Pipeline(model, "conllu", udpipe.Pipeline.NONE, udpipe.Pipeline.DEFAULT, "conllu")
    splits = [line.split("\t") for line in (data / "framenet/splits.tsv").read_text(encoding="utf-8").splitlines()]
    for split in ("train", "dev", "test"):
        counts: Counter[str] = Counter()
        documents = (
            ElementTree.fromstring(files[f"fndata-1.7/fulltext/{name}"])
            for name, assigned in splits
            if assigned == split
        )
        elements = (sentence for document in documents for sentence in document.findall("sentence", NAMESPACES))
        sentences = [copy for sentence in elements for copy in read_sentence(sentence, names, counts)]
        # Marking the starts keeps spaCy from cutting a sentence in two.
        given = (
            Doc(english.vocab, sentence.words, sent_starts=[1] + [-1] * (len(sentence.words) - 1))
            for sentence in sentences
        )
        docs = list(english.pipe(given))
        parsed = "".join(map(tree_block, docs))
        (output / f"{split}.conll").write_text("".join(map(corpus_block, sentences, docs)), encoding="utf-8")
        for name, trees in (("spacy", parsed), ("udpipe", reparse.process(parsed))):
            (output / f"{split}.{name}.conllu").write_text(trees, encoding="utf-8")
            if split == "train":
                pairs = zip(trees.strip().split("\n\n"), sentences, strict=True)
                text = "".join(mended(block, sentence.elements()) for block, sentence in pairs)
                (output / f"{split}.{name}.mended.conllu").write_text(text, encoding="utf-8")
        print(f"{split}: {len(sentences)} sentences;", "; ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
