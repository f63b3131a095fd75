"""The tagger: candidates, Viterbi, lemmas."""

from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.errors import require
from udlite.kernels.arrays import Bools, Int8s, Ints, spans_of
from udlite.tagger.candidates import propose
from udlite.tagger.lemmas import Lemmatizer
from udlite.tagger.lexicon import COUNT, FORM_CASING, REMAINING, VALUE, Lexicon
from udlite.tagger.scoring import WIDTH_STEP, Weights, choose
from udlite.tagger.tagset import Tagset
from udlite.text.hashing import Index, distinct, mix_arrays
from udlite.text.spelling import CAPITALIZED, CAPITALS, CASING, LOWER, SMALL, Spelling, spell
from udlite.text.strings import Strings


class Tagger(NamedTuple):
    tagset: Tagset
    lexicon: Lexicon
    weights: Int8s  # see `Weights.values`
    margin: float  # for pruning
    lemmatizer: Lemmatizer | None  # None if the treebank had no lemmas

    def tag(self, table: Table, spelling: Spelling) -> Table:
        """Replace LEMMA, UPOS, XPOS and FEATS."""
        codes, spelling = self.tagset.codes, self._doubt_names(spelling)
        lattice, weights = (
            propose(spelling, self.lexicon, codes),
            Weights(self.weights, width_of(self.tagset), codes),
        )
        chosen = choose(weights, lattice, spelling.types, spans_of(table.bounds), self.margin)
        tags = lattice.candidates[:, 0].astype(np.int64)[chosen]
        return self.write(table, tags, self.lemmas(spelling, tags))

    def lemmas(self, spelling: Spelling, tags: Ints) -> Strings:
        if self.lemmatizer is None:
            return Strings.repeat("_", len(tags))
        kinds, firsts = distinct(mix_arrays(spelling.types, tags))
        arguments = self.lexicon, self.tagset.codes, spelling, spelling.types[firsts], tags[firsts]
        return self.lemmatizer.lemmatize(*arguments).take(kinds)

    def write(self, table: Table, tags: Ints, lemma: Strings) -> Table:
        upos, xpos, feats = self.tagset.upos, self.tagset.xpos, self.tagset.feats
        return table._replace(
            lemma=lemma, upos=upos.take(tags), xpos=xpos.take(tags), feats=feats.take(tags)
        )

    def _doubt_names(self, spelling: Spelling) -> Spelling:
        """Capitals hide whether a word is a name, and one capitalized sighting does not settle it.

        So such words are read as if in lower case, where their context decides.
        """
        words = (spelling.keys[:, CASING] == CAPITALS).nonzero()[0]
        if not len(words):
            return spelling
        rows = Index(self.lexicon.words.slots).rows(spelling.keys[words, LOWER])
        entries, words = self.lexicon.words.entries[rows[rows >= 0]], words[rows >= 0]
        is_once = (entries[:, COUNT] == 1) & (entries[:, REMAINING] == 1)
        words = words[
            is_once & (self.lexicon.analyses[entries[:, VALUE], FORM_CASING] == CAPITALIZED)
        ]
        if not len(words):
            return spelling
        keys = spelling.keys.copy()
        keys[words, CASING] = SMALL
        return spelling._replace(keys=keys)

    def knows(self, forms: Strings) -> Bools:
        """Which forms were in the training data, in any case."""
        spelling = spell(forms)
        return Index(self.lexicon.words.slots).rows(spelling.keys[spelling.types, LOWER]) >= 0

    def check(self) -> None:
        self.tagset.check()
        self.lexicon.check(len(self.tagset.codes))
        width = width_of(self.tagset)
        require(self.margin >= 0 and self.weights.ndim == 2 and len(self.weights) == 1)
        require(self.weights.shape[1] > width * width + width)
        if self.lemmatizer is not None:
            self.lemmatizer.check()


def width_of(tagset: Tagset) -> int:
    return -(-len(tagset.part_names) // WIDTH_STEP) * WIDTH_STEP
