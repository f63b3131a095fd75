"""Silver trees: the good ones among those that teachers give a text.

After Wróblewska, "Towards the Conversion of National Corpus of Polish to Universal Dependencies".
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from udlite.corpus.flags import Checker
from udlite.corpus.settings import SilverSettings
from udlite.document.table import Table, join_tables
from udlite.document.trees import are_trees, per_sentence, with_notes
from udlite.evaluation.alignment import Layout
from udlite.kernels.arrays import Array, owners
from udlite.text.strings import concatenate

# What may become of a sentence, in the order in which that is decided.
HELD_OUT, REPEATED, GOLD, DISPUTED, FLAGGED, KEPT = FATES = (
    "in dev or test",
    "repeated",
    "replaced by its gold tree",
    "disputed by the teachers",
    "too many flags",
    "kept",
)
Parse = Callable[[Table], Table]
SHARED_RUN = 8  # words in common with a held-out sentence, which may have been cut elsewhere


def label(table: Table, teachers: Sequence[Parse], fallback: Parse) -> tuple[Table, Array]:
    """For each sentence, the tree that agrees most with the others, and how far it does.

    A tree that the sentence came with counts as a teacher's. With no other, `fallback` parses.
    """
    given = are_trees(table)
    candidates, votes = [table], [given]
    for teacher in teachers or [fallback] * (not given.all()):
        candidates.append(teacher(candidates[-1]))
        votes.append(np.ones_like(given) if teachers else ~given)
    heads = np.array([candidate.head for candidate in candidates])
    relations = np.array([candidate.deprel.tolist() for candidate in candidates], object)
    present = np.array(votes)  # (candidates, sentences)
    shared = np.zeros(present.shape)
    for one, other in zip(*np.triu_indices(len(candidates), 1), strict=True):
        same = (heads[one] == heads[other]) & (relations[one] == relations[other])
        shared[[one, other]] += per_sentence(table, same) * present[one] * present[other]
    others = present.sum(0) - 1
    agreement = np.where(others, shared / (table.lengths * others.clip(1)), 1)
    best = np.where(present, agreement, -1).argmax(0)
    rows = best[owners(table.bounds)] * table.n_words + np.arange(table.n_words)
    certain = np.ones(table.n_words, np.float32)
    confidences = [certain if c.confidence is None else c.confidence for c in candidates]
    chosen = candidates[-1]._replace(
        head=heads.ravel()[rows],
        deprel=concatenate([candidate.deprel for candidate in candidates]).take(rows),
        confidence=np.concatenate(confidences)[rows] if len(candidates) > 1 else None,
    )
    return chosen, agreement[best, np.arange(table.n_sentences)]


class Harvest:
    """Gathers silver trees, and counts what becomes of each sentence."""

    def __init__(self, gold: Table, held_out: Table, settings: SilverSettings) -> None:
        self.fates: Counter[str] = Counter()
        self.n_words, self.settings, self.gold = 0, settings, gold
        is_complete = are_trees(gold)
        self._gold_rows = {text: row for row, text in enumerate(_texts(gold)) if is_complete[row]}
        self._held_out_texts = set(_texts(held_out))
        self._held_out_runs = {run for runs in _runs(held_out) for run in runs}
        self._checker = Checker(gold)
        self._seen: set[str] = set()
        self._tables: list[Table] = []
        self._met_gold: list[int] = []

    @property
    def room(self) -> int:
        return self.settings.max_words - self.n_words

    def screen(self, table: Table) -> Table:
        """The sentences that are worth labelling."""
        rows = []
        for row, (text, runs) in enumerate(zip(_texts(table), _runs(table), strict=True)):
            if text in self._held_out_texts or not self._held_out_runs.isdisjoint(runs):
                self.fates[HELD_OUT] += 1
            elif text in self._seen:
                self.fates[REPEATED] += 1
            elif text in self._gold_rows:
                self.fates[GOLD] += 1
                self._met_gold.append(self._gold_rows[text])
            else:
                rows.append(row)
            self._seen.add(text)
        return table.select(np.array(rows, np.int64))

    def add(self, table: Table, agreement: Array) -> None:
        """Screened sentences with their trees, as far as there is room."""
        most = self.settings.max_flags
        is_disputed = agreement < self.settings.min_agreement
        is_flagged = ~are_trees(table) | (most is not None and self._checker.counts(table) > most)
        is_kept = ~is_disputed & ~is_flagged
        sizes = table.lengths * is_kept
        is_met = sizes.cumsum() - sizes < self.room
        for fate, own in (
            (DISPUTED, is_disputed),
            (FLAGGED, is_flagged & ~is_disputed),
            (KEPT, is_kept),
        ):
            self.fates[fate] += int((own & is_met).sum())
        self._tables.append(join_tables([table.select((is_kept & is_met).nonzero()[0])]))
        self.n_words += self._tables[-1].n_words

    def silver(self) -> Table:
        self._tables = [join_tables(self._tables)]
        return self._tables[0]

    def corpus(self) -> Table:
        """With the gold trees of the text's other sentences, which say `# source = gold`."""
        met = self.gold.select(np.array(self._met_gold, np.int64))
        noted = with_notes(met, "source", dict.fromkeys(range(met.n_sentences), "gold"))
        return join_tables([self.silver(), noted])


def _texts(table: Table) -> list[str]:
    """Each sentence in a form that does not depend on spacing or on tokens."""
    layout = Layout.of(table)
    return [layout.text[start:end] for start, end in pairwise(layout.sentence_ends.tolist())]


def _runs(table: Table) -> Iterator[Iterable[tuple[str, ...]]]:
    forms = table.form.lines().lower().split("\n")
    for start, stop in pairwise(table.bounds.tolist()):
        yield zip(*(forms[start + shift : stop] for shift in range(SHARED_RUN)), strict=False)
