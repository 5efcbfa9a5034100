import pickle
import re
import shutil
import subprocess
import urllib.request
import warnings
from xml.etree import ElementTree

import conllu
import numpy
import pytest

import parselens

TABLES = [
    "scores",
    "significance",
    "mcnemar",
    "oracles",
    "combinations",
    "intervals",
    "differences",
    "breakdown",
    "head-to-head",
    "gains",
    "losses",
    "label-confusion",
    "head-confusion",
    "agreement",
    "tree-agreement",
    "standouts",
    "hard",
    "conventions",
    "moves",
    "inputs",
]
TINY = "1\tDogs\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tbark\t_\t_\t_\t_\t0\troot\t_\t_\n\n"


def las(comparison):
    return comparison.report()["systems"][0]["scores"]["las"]


def test_the_report_is_the_commands(demo, command):
    include = ["breakdowns", "bootstrap", "ensemble", "confusion"]
    ours = parselens.compare(demo.gold, list(demo.systems.values()), preset="ud", root_case="fold", metric="mlas")
    options = ["--preset", "ud", "--root-case", "fold", "--metric", "mlas", "--include", ",".join(include)]
    assert ours.report(include=include) == command(
        "eval", demo.gold, *demo.systems.values(), "--format", "json", *options
    )


def test_every_kind_of_input_scores_as_its_file(demo, swap, as_dicts):
    text = swap.read_text(encoding="utf-8")
    dicts = as_dicts(swap)
    arrays = [
        {
            "words": [word["form"] for word in sentence],
            "heads": numpy.array([word["head"] for word in sentence]),
            "labels": [word["deprel"] for word in sentence],
        }
        for sentence in dicts
    ]
    scalars = [[{**word, "head": numpy.int64(word["head"])} for word in sentence] for sentence in dicts]
    expected = las(parselens.compare(demo.gold, swap))
    assert 0 < expected["correct"] < expected["gold"]
    for system in [str(swap), text, text.encode(), dicts, iter(dicts), arrays, scalars, conllu.parse(text)]:
        assert las(parselens.compare(demo.gold, {"mine": system})) == expected
    for alone in [text, dicts, iter(dicts), conllu.parse(text), iter([swap])]:
        assert las(parselens.compare(demo.gold, alone)) == expected
    assert las(parselens.compare(as_dicts(demo.gold), swap, preset="ud")) == expected


def test_a_stanza_document_keeps_its_multiword_tokens():
    class Document:
        sentences = ()

        def to_dict(self):
            words = [("de", 3, "case"), ("le", 3, "det"), ("pain", 0, "root")]
            listed = [
                {"id": number, "text": form, "head": head, "deprel": label}
                for number, (form, head, label) in enumerate(words, 1)
            ]
            return [[{"id": (1, 2), "text": "du"}, *listed]]

    gold = "1-2\tdu" + "\t_" * 8 + "\n"
    for at, (form, head, label) in enumerate([("de", 3, "case"), ("le", 3, "amod"), ("pain", 0, "root")], 1):
        gold += f"{at}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n"
    scores = parselens.compare(gold + "\n", {"stanza": Document()}, preset="ud").report()["systems"][0]["scores"]
    assert (scores["las"]["correct"], scores["tokens"]["correct"], scores["tokens"]["gold"]) == (2, 2, 2)
    assert las(parselens.compare(gold + "\n", [list(tokens) for tokens in conllu.parse(gold)]))["correct"] == 3


def test_heads_that_count_otherwise_are_read_and_that_is_said(demo, swap, as_dicts):
    from_zero = [[{**word, "head": word["head"] - 1} for word in sentence] for sentence in as_dicts(swap)]
    result = parselens.compare(demo.gold, {"mine": from_zero})
    assert las(result) == las(parselens.compare(demo.gold, swap))
    assert "from 0" in repr(result)


def test_a_refusal_names_every_input_with_its_line(demo, swap, as_dicts):
    altered = as_dicts(swap)
    altered[2][1]["form"] = "zebra"
    with pytest.raises(parselens.InputError) as caught:
        parselens.compare(demo.gold, {"one": altered, "fine": swap, "two": "1\tlost\n"})
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError)
    assert (error.file, error.line, [other.file for other in error.others]) == ("<one>", 3, ["<two>"])
    assert "on_mismatch" in error.advice
    assert str(error).startswith("<one>:3: ")
    with pytest.warns(parselens.InputWarning, match="sentence 3") as told:
        mended = parselens.compare(demo.gold, {"one": altered, "fine": swap}, on_mismatch={"one": "align"})
    assert told[0].filename == __file__
    assert "on-mismatch:" in mended.signature


@pytest.mark.parametrize(
    ("arguments", "kind", "told"),
    [
        ({"preset": "UD2"}, ValueError, "preset: 'UD2' is not one of auto, ud"),
        ({"presets": "ud"}, TypeError, "unexpected keyword 'presets'"),
        ({"only": "label="}, ValueError, "."),
        ({"words": 3}, TypeError, "words must be a str"),
        ({"columns": {"nobody": "id,form,head"}}, ValueError, "fit no file"),
    ],
)
def test_a_wrong_setting_is_named(demo, arguments, kind, told):
    with pytest.raises(kind, match=told):
        parselens.compare(demo.gold, demo.systems, **arguments)


