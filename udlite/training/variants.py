"""A treebank and its copies in capitals and lower case, to train for text as people type it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table, join_tables
from udlite.kernels.arrays import Bools, Ints
from udlite.text.strings import Strings
from udlite.training.settings import Settings

N_VARIANTS = 3


class Variants(NamedTuple):
    """Sentence i of the treebank is sentences i, n + i and 2 * n + i of `table`."""

    table: Table
    silver: int  # the first so many sentences were annotated by a model
    droppable: Bools  # per sentence: it ends with punctuation on which nothing depends

    @staticmethod
    def of(treebank: Table, silver: int = 0) -> "Variants":
        table = join_tables([treebank, recase(treebank, str.upper), recase(treebank, str.lower)])
        lasts = treebank.bounds[1:] - 1
        droppable = np.array(treebank.upos.take(lasts).tolist()) == "PUNCT"
        droppable &= ~np.isin(lasts, treebank.parents()) & (treebank.lengths > 1)
        return Variants(table, silver, droppable)

    @property
    def n_sentences(self) -> int:
        return self.table.n_sentences // N_VARIANTS

    @property
    def n_words(self) -> int:
        return self.table.n_words // N_VARIANTS

    def shifts(self, count: int, rng: np.random.Generator, settings: Settings) -> Ints:
        """Random numbers to add to sentence indices, each choosing a variant."""
        draws = rng.random(count)
        variants = (draws < settings.capitals) + 2 * (draws > 1 - settings.lower_case)
        return variants.clip(max=2) * self.n_sentences

    def sample(self, sentences: Ints, rng: np.random.Generator, settings: Settings) -> Ints:
        """The sentences in random order and variants, as spans of words."""
        order = rng.permutation(sentences)
        dropped = self.droppable[order] & (rng.random(len(order)) < settings.unpunctuated)
        order += self.shifts(len(order), rng, settings)
        return np.stack((self.table.bounds[order], self.table.bounds[order + 1] - dropped), 1)


def recase(table: Table, change: Callable[[str], str]) -> Table:
    rows = (line.split("\t", 2) for line in table.extras.lines.tolist())
    lines = Strings.of(f"{id}\t{change(form)}\t{rest}" for id, form, rest in rows)
    form = Strings.from_lines(change(table.form.lines()))
    return table._replace(form=form, extras=table.extras._replace(lines=lines))
