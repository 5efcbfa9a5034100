"""The adapters of `parselens run`, run as the program runs them, with the real libraries.

spaCy uses en_core_web_sm. UDPipe and Stanza use toy models that are trained here, so only their shape is checked.
"""

import gzip
import json
import os
import shlex
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

ADAPTERS = Path(__file__).parents[2] / "src" / "pipeline" / "run" / "adapters"
LIBRARIES = [
    pytest.param("spacy", marks=pytest.mark.spacy),
    pytest.param("udpipe", marks=pytest.mark.spacy),
    pytest.param("stanza", marks=pytest.mark.stanza),
]
WORDS = """\
# sent_id = first
1\tI
2-3\tdon't
2\tdo
3\tn't
4\tknow
5\t.
6\tNew York
7\t_
8\t#

1\tCafé\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\t!\t_\t_\t_\t_\t_\t_\t_\t_

"""


def script(library):
    return "\n".join((ADAPTERS / name).read_text(encoding="utf-8") for name in ("common.py", f"{library}_adapter.py"))


def run(library, model, kind, text, *, flags=(), cwd=None, **variables):
    """Runs in a locale that is not UTF-8, which the adapters must ignore."""
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "OMP_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, *flags, "-c", script(library), str(model), kind],
        input=text,
        encoding="utf-8",
        capture_output=True,
        cwd=cwd,
        env={**os.environ, **locale, **variables},
        check=False,
    )


def run_instead_of_parse(library, program):
    command = [sys.executable, "-c", script(library).replace("run(parse)", "pass") + program, "model", "text"]
    return subprocess.run(command, input="", encoding="utf-8", capture_output=True, check=False)


def trees(done):
    """The rows of each sentence, after checking that the output is CoNLL-U with one tree a sentence."""
    assert done.returncode == 0, done.stderr
    *blocks, rest = done.stdout.split("\n\n")
    assert rest == ""
    sentences = [[line.split("\t") for line in block.split("\n") if not line.startswith("#")] for block in blocks]
    for rows in sentences:
        assert all(len(row) == 10 and all(row) for row in rows)
        heads = {int(row[0]): int(row[6]) for row in rows if "-" not in row[0]}
        assert list(heads) == list(range(1, len(heads) + 1))
        assert list(heads.values()).count(0) == 1
        for ancestor in heads.values():
            for _ in rows:
                ancestor = heads.get(ancestor, ancestor)
            assert ancestor == 0
    return sentences


def spelling(rows):
    """The text that a sentence's tokens and SpaceAfter give."""
    text = ""
    covered = 0
    for row in rows:
        last = int(row[0].split("-")[-1])
        if last > covered:
            text += row[1] + ("" if row[9] == "SpaceAfter=No" else " ")
            covered = last
    return text


def complaint(done):
    assert done.returncode != 0
    assert done.stdout == ""
    return done.stderr.splitlines()[-1]


def remedy(done):
    return shlex.split(complaint(done).partition("run: ")[2])


def data(*parts):
    return Path(os.environ["PARSELENS_TEST_DATA"], "data", *parts)


@pytest.fixture(scope="module")
def treebank():
    with gzip.open(data("ewt", "train.conllu.gz"), "rt", encoding="utf-8") as file:
        blocks = "".join(islice(file, 1500)).split("\n\n")[:-1]
    return "".join(block + "\n\n" for block in blocks)


def train_udpipe(treebank, path, tokeniser):
    from ufal import udpipe

    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(treebank)
    sentences = udpipe.Sentences()
    sentence = udpipe.Sentence()
    while reader.nextSentence(sentence):
        sentences.push_back(sentence)
    parser = "iterations=1;hidden_layer=10"
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), tokeniser, "iterations=1", parser)
    path.write_bytes(model)
    return path


@pytest.fixture(scope="module")
def spacy_model():
    return {"model": "en_core_web_sm"}


@pytest.fixture(scope="module")
def udpipe_model(treebank, tmp_path_factory):
    path = tmp_path_factory.mktemp("udpipe") / "toy.udpipe"
    return {"model": train_udpipe(treebank, path, "epochs=4;dimension=16;batch_size=5")}


