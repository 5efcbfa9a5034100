import pytest

import parselens

TEXT = "The heron caught a fish. It flew away."


def test_a_parse_is_the_commands(tmp_path, command):
    (tmp_path / "text.txt").write_text(TEXT)
    parsed = parselens.parse(TEXT)
    assert parsed.sentences(roles=True) == command("parse", tmp_path / "text.txt", "--format", "json")["sentences"]
    assert parsed.conllu() == parselens.parse(tmp_path / "text.txt").conllu()
    assert len(parsed) == len(parsed.brackets().splitlines()) == 2
    assert "\tcaught\tcatch\tVERB\t" in parsed.conllu()
    assert "ARG0" in parsed.sentence(1, roles=True).svg()
    assert parsed._repr_html_().count("<svg") == 2


def test_golds_own_words_can_be_parsed_and_compared(demo):
    parsed = parselens.parse(parselens.Gold(demo.gold).forms())
    scores = parselens.compare(demo.gold, {"small": parsed}, preset="ud").report()["systems"][0]["scores"]
    assert scores["words"]["percent"] == 100
    assert scores["las"]["percent"] > 85
    with pytest.raises(TypeError, match="a list of words for each sentence"):
        parselens.parse(["A sentence, and not its words."])


def test_roles_are_the_commands(swap, command):
    assert parselens.label_roles(swap) == command("srl", "label", swap, "--format", "json")["sentences"]


def test_what_cannot_be_parsed_is_said(demo):
    with pytest.raises(parselens.InputError, match='from_="words"'):
        parselens.parse(demo.gold)
    with pytest.raises(parselens.InputError, match="no text to parse"):
        parselens.parse(" ")
    with pytest.raises(ValueError, match="parser: "):
        parselens.parse(TEXT, parser="tiny")



def test_words_and_roles_are_tables_in_the_texts_own_spelling():
    parsed = parselens.parse("Ann's dog chased the well-fed cat. Hello.")
    assert parsed.words().loc[3, ["sentence", "form", "lemma", "start"]].tolist() == [1, "chased", "chase", 10]
    roles = parsed.roles()
    assert roles[roles["predicate"] == "chased"]["text"].tolist() == ["Ann's dog", "the well-fed cat"]
    assert list(parselens.parse("Hello.").roles().columns) == list(roles.columns)


def test_a_files_name_is_not_parsed_as_text(tmp_path):
    news = tmp_path / "news.txt"
    news.write_text("It rained.")
    with pytest.raises(ValueError, match="pathlib.Path"):
        parselens.parse(str(news))
    assert "rained" in parselens.parse(news).conllu()
