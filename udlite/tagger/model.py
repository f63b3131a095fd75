"""The tagger: candidates, Viterbi, lemmas."""

from typing import NamedTuple

import numpy as np

from udlite.arrays import Bools, Int8s
from udlite.document.table import Table
from udlite.errors import require
from udlite.tagger.candidates import propose
from udlite.tagger.lemmas import Lemmatizer
from udlite.tagger.lexicon import Lexicon
from udlite.tagger.scoring import WIDTH_STEP, Weights, choose
from udlite.tagger.tagset import Tagset
from udlite.text.hashing import Index, distinct, mix_arrays
from udlite.text.spelling import LOWER, Spelling, spell
from udlite.text.strings import Strings


class Tagger(NamedTuple):
    tagset: Tagset
    lexicon: Lexicon
    weights: Int8s  # see `Weights.values`
    margin: float  # for pruning
    lemmatizer: Lemmatizer | None  # None if the treebank had no lemmas

    def tag(self, table: Table, spelling: Spelling) -> Table:
        """Replace LEMMA, UPOS, XPOS and FEATS."""
        tagset = self.tagset
        lattice = propose(spelling, self.lexicon, tagset.codes)
        weights = Weights(self.weights, width_of(tagset), tagset.codes)
        sentences = Strings.from_bounds(table.form.data, table.bounds).spans
        chosen = choose(weights, lattice, spelling.types, sentences, self.margin)
        tags = lattice.candidates[chosen, 0].astype(np.int64)
        if self.lemmatizer is None:
            lemma = Strings.repeat("_", table.n_words)
        else:
            kinds, firsts = distinct(mix_arrays(chosen, 1))
            arguments = self.lexicon, tagset.codes, spelling, spelling.types[firsts], tags[firsts]
            lemma = self.lemmatizer.lemmatize(*arguments).take(kinds)
        upos, xpos, feats = tagset.upos.take(tags), tagset.xpos.take(tags), tagset.feats.take(tags)
        return table._replace(lemma=lemma, upos=upos, xpos=xpos, feats=feats)

    def knows(self, forms: Strings) -> Bools:
        """Which forms were in the training data, in any case."""
        spelling = spell(forms)
        return Index(self.lexicon.words.slots).rows(spelling.keys[spelling.types, LOWER]) >= 0

    def check(self) -> None:
        self.tagset.check()
        self.lexicon.check(len(self.tagset.codes))
        width = width_of(self.tagset)
        require(self.weights.ndim == 2 and len(self.weights) == 1)
        require(self.weights.shape[1] > width * width + width)
        if self.lemmatizer is not None:
            self.lemmatizer.check()


def width_of(tagset: Tagset) -> int:
    return -(-len(tagset.part_names) // WIDTH_STEP) * WIDTH_STEP
