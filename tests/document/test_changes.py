import numpy as np
from samples import TWO_SENTENCES, conllu

from udlite.document.changes import clear_stale
from udlite.document.reader import read_conllu
from udlite.document.writer import write_conllu
from udlite.text.strings import Strings

GAPPED = conllu("""
    1-2 Dont
    1 Do _ _ _ _ 3 aux 3:aux Confidence=0.10|A=b
    2 nt _ _ _ _ 3 advmod 3:advmod A=b|Confidence=0.20
    3 go _ _ _ _ 0 root 0:root Confidence=0.30
    3.1 go _ _ _ _ _ _ 3:conj
""")


def changed(text, **columns):
    before = read_conllu(text)
    return write_conllu(clear_stale(before, before._replace(**columns))).decode()


def test_a_new_head_clears_its_confidence_and_its_sentences_graph():
    heads = read_conllu(GAPPED + TWO_SENTENCES).head.copy()
    heads[1] = 1
    expected = conllu("""
        1-2 Dont
        1 Do _ _ _ _ 3 aux _ Confidence=0.10|A=b
        2 nt _ _ _ _ 1 advmod _ A=b
        3 go _ _ _ _ 0 root _ Confidence=0.30
    """)
    assert changed(GAPPED + TWO_SENTENCES, head=heads) == expected + TWO_SENTENCES


def test_new_confidences_clear_all_old_ones_and_the_same_tree_keeps_its_graph():
    table = read_conllu(changed(GAPPED, confidence=np.ones(3, np.float32)))
    assert table.misc.tolist() == ["A=b", "A=b", "_"]
    assert table.deps.tolist() == ["3:aux", "3:advmod", "0:root"]


def test_a_new_relation_clears_the_graph_and_a_new_subtype_does_not():
    assert "3:aux" not in changed(GAPPED, deprel=Strings.of(["cop", "advmod", "root"]))
    assert "3:aux" in changed(GAPPED, deprel=Strings.of(["aux:pass", "advmod", "root"]))


def test_filling_a_head_makes_nothing_false():
    text = conllu("1 Go _ _ _ _ _ _ 0:root")
    assert "0:root" in changed(text, head=np.array([0]), deprel=Strings.of(["root"]))
