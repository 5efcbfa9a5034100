"""Times a parser's encoder alone, in the Python that has ONNX Runtime, on one core, and prints JSON.

Arguments: the parser's folder and a CoNLL-U file. The weights are random, which does not change the time.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy
import onnx
import onnxruntime
import zstandard
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer

from . import treebank

SENTENCES_IN_BATCH = 12
SUBWORDS_PER_WORD = 4
RUNS = 3
# It holds ONNX Runtime's own fused operations.
FUSED = "com.microsoft"


class Graph:
    """An encoder in the operations that ONNX Runtime's optimiser for transformers would leave."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.random = numpy.random.default_rng(1)

    def weight(self, *shape: int) -> str:
        name = f"weight{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(self.random.normal(0, 0.05, shape).astype("float32"), name))
        return name

    def add(self, operation: str, inputs: list[str], domain: str = FUSED, **attributes: int) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, inputs, [output], None, None, domain, None, **attributes))
        return output

    def product(self, vectors: str, inputs: int, outputs: int) -> str:
        return self.add("MatMul", [vectors, self.weight(inputs, outputs)], domain="")

    def block(self, vectors: str, width: int, inner: int, heads: int) -> str:
        def normed(change: str, before: str) -> str:
            return self.add("SkipLayerNormalization", [change, before, *(self.weight(width) for _ in range(3))])

        projection = [self.weight(width, 3 * width), self.weight(3 * width)]
        mixed = self.add("Attention", [vectors, *projection, "lengths"], num_heads=heads)
        vectors = normed(self.product(mixed, width, width), vectors)
        widened = self.add("BiasGelu", [self.product(vectors, width, inner), self.weight(inner)])
        return normed(self.product(widened, inner, width), vectors)


def encoder(config: dict[str, int]) -> onnx.ModelProto:
    graph = Graph()
    width = config["hidden_size"]
    vectors = "subwords"
    for _ in range(config["num_hidden_layers"]):
        vectors = graph.block(vectors, width, config["intermediate_size"], config["num_attention_heads"])
    shape: list[str | int] = ["sentences", "length", width]
    inputs = [
        helper.make_tensor_value_info("subwords", onnx.TensorProto.FLOAT, shape),
        helper.make_tensor_value_info("lengths", onnx.TensorProto.INT32, ["sentences"]),
    ]
    outputs = [helper.make_tensor_value_info(vectors, onnx.TensorProto.FLOAT, shape)]
    whole = helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.weights)
    operations = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(whole, opset_imports=operations, ir_version=9)


def batches(folder: Path, corpus: Path, width: int) -> list[dict[str, NDArray[numpy.generic]]]:
    with (folder / "tokenizer.json.zst").open("rb") as file:
        settings = json.load(zstandard.ZstdDecompressor().stream_reader(file))
    tokenizer = Tokenizer.from_str(json.dumps(settings | {"padding": None}))

    def length(words: list[str]) -> int:
        counts = (len(tokenizer.encode(word, add_special_tokens=False).ids) for word in words)
        return 2 + sum(min(count, SUBWORDS_PER_WORD) for count in counts)

    lengths = sorted(length(sentence.words) for sentence in treebank.read(corpus))
    random = numpy.random.default_rng(1)
    made: list[dict[str, NDArray[numpy.generic]]] = []
    for start in range(0, len(lengths), SENTENCES_IN_BATCH):
        some = lengths[start : start + SENTENCES_IN_BATCH]
        subwords = random.normal(0, 1, (len(some), some[-1], width)).astype("float32")
        made.append({"subwords": subwords, "lengths": numpy.array(some, "int32")})
    return made


def seconds(model: Path, work: list[dict[str, NDArray[numpy.generic]]]) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(model), options)
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        for batch in work:
            session.run(None, batch)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(folder: Path, corpus: Path) -> None:
    config = json.loads((folder / "model.json").read_text(encoding="utf-8"))["encoder"]
    work = batches(folder, corpus, config["hidden_size"])
    with tempfile.TemporaryDirectory() as scratch:
        floats = Path(scratch, "floats.onnx")
        eight_bits = Path(scratch, "eight-bits.onnx")
        onnx.save(encoder(config), floats)
        # Without the reduced range, its products overflow on AVX2.
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            floats, eight_bits, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8, extra_options=options
        )
        timed = {"floats": seconds(floats, work), "eight bits": seconds(eight_bits, work)}
    print(json.dumps({"version": onnxruntime.__version__, "seconds": timed}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
