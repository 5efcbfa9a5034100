"""Writes the list of lemmas that the English recipes name: python3 lemmas.py /usr/share/wordnet > wordnet.txt"""

from __future__ import annotations

import sys
from pathlib import Path

CLASSES = {"adj": "ADJ", "adv": "ADV", "noun": "NOUN", "verb": "VERB"}


def lines(wordnet: Path, name: str) -> list[str]:
    """A line for each lemma of one word, with its irregular forms."""
    entries = (wordnet / f"index.{name}").read_text(encoding="ascii").splitlines()
    words = [entry.split()[0] for entry in entries if not entry.startswith(" ")]
    forms: dict[str, list[str]] = {word: [] for word in words if word.isalpha() and len(word) > 1}
    for exception in (wordnet / f"{name}.exc").read_text(encoding="ascii").splitlines():
        form, *lemmas = exception.split()
        for lemma in lemmas:
            if lemma in forms and lemma != form:
                forms[lemma].append(form)
    return ["\t".join([CLASSES[name], lemma, *irregular]) for lemma, irregular in forms.items()]


if __name__ == "__main__":
    for part_of_speech in CLASSES:
        print(*lines(Path(sys.argv[1]), part_of_speech), sep="\n")
