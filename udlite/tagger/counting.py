"""Number a table's tags, edits and analyses."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Array, Ints
from udlite.tagger.counts import Counts
from udlite.tagger.edits import CUT_BACK, IDENTITY, N_CASINGS, NO_LEMMA, Edit, derive
from udlite.tagger.lexicon import ANALYSIS
from udlite.tagger.model import Tagger
from udlite.tagger.tagset import Tag
from udlite.text.hashing import ABSENT, distinct, hash_strings
from udlite.text.spelling import CASING, EXACT, LOWER, Kinship, spell

Item = TypeVar("Item", bound=Hashable)


class Inventory:
    """Numbers for tags, edits and analyses, given out as they are met, after those of a tagger."""

    def __init__(self, tagger: Tagger | None = None) -> None:
        self.tags: dict[Tag, int] = _number(tagger.tagset.tags() if tagger else [])
        self.edits: dict[Edit, int] = _number(
            tagger.lexicon.edits.tolist() if tagger else [IDENTITY]
        )
        self.analyses = _number(tagger.lexicon.analyses.tolist() if tagger else [])

    def analysis_table(self) -> Array:
        return np.array(list(self.analyses), ANALYSIS)


class Entries:
    """The distinct form, lemma and tag combinations of a table, described by parallel arrays."""

    def __init__(self, table: Table, inventory: Inventory, kinship: Kinship) -> None:
        columns = table.form, table.lemma, table.upos, table.xpos, table.feats
        self.of_word, firsts = distinct(hash_strings(*columns))
        form, lemma, *tag = (column.take(firsts) for column in columns)
        self.spelling, lemmas = spell(form, kinship), spell(lemma)
        self.keys = self.spelling.keys[self.spelling.types]
        self.word = distinct(self.keys[:, LOWER].copy()).numbers  # whatever its case
        upos, xpos, _ = tag  # a treebank of phrases has only the second
        self.is_tagged = ~(xpos if upos.is_blank().all() else upos).is_blank()
        self.has_lemma = ~lemma.is_blank() & self.is_tagged
        self.lemma_keys = np.where(self.has_lemma, lemmas.keys[lemmas.types, LOWER], ABSENT)
        self.lengths = np.diff(self.spelling.spans)[self.spelling.types, 0]

        views = [s.views(lower) for s in (self.spelling, lemmas) for lower in (False, True)]
        tags = zip(*(column.tolist() for column in tag), strict=True)
        self.casings = np.zeros((len(firsts), N_CASINGS), np.int64)  # 1 for those that work
        self.analysis, self.tag, self.edit, self.cut = np.zeros((4, len(firsts)), np.int64)
        pairs = zip(self.spelling.types.tolist(), lemmas.types.tolist(), tags, strict=True)
        for n, (a, b, triple) in enumerate(pairs):
            if not self.is_tagged[n]:
                continue
            edit, casings = IDENTITY, [NO_LEMMA]
            if self.has_lemma[n]:
                edit, casings = derive(views[0][a], views[1][a], views[2][b], views[3][b])
                self.casings[n, casings] = 1
            self.tag[n] = inventory.tags.setdefault(triple, len(inventory.tags))
            self.edit[n] = inventory.edits.setdefault(edit, len(inventory.edits))
            self.cut[n] = len(edit[CUT_BACK])
            analysis = self.tag[n], self.edit[n], casings[0], self.keys[n, CASING]
            self.analysis[n] = inventory.analyses.setdefault(analysis, len(inventory.analyses))

    def count(self, words: Ints | slice) -> Ints:
        return np.bincount(self.of_word[words], minlength=len(self.tag)) * self.is_tagged

    def listing(self) -> Counts:
        """As a dictionary, in which capitals count."""
        keys = np.where(self.keys[:, EXACT] == ABSENT, self.keys[:, LOWER], self.keys[:, EXACT])
        return Counts.of(keys[self.is_tagged], self.analysis[self.is_tagged])


def _number(items: Iterable[Item]) -> dict[Item, int]:
    return {item: number for number, item in enumerate(items)}
