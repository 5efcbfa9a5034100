"""Times the parser's network, in the Python that has PyTorch, and prints JSON.

Arguments: the parser's folder, its tokenizer, a CoNLL-U file, and the number of threads.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import torch
import zstandard
from tokenizers import Tokenizer

from . import treebank
from .torch_batch import Batch, batches, subwords
from .torch_network import Network

# The best size depends on the processor's caches.
BATCH_SUBWORDS = (384, 1_024, 3_072)
RUNS = 3


def unpacked(path: Path) -> str:
    if path.suffix != ".zst":
        return path.read_text(encoding="utf-8")
    with path.open("rb") as file:
        content: bytes = zstandard.ZstdDecompressor().stream_reader(file).read()
    return content.decode()


def seconds(network: Network, work: list[Batch]) -> float:
    with torch.inference_mode():
        start = time.perf_counter()
        for batch in work:
            network(batch)
        return time.perf_counter() - start


def main(model: Path, tokenizer_file: Path, corpus: Path, threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    manifest = json.loads((model / "model.json").read_text(encoding="utf-8"))
    vocabulary = json.loads(unpacked(model / "lists.json.zst"))["vocabulary"]
    tokenizer = Tokenizer.from_str(unpacked(tokenizer_file))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    classes = {name: len(members) for name, members in vocabulary.items()}
    network = Network(manifest["encoder"], manifest["network"], classes, tokenizer.get_vocab_size())
    sentences = [subwords(tokenizer, sentence.words) for sentence in treebank.read(corpus)]
    medians = {}
    for size in BATCH_SUBWORDS:
        work = batches(sentences, size)
        # Unlike our process, PyTorch has met every shape before its clock starts.
        seconds(network, work)
        medians[size] = statistics.median(seconds(network, work) for _ in range(RUNS))
    print(json.dumps({"version": torch.__version__, "seconds": medians}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
