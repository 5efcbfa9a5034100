import numpy
import pytest

import parselens


@pytest.fixture(scope="module")
def gold(demo):
    return parselens.Gold(demo.gold)


@pytest.fixture
def arcs(swap, as_dicts):
    return [[[word[key] for word in sentence] for sentence in as_dicts(swap)] for key in ("head", "deprel")]


def flat(sentences):
    return [value for sentence in sentences for value in sentence]


@pytest.mark.parametrize(
    "settings", [{}, {"preset": "ud"}, {"preset": "conllx"}, {"labels": "universal"}, {"only": "upos=NOUN"}]
)
def test_every_shape_scores_as_the_file(demo, swap, gold, arcs, settings):
    scores = parselens.compare(demo.gold, swap, **settings).report()["systems"][0]["scores"]
    expected = {metric: scores[metric]["percent"] for metric in ("las", "uas", "ls")}
    for shape in [list, flat, lambda rows: numpy.array(flat(rows)), lambda rows: [numpy.array(row) for row in rows]]:
        assert gold.score(*map(shape, arcs), **settings) == expected
    assert parselens.Gold(demo.gold, **settings).score(heads=arcs[0], labels=arcs[1]) == expected


def test_heads_alone_give_uas(gold, arcs):
    assert gold.score(arcs[0]) == {"las": None, "uas": gold.score(*arcs)["uas"], "ls": None}
    assert list(map(len, gold.forms())) == gold.lengths == list(map(len, arcs[0]))


def refusal(gold, *arcs):
    with pytest.raises(parselens.InputError) as caught:
        gold.score(*arcs)
    return caught.value.file, caught.value.line, caught.value.cause


def test_a_wrong_length_names_its_sentence(gold, arcs):
    heads, labels = arcs
    length = len(heads[4])
    assert refusal(gold, heads[:-1])[:2] == ("<heads>", len(heads))
    assert refusal(gold, flat(heads[:2]) + [0])[1] == 3
    assert "go on after" in refusal(gold, [*flat(heads), 0])[2]
    labels[4].append("punct")
    assert refusal(gold, heads, labels) == ("<labels>", 5, f"sentence 5 has {length} words, but {length + 1} labels")


@pytest.mark.parametrize("head", [-1, -100, 99])
def test_a_head_out_of_range_names_its_word(gold, arcs, head):
    arcs[0][6][2] = head
    file, line, cause = refusal(gold, flat(arcs[0]))
    assert (file, line) == ("<heads>", 7)
    assert f"word 3, '{gold.forms()[6][2]}', has head {head}" in cause


def test_values_of_the_wrong_type_are_not_read_as_something_else(gold, arcs):
    with pytest.raises(TypeError, match="sentence 1 has 2.5"):
        gold.score(numpy.array(flat(arcs[0])) + 0.5)
    with pytest.raises(TypeError, match="labels must be strings"):
        gold.score(arcs[0], arcs[0])


def test_heads_that_count_from_zero_are_warned_of(gold, arcs):
    from_zero = [[head - 1 if head else at for at, head in enumerate(sentence)] for sentence in arcs[0]]
    with pytest.warns(parselens.InputWarning, match="count from 1"):
        gold.score(from_zero)
