"""Build a lexicon by counting a treebank's words."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Bools, Codes, Int8s, Ints
from udlite.tagger.edits import (
    AS_TYPED,
    CUT_BACK,
    IDENTITY,
    IN_LOWER_CASE,
    N_CASINGS,
    Edit,
    Edits,
    derive,
)
from udlite.tagger.evidence import GUESSER_SUFFIXES
from udlite.tagger.lemmas import CASINGS_SHAPE, LONGEST_ACRONYM
from udlite.tagger.lexicon import ANY_UPOS, NO_ENDING, Counts, Lexicon
from udlite.tagger.tagset import UPOS, Tag
from udlite.text.hashing import ABSENT, distinct, hash_strings, mix_arrays
from udlite.text.spelling import CASING, EXACT, LOWER, N_SUFFIXES, SHAPE, SMALL, SUFFIX, spell

Item = TypeVar("Item", bound=Hashable)

RARE, RARE_SHARE = 10, 0.6  # the guesser learns from words seen this seldom, or from this share
RAREST_EDIT = 0.001
NO_COUNTS = Counts(np.zeros(1, np.int64), np.zeros((0, 3), np.int32))


class Inventory:
    """Numbers for tags, edits and analyses, given out as they are met."""

    def __init__(
        self,
        tags: Iterable[Tag] = (),
        edits: Iterable[Edit] = (IDENTITY,),
        analyses: Iterable[tuple[int, ...]] = (),
    ) -> None:
        self.tags, self.edits, self.analyses = _number(tags), _number(edits), _number(analyses)

    def analysis_table(self) -> Codes:
        return np.array(list(self.analyses), np.int32)


class Entries:
    """The distinct form, lemma and tag combinations of a table, described by parallel arrays."""

    def __init__(self, table: Table, inventory: Inventory) -> None:
        columns = table.form, table.lemma, table.upos, table.xpos, table.feats
        self.of_word, firsts = distinct(hash_strings(*columns))
        form, lemma, *tag = (column.take(firsts) for column in columns)
        self.spelling, lemmas = spell(form), spell(lemma)
        self.keys = self.spelling.keys[self.spelling.types]
        self.word = distinct(self.keys[:, LOWER].copy())[0]  # whatever its case
        self.is_tagged = ~tag[0].is_blank()
        self.has_lemma = ~lemma.is_blank() & self.is_tagged
        self.lemma_keys = np.where(self.has_lemma, lemmas.keys[lemmas.types, LOWER], ABSENT)
        self.lengths = np.diff(self.spelling.bounds)[self.spelling.types]

        views = [s.views(lower) for s in (self.spelling, lemmas) for lower in (False, True)]
        tags = zip(*(column.tolist() for column in tag), strict=True)
        self.casings = np.zeros((len(firsts), N_CASINGS), np.int64)  # 1 for those that work
        self.analysis, self.tag, self.edit, self.cut = np.zeros((4, len(firsts)), np.int64)
        pairs = zip(self.spelling.types.tolist(), lemmas.types.tolist(), tags, strict=True)
        for n, (a, b, triple) in enumerate(pairs):
            if not self.is_tagged[n]:
                continue
            edit, casings = IDENTITY, [AS_TYPED]
            if self.has_lemma[n]:
                edit, casings = derive(views[0][a], views[1][a], views[2][b], views[3][b])
                self.casings[n, casings] = 1
            self.tag[n] = inventory.tags.setdefault(triple, len(inventory.tags))
            self.edit[n] = inventory.edits.setdefault(edit, len(inventory.edits))
            self.cut[n] = len(edit[CUT_BACK])
            analysis = self.tag[n], self.edit[n], casings[0], self.keys[n, CASING]
            self.analysis[n] = inventory.analyses.setdefault(analysis, len(inventory.analyses))

    def count(self, words: Ints) -> Ints:
        return np.bincount(self.of_word[words], minlength=len(self.tag)) * self.is_tagged

    def is_rare(self, counts: Ints) -> Bools:
        frequencies = np.bincount(self.word, counts)[self.word]
        return (counts > 0) & (frequencies <= max(RARE, np.quantile(frequencies, RARE_SHARE)))

    def listing(self) -> Counts:
        """As a dictionary, in which capitals count."""
        keys = np.where(self.keys[:, EXACT] == ABSENT, self.keys[:, LOWER], self.keys[:, EXACT])
        return Counts.of(keys[self.is_tagged], self.analysis[self.is_tagged])

    def lemma_casings(self, counts: Ints, codes: Codes) -> Int8s:
        """The casing that suits most rare words of each kind."""
        votes = np.zeros((*CASINGS_SHAPE, N_CASINGS))
        votes[..., IN_LOWER_CASE] = 0.5
        is_long = (self.lengths > LONGEST_ACRONYM).astype(np.int64)
        rare = self.is_rare(counts)
        np.add.at(
            votes,
            (self.keys[:, CASING], codes[self.tag, UPOS], is_long),
            self.casings * rare[:, None],
        )
        return votes.argmax(-1).astype(np.int8)


def count_lexicon(
    entries: Entries, counts: Ints, inventory: Inventory, codes: Codes, listed: Counts
) -> Lexicon:
    """The lexicon of a text in which each entry occurs so many times."""
    keys, tags = entries.keys, entries.tag
    seen, rare = counts > 0, entries.is_rare(counts)
    lemmatized = seen & entries.has_lemma

    clues = keys[rare][:, [SHAPE, *range(SUFFIX, SUFFIX + GUESSER_SUFFIXES), SHAPE]]
    clues[:, 0] = NO_ENDING
    casing = keys[rare, CASING, None]
    pooled = np.where(clues == ABSENT, ABSENT, mix_arrays(clues, SMALL))
    cased = np.where((clues == ABSENT) | (casing == SMALL), ABSENT, mix_arrays(clues, casing))

    general = lemmatized & (entries.cut <= N_SUFFIXES) & (entries.cut < entries.lengths)
    cuts, edits = entries.cut[general], entries.edit[general]
    endings = np.where(cuts > 0, keys[general.nonzero()[0], SUFFIX + cuts - 1], NO_ENDING)
    # An edit with so small a share of its ending mends a typing error, and only costs time.
    kinds = distinct(endings)[0]
    common = np.bincount(edits)[edits] > RAREST_EDIT * np.bincount(kinds)[kinds]
    uposes = np.stack((codes[tags[general], UPOS], np.full(len(edits), ANY_UPOS)), 1)
    endings = mix_arrays(endings[:, None], uposes)[common]
    return Lexicon(
        analyses=inventory.analysis_table(),
        edits=Edits.of(list(inventory.edits)),
        words=Counts.of(keys[seen, LOWER], _with_lemmas(entries, counts)[seen], counts[seen]),
        listed=listed,
        forced=NO_COUNTS,
        guesses=Counts.of(np.hstack((pooled, cased)), tags[rare, None], most=32),
        endings=Counts.of(endings, edits[common, None], most=20),
        edit_tags=Counts.of(mix_arrays(edits, 1), tags[general], most=32),
        lemmas=Counts.of(entries.lemma_keys[lemmatized], tags[lemmatized], counts[lemmatized], 4),
    )


def _with_lemmas(entries: Entries, counts: Ints) -> Ints:
    """Each entry's analysis; one without a lemma borrows that of the same form and tag."""
    groups = distinct(mix_arrays(entries.spelling.types, entries.tag))[0]
    donors = np.full(len(groups), -1)
    order = np.argsort(counts, kind="stable")
    order = order[entries.has_lemma[order] & (counts[order] > 0)]
    donors[groups[order]] = entries.analysis[order]
    return np.where(entries.has_lemma | (donors[groups] < 0), entries.analysis, donors[groups])


def _number(items: Iterable[Item]) -> dict[Item, int]:
    return {item: number for number, item in enumerate(items)}