@pytest.fixture(scope="module")
def stanza_model(treebank, tmp_path_factory):
    import torch
    from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer
    from stanza.utils.datasets import prepare_tokenizer_data

    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("stanza")
    gold, text, labels, expansions = (str(folder / name) for name in ("gold.conllu", "text", "labels", "mwt.json"))
    Path(gold).write_text(treebank, encoding="utf-8")
    lines = [line.removeprefix("# text = ") for line in treebank.split("\n") if line.startswith("# text = ")]
    Path(text).write_text(" ".join(lines) + "\n\n", encoding="utf-8")
    prepare_tokenizer_data.main([text, gold, "-o", labels, "-m", expansions])

    raw = ["--lang", "en", "--txt_file", text, "--label_file", labels, "--mwt_json_file", expansions]
    raw += ["--dev_txt_file", text, "--dev_label_file", labels, "--dev_conll_gold", gold]
    raw += ["--conll_file", str(folder / "tokens.conllu"), "--steps", "150", "--eval_steps", "150", "--batch_size", "4"]
    files = ["--train_file", gold, "--eval_file", gold, "--output_file", str(folder / "output.conllu")]
    small = ["--no_pretrain", "--no_char", "--hidden_dim", "16", "--deep_biaff_hidden_dim", "16", "--num_layers", "1"]
    small += ["--max_steps", "2", "--eval_interval", "2", "--no_second_optim"]
    trainers = {
        "tokenize": (tokenizer, raw),
        "mwt": (mwt_expander, [*files, "--gold_file", gold, "--dict_only"]),
        "pos": (tagger, [*files, *small]),
        "lemma": (lemmatizer, [*files, "--dict_only"]),
        "depparse": (parser, [*files, *small]),
    }
    for name, (trainer, options) in trainers.items():
        destination = ["--save_dir", str(folder / "en" / name), "--save_name", "toy.pt"]
        trainer.main([*options, *destination, "--shorthand", "en_toy"])

    english = {name: {"toy": {}} for name in trainers}
    english["packages"] = {"default": dict.fromkeys(trainers, "toy")}
    (folder / "resources.json").write_text(json.dumps({"en": english}), encoding="utf-8")
    return {"model": "en", "STANZA_RESOURCES_DIR": str(folder)}


@pytest.fixture(params=LIBRARIES)
def parse(request):
    model = request.getfixturevalue(f"{request.param}_model")
    return lambda kind, text, **options: run(request.param, kind=kind, text=text, **model, **options)


def test_text_is_spelt_exactly_and_a_blank_line_ends_a_sentence(parse):
    text = (
        f"\ufeff  I don't know\r\nthe  café\u00a0in 東京 😀\r\n \r\nIt's\t\x92 a\x1cb {'x' * 1200} (really).\n\n\n\x92"
    )
    sentences = [spelling(rows) for rows in trees(parse("text", text))]
    assert "".join(sentences) == f"I don't know the café in 東京 😀 It's \x92 a\x1cb {'x' * 1200} (really). \x92 "
    assert any(sentence.endswith("😀 ") for sentence in sentences)


def test_lines_are_neither_split_nor_joined(parse):
    lines = ["It rained. We left. They didn't.", "and then", "# not a comment", " ".join(["It rained."] * 200)]
    sentences = trees(parse("lines", "\n".join(lines).replace("and then", "\nand\u2028 then")))
    assert [spelling(rows).strip() for rows in sentences] == lines


def test_tokens_are_kept(parse):
    lines = ["It rained . We didn't leave.", "10\u00a0000 _ #"]
    sentences = trees(parse("tokens", "\n".join(lines) + "\n"))
    assert [[row[1] for row in rows] for rows in sentences] == [line.split(" ") for line in lines]


def test_words_keep_their_ranges_and_comments(parse):
    done = parse("words", WORDS)
    first, second = trees(done)
    assert [row[:2] for row in first + second] == [line.split("\t")[:2] for line in WORDS.split("\n") if "\t" in line]
    assert done.stdout.startswith("# sent_id = first\n1\t")
    assert spelling(second) == "Café! "
    assert all(first[0][column] != "_" for column in (2, 3, 4, 7))


def test_empty_input_gives_empty_output(parse):
    assert trees(parse("text", " \n\n")) == []


