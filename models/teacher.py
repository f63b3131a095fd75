"""Rebuild the bundled teacher: python -m models.teacher UD_FOLDER WORK_FOLDER"""

import numpy as np

from udlite.training.treebanks import Treebank

MOST_WORDS, MOST_OF_FIRST = 70_000, 50_000  # of a language; of its first treebank, if it has others


def sample(treebanks: list[Treebank]) -> list[Treebank]:
    """At most MOST_WORDS, shared evenly among the treebanks after the first."""
    sizes = [treebank.table.n_words for treebank in treebanks]
    shares = {0: min(sizes[0], max(MOST_OF_FIRST, MOST_WORDS - sum(sizes[1:])))}
    for other in sorted(range(1, len(sizes)), key=sizes.__getitem__):
        even = (MOST_WORDS - sum(shares.values())) // (len(sizes) - len(shares))
        shares[other] = min(sizes[other], even)
    samples = []
    for number, treebank in enumerate(treebanks):
        order = np.random.default_rng(1).permutation(treebank.table.n_sentences)
        count = treebank.table.lengths[order].cumsum().searchsorted(shares[number], "right")
        samples.append(treebank._replace(table=treebank.table.select(np.sort(order[:count]))))
    return samples