def test_a_path_that_is_not_there_is_refused(demo):
    with pytest.raises(parselens.InputError, match="nowhere.conllu:1: the file cannot be read"):
        parselens.compare(demo.gold, "nowhere.conllu")


def test_clean_input_gives_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert las(parselens.compare(TINY, TINY.replace("nsubj", "obj")))["correct"] == 1


def test_tables_hold_the_reports_numbers(result):
    table = result.table("scores")
    for system in result.report()["systems"]:
        assert table.loc[system["name"], "Words LAS"] == system["scores"]["las"]["percent"]
    for name in set(TABLES) - {"significance", "hard"}:
        frame = result.table(name)
        assert len(frame) > 0 and len(frame.select_dtypes("number").columns) > 0, name
    assert list(result.table("breakdown", by="label").index) != list(result.table("breakdown", by="length").index)
    assert result.table("hard").empty
    assert "\\toprule" in result.latex("mcnemar")
    with pytest.raises(ValueError, match="is not one of scores"):
        result.table("score")


def test_the_words_add_up_to_the_scores(demo, as_dicts):
    result = parselens.compare(demo.gold, demo.systems, words="no-upos-punct")
    words = result.words()
    heads = [word["head"] for sentence in as_dicts(demo.systems["udpipe-swap"]) for word in sentence]
    assert list(words["udpipe-swap_head"]) == heads
    for system in result.report()["systems"]:
        verdicts = words[words["scored"]][f"{system['name']}_verdict"]
        assert (verdicts == "right").sum() == system["scores"]["las"]["correct"]
        assert verdicts.isin(["right", "wrong label"]).sum() == system["scores"]["uas"]["correct"]


def test_a_search_finds_what_the_command_does(demo, result, command):
    query = "label=obl and wrong(udpipe-swap)"
    found = result.search(query)
    assert (
        found.sentences
        == command("search", demo.gold, *demo.systems.values(), "-q", query, "--format", "json")["items"]
    )
    assert len(list(found)) == len(found) > 0
    assert found[0].svg() != result.sentence(found.sentences[0]["number"]).svg()


def test_notebook_output_is_inert_and_keeps_to_itself():
    evil = "<script>alert(1)<\\script>"
    gold = TINY.replace("Dogs", evil)
    result = parselens.compare(gold, {"<img src=x>": gold.replace("nsubj", "obj")})
    for shown in [result, result.sentence(1, roles=True), result.search("wrong(any)"), result.chart()]:
        html = shown._repr_html_()
        assert not re.search("<(script|style|link|img)", html)
        assert "&lt;img src=x" in html
        ElementTree.fromstring(html.replace("<br>", ""))


def test_figures_are_saved_by_their_extension(result, tmp_path):
    for figure, needs in [(result.sentence(7), "tikz-dependency"), (result.chart("breakdown", by="length"), "tikz")]:
        for name in ["figure.svg", "figure.png", "figure.tex"]:
            figure.save(tmp_path / name)
        assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
        assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
        assert (tmp_path / "figure.tex").read_text().startswith(f"% Needs \\usepackage{{{needs}}}")
    assert "ARG0" in result.sentence(1, roles=True).svg()
    assert "ARG0" not in result.sentence(1).svg()
    with pytest.raises(ValueError, match="must end in"):
        result.sentence(7).save(tmp_path / "figure.gif")
    with pytest.raises(ValueError, match="neither a number"):
        result.sentence(0)


@pytest.mark.tex
def test_tikz_compiles_and_charts_fit_the_page(demo, tmp_path):
    result = parselens.compare(demo.gold, {f"a_{name} & 50%": path for name, path in demo.systems.items()})
    charts = [result.chart(), result.chart("breakdown", by="length"), result.chart("breakdown", by="label")]
    body = "\n\n\\noindent".join(["", *(chart.tikz() for chart in charts)])
    start = "\\documentclass{article}\\usepackage{tikz-dependency}\\begin{document}\n"
    for content, must_fit in [(body, True), (result.sentence(7).tikz(), False)]:
        (tmp_path / "page.tex").write_text(f"{start}{content}\\end{{document}}\n")
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "page"], cwd=tmp_path, check=False, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout
        assert not (must_fit and "Overfull" in done.stdout)


def test_show_serves_what_was_compared_under_its_settings(demo, swap, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    result = parselens.compare(demo.gold, {"mine": shutil.copy(swap, tmp_path)}, words="no-upos-punct")
    (tmp_path / swap.name).write_text("the next epoch")
    address = result.show()
    assert opened == [address] and address.startswith("http://127.0.0.1:")
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
        assert result.headline in page.read().decode()



def test_a_pairs_kinds_of_error_add_up_to_its_lead(result):
    report = result.report(include=["error-kinds"])
    lead = report["error_kinds"]["lead"]
    scores = {system["name"]: system["scores"]["las"] for system in report["systems"]}
    words = scores[lead["first"]]["correct"] - scores[lead["second"]]["correct"]
    assert words != 0
    assert sum(row["words"] for row in lead["rows"]) == words
    assert len(result.table("breakdown", by="construction")) > 1
