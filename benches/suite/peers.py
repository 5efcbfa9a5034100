"""Installs the programs that we are compared with, once, into the work folder."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import report
from .bench import Command, Skipped

# The environment in which a peer's Python can run this suite's modules.
IMPORT_SUITE = {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
# The timing scripts use the API from before 1.0.
TOKENIZERS = "tokenizers<1"


def conllu(work: Path) -> Path:
    home = work / "peers" / "conllu-utils"
    build = work / "peers" / "conllu-utils-build"
    _install(home, [["cargo", "install", "conllu-utils", "--root", home, "--target-dir", build]])
    shutil.rmtree(build, ignore_errors=True)
    return home / "bin" / "conllu"


def udeval(work: Path) -> Path:
    home = work / "peers" / "udtools"
    _install(home, _pip(home, "udtools"))
    return home / "bin" / "udeval"


def pytorch(work: Path) -> Path:
    """A Python that has PyTorch. conda-forge comes first because PyPI's Linux build brings gigabytes of CUDA."""
    home = work / "peers" / "torch"
    others = ["numpy", TOKENIZERS, "zstandard"]
    _install(home, _conda(home, "pytorch-cpu", *others), _pip(home, "torch", *others))
    return home / "bin" / "python"


def spacy(work: Path) -> Path:
    """A Python that has spaCy and en_core_web_sm. The model is not on PyPI, so spaCy fetches it after pip."""
    home = work / "peers" / "spacy"
    python = home / "bin" / "python"
    download: Command = [python, "-m", "spacy", "download", "en_core_web_sm"]
    load: Command = [python, "-c", "import spacy; spacy.load('en_core_web_sm')"]
    # Some releases of spaCy import click without depending on it.
    conda = _conda(home, "python=3.11", "spacy-model-en_core_web_sm", "click")
    _install(home, [*conda, load], [*_pip(home, "spacy", "click"), download, load])
    return python


def onnx_runtime(work: Path) -> Path:
    """A Python that has ONNX Runtime."""
    home = work / "peers" / "onnxruntime"
    _install(home, _pip(home, "onnxruntime", "onnx", TOKENIZERS, "zstandard"))
    return home / "bin" / "python"


def udpipe(work: Path) -> Path:
    """A Python that has UDPipe 1."""
    home = work / "peers" / "udpipe"
    _install(home, _pip(home, "ufal.udpipe"))
    return home / "bin" / "python"


def if_installed(install: Callable[[Path], Path], work: Path) -> Path | None:
    """For a part that goes on without this peer."""
    try:
        return install(work)
    except Skipped as reason:
        report.note(f"Left out: {reason}.")
        return None


def _conda(home: Path, *packages: str) -> list[Command]:
    return [["micromamba", "create", "-y", "-p", home, "-c", "conda-forge", *packages]]


def _pip(home: Path, *packages: str) -> list[Command]:
    return [[sys.executable, "-m", "venv", home], [home / "bin" / "pip", "install", *packages]]


def _install(home: Path, *recipes: list[Command]) -> None:
    """Follows the first recipe that works. The marker keeps an interrupted install from passing for a whole one."""
    marker = home / ".installed"
    log = home.with_suffix(".log")
    if marker.exists():
        return
    print(f"Installing {home.name} into {home}", file=sys.stderr)
    home.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb", buffering=0) as output:
        for recipe in recipes:
            shutil.rmtree(home, ignore_errors=True)
            try:
                for command in recipe:
                    subprocess.run(command, cwd=home.parent, stdout=output, stderr=output, check=True)
            except (OSError, subprocess.CalledProcessError) as error:
                output.write(f"{error}\n".encode())
            else:
                marker.touch()
                return
    raise Skipped(f"{home.name} could not be installed; see {log}")
