import pytest
from hypothesis import given
from hypothesis import strategies as st

from udlite import Document
from udlite.evaluation.breakdown import breakdown, knows_forms
from udlite.evaluation.metrics import Comparison, Score


def trees(*sentences):
    lines = []
    for sentence in sentences:
        for id, word in enumerate(sentence.split(), 1):
            form, head, deprel = word.split("/")
            lines.append(f"{id}\t{form}\t_\tX\t_\t_\t{head}\t{deprel}\t_\t_")
        lines.append("")
    return Document.from_conllu("\n".join(lines))


def details(gold, system, knows=None):
    return breakdown(Comparison(gold.table, system.table), ["UPOS", "UAS", "LAS"], knows)


def test_labels_confusions_averages_and_unseen_words():
    gold = trees("We/2/nsubj eat/0/root fish/2/obj now/2/advmod", "Go/0/root")
    system = trees("We/2/nsubj eat/0/root fish/2/obl now/3/advmod", "Go/0/root")
    result = details(gold, system, knows_forms({"We", "eat", "now"}))
    relations = result["relations"]
    assert relations["scores"] == {
        "root": Score(2, 2, 2),
        "advmod": Score(0, 1, 1),
        "nsubj": Score(1, 1, 1),
        "obj": Score(0, 1, 0),
        "obl": Score(0, 0, 1),
    }
    assert relations["macro_f1"] == pytest.approx(2 / 5)
    assert relations["confusions"] == [{"gold": "obj", "system": "obl", "count": 1}]
    assert result["by_sentence"] == {"UPOS": 1, "UAS": (3 / 4 + 1) / 2, "LAS": (2 / 4 + 1) / 2}
    assert result["unseen"]["LAS"] == Score(1, 2, 2)


def test_spans_ignore_heads_and_inner_cuts():
    gold = trees("Go/0/root to/3/case Santa/1/obl Fe/3/flat")
    system = trees("Go/0/root to/1/obl SantaFe/2/pobj")
    assert details(gold, system)["spans"]["labelled"] == Score(2, 4, 3)


@st.composite
def random_tree(draw):
    order = draw(st.permutations(range(1, 10)))
    heads = {id: draw(st.sampled_from(order[:at] or [0])) for at, id in enumerate(order)}
    return trees(" ".join(f"w/{heads[id]}/{draw(st.sampled_from('ab'))}" for id in sorted(heads)))


@given(random_tree(), random_tree())
def test_spans_equal_sets_of_words(gold, system):
    ours, theirs = (
        {tuple(word.id for word in top.subtree): top.deprel for top in side}
        for side in (gold, system)
    )
    assert details(gold, system)["spans"] == {
        "unlabelled": Score(len(ours.keys() & theirs.keys()), 9, 9),
        "labelled": Score(len(ours.items() & theirs.items()), 9, 9),
    }
