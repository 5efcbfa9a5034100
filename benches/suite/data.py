"""A gold treebank and ten systems at the size of DEPENDABLE's study, made by repeating a smaller set."""

import gzip
import random
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import report
from .bench import Bench

SOURCE = "parses/ewt-dev-gold-tokens"
# Each further system is a real one with this share of its words edited.
EDITED = {
    "edited-1": ("udpipe-swap", 0.02),
    "edited-2": ("udpipe-link2", 0.04),
    "edited-3": ("udpipe-projective", 0.06),
    "edited-4": ("udpipe-swap", 0.10),
}
HEAD = 6
LABEL = 7
WORD_LINE = re.compile(r"\d+\t")


@dataclass(frozen=True)
class Files:
    gold: Path
    systems: list[Path]

    @classmethod
    def within(cls, folder: Path) -> "Files":
        paths = {system_name(path): path for path in sorted(folder.glob("*.conllu*"))}
        return cls(paths.pop("gold"), list(paths.values()))

    @property
    def names(self) -> list[str]:
        return [system_name(path) for path in self.systems]

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in [self.gold, *self.systems])


def system_name(path: Path) -> str:
    return path.name.partition(".")[0]


def repeated(bench: Bench, copies: int) -> Files:
    folder = bench.work / "data" / f"x{copies}"
    if not folder.exists():
        # The folder gets its name last, so that an interrupted run leaves nothing that looks finished.
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name, text in _originals(bench).items():
            with (draft / f"{name}.conllu").open("w", encoding="utf-8") as file:
                for copy in range(copies):
                    file.write(re.sub(r"(# sent_id = .*)", rf"\g<1>.{copy + 1}", text))
        draft.rename(folder)
    return Files.within(folder)


def word_lines_only(path: Path) -> Path:
    """A copy without comments, multiword tokens and empty nodes, since `conllu accuracy` refuses ids such as `3-4`."""
    copy = path.parent / "words" / path.name
    if not copy.exists():
        copy.parent.mkdir(exist_ok=True)
        draft = copy.with_suffix(".draft")
        with path.open(encoding="utf-8") as source, draft.open("w", encoding="utf-8") as target:
            target.writelines(line for line in source if line == "\n" or WORD_LINE.match(line))
        draft.rename(copy)
    return copy


def _originals(bench: Bench) -> dict[str, str]:
    paths = sorted((bench.test_data / SOURCE).glob("*.conllu.gz"))
    texts = {system_name(path): gzip.decompress(path.read_bytes()).decode() for path in paths}
    for name, (real, share) in EDITED.items():
        chance = random.Random(name)
        sentences = texts[real].rstrip("\n").split("\n\n")
        texts[name] = "".join(_edit(sentence, share, chance) + "\n\n" for sentence in sentences)
    return texts


def _edit(sentence: str, share: float, chance: random.Random) -> str:
    """Relabels words, or moves them under a word outside their own subtree. The root stays, so a tree stays a tree."""
    lines = [line.split("\t") for line in sentence.split("\n")]
    words = {cells[0]: cells for cells in lines if cells[0].isdigit()}
    dependents = [cells for cells in words.values() if cells[HEAD] != "0"]

    def is_under(word: str, top: str) -> bool:
        while word not in (top, "0"):
            word = words[word][HEAD]
        return word == top

    for cells in dependents:
        if chance.random() >= share:
            continue
        if chance.random() < 0.5:
            cells[LABEL] = chance.choice(dependents)[LABEL]
        else:
            heads = [word for word in words if not is_under(word, cells[0])]
            # Parsers mostly err by a few words.
            weights = [1 / (int(head) - int(cells[0])) ** 2 for head in heads]
            cells[HEAD] = chance.choices(heads, weights)[0]
    return "\n".join("\t".join(cells) for cells in lines)


def run(bench: Bench) -> None:
    files = repeated(bench, bench.repeat)
    with files.gold.open(encoding="utf-8") as gold:
        words = sum(1 for line in gold if WORD_LINE.match(line))
    report.note(
        f"Gold and {len(files.systems)} systems of {words:,} words each, "
        f"{report.megabytes(files.size)} in all, are in {files.gold.parent}."
    )
