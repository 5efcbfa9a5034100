#!/usr/bin/env python3
"""Prints the list of common English words: one a line, in lower case, the commonest first.

PARSELENS_TEST_DATA names the folder of test data. NOTICE.md has the list's credit and licence.
"""

import gzip
import os
import re
import sys
from collections import Counter
from pathlib import Path

SIZE = 16_000
# Short strings turn up by chance ("de", "la", "der"), so they need more uses in lower case. By length:
FEWEST_USES = {2: 200, 3: 20}
FEWEST_USES_OTHERWISE = 2


def main() -> None:
    files = sorted(Path(os.environ.get("PARSELENS_TEST_DATA", ""), "data", "text").glob("*.txt.gz"))
    if not files:
        sys.exit("set PARSELENS_TEST_DATA to the folder of test data, as docs/architecture.md describes")
    uses: Counter[str] = Counter()
    any_case: Counter[str] = Counter()
    genres: Counter[str] = Counter()
    for file in files:
        found = re.findall(r"[^\W\d_]{2,}", gzip.decompress(file.read_bytes()).decode())
        words = [word for word in found if word.isascii()]
        uses.update(words)
        any_case.update(map(str.lower, words))
        genres.update(set(words))
    kept = [w for w, n in uses.items() if w.islower() and n >= FEWEST_USES.get(len(w), FEWEST_USES_OTHERWISE)]
    kept.sort(key=lambda word: (-any_case[word] * genres[word], word))
    print("\n".join(kept[:SIZE]))


if __name__ == "__main__":
    main()