def test_files_in_the_working_directory_hide_no_module(parse, tmp_path):
    for name in ("spacy", "stanza", "ufal", "dataclasses"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('hidden')", encoding="utf-8")
    assert trees(parse("tokens", "Hello", cwd=tmp_path))


@pytest.mark.parametrize(("library", "package"), [("spacy", "spacy"), ("stanza", "stanza"), ("udpipe", "ufal.udpipe")])
def test_a_missing_library_gets_its_command(library, package):
    done = run(library, "model", "text", "Hello", flags=["-S", "-E"])
    assert remedy(done) == [sys.executable, "-m", "pip", "install", package]


def test_what_a_library_prints_goes_to_standard_error(tmp_path):
    (tmp_path / "spacy.py").write_text("import os\nprint('Python')\nos.write(1, b'C')\nexit()", encoding="utf-8")
    done = run("spacy", "model", "text", "Hello", PYTHONPATH=str(tmp_path))
    assert (done.stdout, done.stderr) == ("", "Python\nC")


@pytest.mark.spacy
def test_spacy_gives_its_own_analysis():
    first, second = trees(run("spacy", "en_core_web_sm", "text", "The dogs\nbarked. We left."))
    assert first[1] == ["2", "dogs", "dog", "NOUN", "NNS", "Number=Plur", "3", "nsubj", "_", "_"]
    assert first[2][6:] == ["0", "ROOT", "_", "SpaceAfter=No"]
    assert spelling(second) == "We left. "


@pytest.mark.spacy
def test_spacy_takes_input_over_its_max_length(tmp_path):
    # A saved pipeline does not keep max_length, so a package sets it.
    (tmp_path / "short.py").write_text(
        "import spacy\n"
        "def load(**options):\n"
        "    nlp = spacy.load('en_core_web_sm')\n"
        "    nlp.max_length = 40\n"
        "    return nlp\n",
        encoding="utf-8",
    )
    (tmp_path / "short-1.dist-info").mkdir()
    (tmp_path / "short-1.dist-info" / "METADATA").write_text("Name: short\nVersion: 1\n", encoding="utf-8")
    text = "The dogs barked at us. " * 5
    sentences = trees(run("spacy", "short", "text", text + "x" * 100, PYTHONPATH=str(tmp_path)))
    assert [spelling(rows) for rows in sentences[:5]] == ["The dogs barked at us. "] * 5
    assert "".join(row[1] for rows in sentences[5:] for row in rows) == "x" * 100
    assert len(trees(run("spacy", "short", "lines", text, PYTHONPATH=str(tmp_path)))) == 1


@pytest.mark.spacy
def test_dependants_of_spacys_white_space_are_attached_again():
    program = """
import spacy
words = ["a", "\\n", "b", "\\t", "c"]
doc = spacy.tokens.Doc(spacy.blank("en").vocab, words, [False] * 5, heads=[1, 1, 1, 2, 3], deps=["x"] * 5)
run(lambda *_: [from_span(doc[:])])
"""
    (rows,) = trees(run_instead_of_parse("spacy", program))
    assert [(row[1], row[6], row[7]) for row in rows] == [("a", "0", "ROOT"), ("b", "1", "dep"), ("c", "2", "x")]
    assert spelling(rows) == "a b c "


@pytest.mark.spacy
def test_spacy_says_what_is_wrong_with_a_model(tmp_path):
    import spacy

    done = run("spacy", "de_core_news_lg", "text", "Hallo")
    assert remedy(done) == [sys.executable, "-m", "spacy", "download", "de_core_news_lg"]
    assert "no spaCy pipeline" in complaint(run("spacy", tmp_path / "absent", "text", "Hello"))
    spacy.blank("en").to_disk(tmp_path)
    assert "no dependency parser" in complaint(run("spacy", tmp_path, "text", "Hello there"))


@pytest.mark.spacy
def test_udpipe_says_what_is_wrong_with_a_model(treebank, tmp_path):
    assert "https://ufal.mff.cuni.cz" in complaint(run("udpipe", tmp_path / "absent.udpipe", "text", "Hello"))
    assert "not a model" in complaint(run("udpipe", __file__, "text", "Hello"))
    assert "no tagger" in complaint(run("udpipe", data("udpipe", "swap.udpipe"), "words", WORDS))
    model = train_udpipe(treebank, tmp_path / "no-tokeniser.udpipe", "none")
    assert "--from tokens or --from words" in complaint(run("udpipe", model, "text", "Hello"))
    assert trees(run("udpipe", model, "tokens", "Hello"))


@pytest.mark.stanza
def test_a_missing_stanza_model_gets_its_command(tmp_path):
    done = run("stanza", "en", "text", "Hello", STANZA_RESOURCES_DIR=str(tmp_path))
    assert remedy(done) == [sys.executable, "-c", 'import stanza; stanza.download("en")']
    assert list(tmp_path.iterdir()) == []


@pytest.mark.stanza
def test_stanzas_multiword_tokens_become_ranges():
    # The toy tokeniser finds none, so the document is made as the tokeniser and the expander would make it.
    program = """
import stanza
tokens = [{"text": "del", "misc": "MWT=Yes|start_char=0|end_char=3"}, {"text": "!", "start_char": 3, "end_char": 4}]
document = stanza.Document([tokens], "del!")
document.set_mwt_expansions(["de el"])
document.set(["head", "deprel"], [(2, "case"), (0, "root"), (2, "punct")])
run(lambda *_: from_document(document))
"""
    (rows,) = trees(run_instead_of_parse("stanza", program))
    assert [row[:2] for row in rows] == [["1-2", "del"], ["1", "de"], ["2", "el"], ["3", "!"]]
    assert spelling(rows) == "del! "
