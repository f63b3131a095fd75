"""Silver trees: the good ones among those that teachers give a text.

After Wróblewska, "Towards the Conversion of National Corpus of Polish to Universal Dependencies".
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from udlite.corpus.flags import Checker
from udlite.corpus.settings import SilverSettings
from udlite.document.table import Table, join_tables
from udlite.document.trees import are_trees, per_sentence, with_notes
from udlite.document.views import Document
from udlite.evaluation.alignment import Layout
from udlite.kernels.arrays import Array, owners
from udlite.pipeline.stages import Pipeline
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
SHARED_RUN = 8  # words in common with a held-out sentence, which may have been cut elsewhere


def label(table: Table, teachers: Sequence[Pipeline], fallback: Pipeline) -> tuple[Table, Array]:
    """For each sentence, the tree that agrees most with the others, and how far it does.

    A tree that the sentence came with counts as a teacher's. With no other, `fallback` parses.
    """
    given = are_trees(table)
    candidates, votes = [table], [given]
    for teacher in teachers or [fallback] * (not given.all()):
        candidates.append(teacher.parse(Document.from_table(candidates[-1])).table)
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
        self.n_words = 0
        self._settings, self._checker = settings, Checker(gold)
        self._gold = with_notes(gold, "source", dict.fromkeys(range(gold.n_sentences), "gold"))
        is_complete = are_trees(gold)
        self._gold_rows = {text: row for row, text in enumerate(_texts(gold)) if is_complete[row]}
        self._held_out_texts = set(_texts(held_out))
        self._held_out_runs = {run for runs in _runs(held_out) for run in runs}
        self._seen: set[str] = set()
        self._tables: list[Table] = []
        self._is_gold: list[bool] = []

    @property
    def is_full(self) -> bool:
        return self.n_words >= self._settings.max_words

    def add(self, table: Table, agreement: Array) -> None:
        flags, lengths = self._checker.counts(table).tolist(), table.lengths.tolist()
        is_tree = are_trees(table)
        rows, gold_rows = [], list[int]()
        for row, (text, runs) in enumerate(zip(_texts(table), _runs(table), strict=True)):
            if self.is_full:
                break
            if text in self._held_out_texts or not self._held_out_runs.isdisjoint(runs):
                fate = HELD_OUT
            elif text in self._seen:
                fate = REPEATED
            elif text in self._gold_rows:
                fate = GOLD
                rows.append(table.n_sentences + len(gold_rows))
                gold_rows.append(self._gold_rows[text])
            elif agreement[row] < self._settings.min_agreement:
                fate = DISPUTED
            elif flags[row] > self._settings.max_flags or not is_tree[row]:
                fate = FLAGGED
            else:
                fate = KEPT
                rows.append(row)
                self.n_words += lengths[row]
            self.fates[fate] += 1
            if fate in (GOLD, KEPT):
                self._seen.add(text)
                self._is_gold.append(fate == GOLD)
        both = join_tables([table, self._gold.select(np.array(gold_rows, np.int64))])
        self._tables.append(join_tables([both.select(np.array(rows, np.int64))]))

    def corpus(self) -> Table:
        """All the trees in the text's order. Gold ones have the comment `# source = gold`."""
        return join_tables(self._tables)

    def silver(self) -> Table:
        """Without the gold trees, which training meets in their own turn."""
        return self.corpus().select(np.flatnonzero(np.logical_not(self._is_gold)))


def _texts(table: Table) -> list[str]:
    """Each sentence in a form that does not depend on spacing or on tokens."""
    layout = Layout.of(table)
    return [layout.text[start:end] for start, end in pairwise(layout.sentence_ends.tolist())]


def _runs(table: Table) -> Iterator[Iterable[tuple[str, ...]]]:
    forms = table.form.lines().lower().split("\n")
    for start, stop in pairwise(table.bounds.tolist()):
        yield zip(*(forms[start + shift : stop] for shift in range(SHARED_RUN)), strict=False)
