"""More sentences for a small treebank: a phrase gives way to another like it."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Bools, Ints, bounds_of, owners, ranges
from udlite.text.hashing import distinct, hash_strings

CONTENT = "NOUN PROPN PRON VERB ADJ ADV NUM".split()


class Sample(NamedTuple):
    words: Ints  # rows of the table
    heads: Ints
    lengths: Ints


def whole(table: Table, spans: Ints) -> Sample:
    """The sentences at these spans, as they are."""
    lengths = spans[:, 1] - spans[:, 0]
    words = ranges(spans[:, 0], lengths)
    return Sample(words, table.head[words], lengths)


class Grafter:
    """Phrases are alike if their heads share relation, direction, UPOS and FEATS."""

    def __init__(self, table: Table, n_donors: int) -> None:
        """New phrases come from the first so many words."""
        self._table, parents = table, table.parents()
        self._starts, self._stops, sizes = _extents(parents)
        is_whole = np.minimum.reduceat(table.head, table.bounds[:-1]).repeat(table.lengths) >= 0
        is_fit = is_whole & (parents >= 0) & (self._stops - self._starts == sizes)
        self._fit = (is_fit & np.isin(table.upos.tolist(), CONTENT)).nonzero()[0]
        is_left = parents > np.arange(table.n_words)
        self._kinds = distinct(
            hash_strings(table.deprel, table.upos, table.feats) ^ is_left
        ).numbers
        donors = self._fit[self._fit < n_donors]
        self._donors = donors[np.argsort(self._kinds[donors], kind="stable")]

    def sample(self, spans: Ints, share: float, rng: np.random.Generator) -> Sample:
        """The sentences at these spans, a share of them with one phrase replaced."""
        start, stop = spans.T
        if not len(self._donors):
            return whole(self._table, spans)
        old, has_old = _draw(self._fit, self._fit, start, stop, rng)
        kind = self._kinds[old]
        new, has_new = _draw(self._donors, self._kinds[self._donors], kind, kind + 1, rng)
        is_grafted = (rng.random(len(spans)) < share) & has_old & has_new
        is_grafted &= self._stops[old] <= stop  # a span may leave out the last mark
        cut, resume = (np.where(is_grafted, at[old], stop) for at in (self._starts, self._stops))
        size = (self._stops - self._starts)[new] * is_grafted
        sizes = np.stack((cut - start, size, stop - resume), 1)
        words = ranges(np.stack((start, self._starts[new], resume), 1).ravel(), sizes.ravel())

        sentence = owners(bounds_of(lengths := sizes.sum(1)))
        is_new = np.tile([False, True, False], len(spans)).repeat(sizes.ravel())
        is_top = is_new & (words == new[sentence])
        heads = self._table.head[np.where(is_top, old[sentence], words)]
        outer = heads + (size - (resume - cut))[sentence] * (heads > (cut - start)[sentence])
        origin = self._table.bounds[self._table.bounds.searchsorted(new, "right") - 1]
        inner = heads + (cut - start - (self._starts[new] - origin))[sentence]
        return Sample(words, np.where(is_new & ~is_top, inner, outer), lengths)


def _extents(parents: Ints) -> tuple[Ints, Ints, Ints]:
    """Where each word's phrase starts and stops, and how many words it has."""
    words, above = np.arange(len(parents)), parents
    starts, stops, sizes = words.copy(), words + 1, np.ones_like(words)
    while len(words := words[above >= 0]):
        above = above[above >= 0]
        np.minimum.at(starts, above, words)
        np.maximum.at(stops, above, words + 1)
        np.add.at(sizes, above, 1)
        above = parents[above]
    return starts, stops, sizes


def _draw(
    items: Ints, keys: Ints, low: Ints, high: Ints, rng: np.random.Generator
) -> tuple[Ints, Bools]:
    """For each range of the sorted keys: one of its items, and whether it has any."""
    first, stop = keys.searchsorted(low), keys.searchsorted(high)
    return items.take(rng.integers(first, np.maximum(stop, first + 1)), mode="clip"), stop > first
