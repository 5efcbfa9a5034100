"""`run` and `agree`."""

import json
import sys

import pytest

import parselens

TEXT = "Dogs chase cats\nBirds sing loudly\n"


def chain(text):
    """Hangs each word from the one before it."""
    lines = [line.split() for line in text.splitlines() if line.strip()]
    return [
        [{"form": form, "head": head, "deprel": "dep" if head else "root"} for head, form in enumerate(words)]
        for words in lines
    ]


def star(text):
    """Hangs each word from the first."""
    return [[{**word, "head": min(word["head"], 1)} for word in sentence] for sentence in chain(text)]


def broken(text):
    raise KeyError("no model")


def test_callables_are_scored_against_gold_and_their_outputs_kept(tmp_path):
    result = parselens.run(chain(TEXT), {"chain": chain, "star": star}, from_="tokens", output=tmp_path, repeats=1)
    assert isinstance(result, parselens.Comparison)
    las = {system["name"]: system["scores"]["las"]["correct"] for system in result.report()["systems"]}
    assert las == {"chain": 6, "star": 4}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chain.conllu", "star.conllu"]


def test_without_gold_the_answer_is_agreement():
    result = parselens.run(TEXT, {"chain": chain, "star": star}, from_="tokens", repeats=1)
    assert isinstance(result, parselens.Agreement)
    assert result.report()["pairs"][0]["words"]["correct"] == 4
    assert "cannot rank" in repr(result)


def test_a_parser_that_raises_is_reported_and_the_others_go_on():
    with pytest.warns(RuntimeWarning, match="broken failed: .*no model"):
        result = parselens.run(chain(TEXT), {"broken": broken, "star": star}, from_="tokens", repeats=1)
    assert [system["name"] for system in result.report()["systems"]] == ["star"]
    with pytest.raises(RuntimeError, match="no model"):
        parselens.run(chain(TEXT), {"broken": broken}, from_="tokens")


def test_a_built_in_parser_runs_in_this_python(tmp_path):
    parselens.run(TEXT, {"small": "small", "star": star}, from_="tokens", output=tmp_path, repeats=1, python=sys.executable)
    assert "\tnsubj\t" in (tmp_path / "small.conllu").read_text()


def test_agree_gives_the_commands_report(demo, command):
    files = list(demo.systems.values())[:2]
    assert json.dumps(parselens.agree(files).report()) == json.dumps(command("agree", *files, "--format", "json"))
