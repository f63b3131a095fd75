"""The recipe's step that gives an older training file today's labels."""

from toy import toy_treebank

import udlite
from models.releases import Update
from udlite.training.treebanks import open_treebank


def test_only_labels_that_a_release_lacks_change():
    today = open_treebank(udlite.Document.from_conllu(toy_treebank(150)))
    # One `nmod` where today's file has `obj` is a real difference, and no change of convention.
    right = toy_treebank(150, seed=1).replace("\tobj\t", "\tnmod\t", 1)
    stale = right.replace("\tnsubj\t", "\tnsubj:old\t").replace("Tense=Past", "_")
    older, expected = (udlite.Document.from_conllu(text).table for text in (stale, right))
    updated = Update(older, today)(older)
    assert updated.deprel.tolist() == expected.deprel.tolist()
    assert updated.feats.tolist() == expected.feats.tolist()
