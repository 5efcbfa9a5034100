"""The manual's examples and the notebook are run as they stand."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import parselens

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run_and_print_what_they_say(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    names = {}
    checked = 0
    for example in examples(page):
        if "spacy" not in example:
            exec(example, names)  # noqa: S102
            printed = capsys.readouterr().out
            for said in re.findall(r"# prints: (.*)", example):
                assert said in printed
                checked += 1
    assert checked > 0


def test_the_docstring_is_true():
    failed, attempted = doctest.testmod(parselens)
    assert (failed, attempted) == (0, 3)


def test_the_notebook_runs_and_draws(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any("leads with LAS" in html for html in shown)
    assert sum("<svg" in html for html in shown) >= 3


def test_the_stub_matches_the_native_module(tmp_path):
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "parselens._native"], cwd=tmp_path, check=True)


@pytest.mark.spacy
def test_spacy_scores_the_same_as_a_doc_as_json_and_as_tsv(demo, tmp_path, monkeypatch):
    import spacy

    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"^# text = (.*)", demo.gold.read_text(encoding="utf-8"), re.MULTILINE)
    Path("text.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    names = {"parselens": parselens, "demo": demo}
    for example in examples("docs/formats.md") + examples("docs/python.md"):
        if "spacy" in example:
            exec(example, names)  # noqa: S102
    docs = list(spacy.load("en_core_web_sm").pipe(lines))
    spans = [sentence for doc in docs for sentence in doc.sents]
    systems = {"docs": docs, "spans": spans, "json": "spacy.jsonl", "tsv": "spacy.tsv"}
    scores = [system["scores"] for system in parselens.compare(demo.gold, systems).report()["systems"]]
    assert scores == [scores[0]] * 4
    assert 40 < scores[0]["uas"]["percent"] < 100
