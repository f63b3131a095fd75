"""The tagger: candidates, Viterbi, lemmas."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from udlite.document.table import Morphology
from udlite.errors import require
from udlite.grammar.tags import TagMatcher
from udlite.kernels.arrays import Bools, Int8s, Ints
from udlite.kernels.pinned import pinned
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.tagger.candidates import ANY_TAGS, Allowed, propose
from udlite.tagger.lemmas import Lemmatizer, lemmatize
from udlite.tagger.lexicon import Lexicon
from udlite.tagger.scoring import PARTS_STEP, Scorer, Weights
from udlite.tagger.tagset import Tagset
from udlite.tagger.templates import Templates
from udlite.tagger.viterbi import decode
from udlite.text.spelling import LOWER, Spelling
from udlite.text.strings import Strings
from udlite.text.unicode import UNICODE, Unicode, compose


@dataclass(frozen=True)
class Tagger:
    tagset: Tagset
    lexicon: Lexicon
    templates: Templates
    weights: Int8s  # see `Weights.values`
    margin: float  # for pruning
    lemmatizer: Lemmatizer | None  # None if the treebank had no lemmas

    @cached_property
    def scorer(self) -> Scorer:
        weights = Weights(self.weights, width_of(self.tagset), self.tagset.codes)
        return pinned(Scorer(weights, self.templates, self.margin))

    @cached_property
    def matcher(self) -> TagMatcher:
        return TagMatcher(self.tagset.tags())

    @cached_property
    def _lexicon(self) -> Lexicon:
        return pinned(self.lexicon)

    def predict(self, spelling: Spelling, bounds: Ints, allowed: Allowed = ANY_TAGS) -> Morphology:
        tags = _choose_tags(self.scorer, self._lexicon, spelling, bounds, allowed, UNICODE)
        return self.morphology(tags, self.lemmas(spelling, tags))

    def lemmas(self, spelling: Spelling, tags: Ints) -> Strings:
        if self.lemmatizer is None:
            return Strings.repeat("_", len(tags))
        codes = self.tagset.codes
        lemmas, which = lemmatize(self.lemmatizer, self._lexicon, codes, spelling, tags, UNICODE)
        # An edit may put an accent after a letter that has a composed form with it.
        if (composed := compose(lines := str(lemmas.data.data, "utf-8"))) is not lines:
            lemmas = Strings.from_lines(composed)
        return lemmas.take(which)

    def morphology(self, tags: Ints, lemma: Strings) -> Morphology:
        tagset = self.tagset
        return Morphology(
            lemma, tagset.upos.take(tags), tagset.xpos.take(tags), tagset.feats.take(tags)
        )

    def knows(self, spelling: Spelling) -> Bools:
        """Which words were in the training data, in any case."""
        return self.lexicon.words.seen.firsts.rows(spelling.keys[spelling.types, LOWER]) >= 0

    def check(self) -> None:
        self.tagset.check()
        self.templates.check()
        self.lexicon.check(len(self.tagset.codes))
        width = width_of(self.tagset)
        require(self.margin >= 0 and self.weights.ndim == 2 and len(self.weights) == 1)
        require(self.weights.shape[1] > width * width + width)
        if self.lemmatizer is not None:
            self.lemmatizer.check()


def width_of(tagset: Tagset) -> int:
    return -(-len(tagset.part_names) // PARTS_STEP) * PARTS_STEP


@entry
def _choose_tags(
    work: Workspace,
    scorer: Scorer,
    lexicon: Lexicon,
    spelling: Spelling,
    bounds: Ints,
    allowed: Allowed,
    unicode: Unicode,
) -> Ints:
    tags, sentences = (
        empty(work, len(spelling.types), np.int64),
        empty(work, (len(bounds) - 1, 2), np.int64),
    )
    for sentence in range(len(sentences)):
        sentences[sentence, 0], sentences[sentence, 1] = bounds[sentence], bounds[sentence + 1]
    lattice = propose(work, lexicon, scorer.weights.codes, spelling, allowed, unicode)
    decode(work, scorer, lattice, spelling.types, sentences, tags)
    return copied(tags)
