"""Gives tagged sentences new trees, in the Python that has UDPipe, and prints CoNLL-U.

Arguments: the model, and a CoNLL-U file.
"""

import sys
from pathlib import Path

from ufal.udpipe import Model, Pipeline, ProcessingError


def main(model_file: str, path: Path) -> None:
    model = Model.load(model_file)
    if not model:
        sys.exit(f"{model_file} is not a UDPipe model")
    pipeline = Pipeline(model, "conllu", Pipeline.NONE, Pipeline.DEFAULT, "conllu")
    error = ProcessingError()
    parsed = pipeline.process(path.read_text(encoding="utf-8"), error)
    if error.occurred():
        sys.exit(error.message)
    print(parsed, end="")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
