"""Sentences with a phrase replaced."""

import numpy as np
import pytest
from toy import toy_treebank

import udlite
from udlite.document.trees import are_trees
from udlite.kernels.arrays import bounds_of, spans_of
from udlite.training.parser.grafts import Grafter

TEXT = """The old otter swam under a very small bridge. My sister gave two apples to the children.
A man who sells boats said that the river was rising. She quickly left. They met in the hall."""


def arcs(table, words, heads, bounds):
    upos, deprel = (column.take(words).tolist() for column in (table.upos, table.deprel))
    above = (heads - 1 + bounds[:-1].repeat(np.diff(bounds))).tolist()
    return {(upos[n], deprel[n], upos[at], at > n) for n, at in enumerate(above) if heads[n]}


@pytest.mark.parametrize("seed", range(20))
def test_grafts_are_new_trees_made_of_the_treebanks_arcs(nlp, seed):
    table = (nlp(TEXT) if seed % 2 else udlite.Document.from_conllu(toy_treebank(30, seed))).table
    spans = np.tile(spans_of(table.bounds), (5, 1))
    words, heads, lengths = Grafter(table, table.n_words).sample(
        spans, 1.0, np.random.default_rng(seed)
    )
    bounds, every = bounds_of(lengths), np.arange(table.n_words)
    forms = table.form.take(words).tolist()
    grafted = udlite.Document.from_words([forms[a:b] for a, b in spans_of(bounds)]).table
    assert are_trees(grafted._replace(head=heads)).all()
    assert arcs(table, words, heads, bounds) <= arcs(table, every, table.head, table.bounds)
    assert forms != table.form.tolist() * 5
