"""A treebank and copies of it in capitals and lower case, to train for text as people type it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table, join_tables
from udlite.kernels.arrays import Bools, Ints
from udlite.text.strings import Strings
from udlite.training.settings import Settings

AS_GIVEN, CAPITALS, LOWER_CASE = range(N_CASES := 3)
MOST_REPEATS = 4


class Variants(NamedTuple):
    """The treebank's sentences come first in `table`, and the copies after them."""

    table: Table
    rows: Ints  # (sentences, N_CASES): where each sentence is in each case
    origins: Ints  # for each sentence of `table`: the one that it is, or is a copy of
    silver: int  # the first so many sentences were annotated by a model
    droppable: Bools  # per sentence: it ends with punctuation on which nothing depends

    @staticmethod
    def of(treebank: Table, silver: int = 0, settings: Settings = Settings()) -> "Variants":  # noqa: B008
        """Silver data is plentiful, so each of its sentences is only ever shown in one case."""
        count, every = treebank.n_sentences, np.arange(treebank.n_sentences)
        fixed = Variants.draw(silver, np.random.default_rng(0), settings)
        rows, origins = every[:, None].repeat(N_CASES, 1), [every]
        tables = [treebank]
        for case, change in (CAPITALS, str.upper), (LOWER_CASE, str.lower):
            own = np.append((fixed == case).nonzero()[0], every[silver:])
            places = count + np.arange(len(own))
            rows[own, case], rows[own[own < silver]] = places, places[own < silver, None]
            tables.append(recase(treebank.select(own), change))
            origins.append(own)
            count += len(own)
        lasts = treebank.bounds[1:] - 1
        droppable = np.array(treebank.upos.take(lasts).tolist()) == "PUNCT"
        droppable &= ~np.isin(lasts, treebank.parents()) & (treebank.lengths > 1)
        return Variants(join_tables(tables), rows, np.concatenate(origins), silver, droppable)

    @property
    def n_sentences(self) -> int:
        return len(self.rows)

    @property
    def n_words(self) -> int:
        return int(self.table.bounds[self.n_sentences])

    @property
    def n_silver_words(self) -> int:
        return int(self.table.bounds[self.silver])

    def word_origins(self) -> Ints:
        return self.table.words_of(self.origins)

    def mixture(self, sentences: Ints, gold_share: float) -> Ints:
        """The sentences, with the gold ones repeated until they have about that share of words."""
        gold, n_gold_words = sentences[sentences >= self.silver], self.n_words - self.n_silver_words
        times = gold_share / (1 - gold_share) * self.n_silver_words / max(n_gold_words, 1)
        return np.append(sentences, np.tile(gold, min(max(round(times) - 1, 0), MOST_REPEATS)))

    def gold(self) -> Table:
        return self.table.select(np.arange(self.silver, self.n_sentences))

    @staticmethod
    def draw(count: int, rng: np.random.Generator, settings: Settings) -> Ints:
        """Random cases."""
        draws = rng.random(count)
        return np.where(
            draws > 1 - settings.lower_case, LOWER_CASE, CAPITALS * (draws < settings.capitals)
        )

    def sample(self, sentences: Ints, rng: np.random.Generator, settings: Settings) -> Ints:
        """The sentences in random order and cases, as spans of words."""
        order = rng.permutation(sentences)
        dropped = self.droppable[order] & (rng.random(len(order)) < settings.unpunctuated)
        order = self.rows[order, self.draw(len(order), rng, settings)]
        return np.stack((self.table.bounds[order], self.table.bounds[order + 1] - dropped), 1)


def recase(table: Table, change: Callable[[str], str]) -> Table:
    rows = (line.split("\t", 2) for line in table.extras.lines.tolist())
    lines = Strings.of(f"{id}\t{change(form)}\t{rest}" for id, form, rest in rows)
    form = Strings.from_lines(change(table.form.lines()))
    return table._replace(form=form, extras=table.extras._replace(lines=lines))
