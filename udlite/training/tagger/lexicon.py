"""Build a lexicon by counting a treebank's words."""

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Array, Bools, Int8s, Ints, ranges
from udlite.tagger.counting import Entries
from udlite.tagger.counts import Counts
from udlite.tagger.edits import AS_TYPED, IN_LOWER_CASE, N_CASINGS
from udlite.tagger.evidence import GUESSER_SUFFIXES
from udlite.tagger.lemmas import CASINGS_SHAPE, LONGEST_ACRONYM
from udlite.tagger.lexicon import ANY_UPOS, NO_ENDING, Lexicon
from udlite.tagger.vocabulary import KEY_MASK
from udlite.text.hashing import ABSENT, distinct, hash_strings, mix_arrays
from udlite.text.spelling import CASING, LOWER, N_SUFFIXES, NO_LETTERS, SHAPE, SMALL, SUFFIX, spell

RARE, RARE_SHARE = 10, 0.6  # the guesser learns from words seen this seldom, or from this share
RAREST_EDIT = 0.001
MOST_TAGS, MOST_EDITS, MOST_LEMMA_TAGS = 32, 20, 4  # under one key
# Silver words are kept if they are seen so often; the first is for those that are listed.
FEWEST_LISTED, FEWEST_UNLISTED = 4, 2
FEWEST_GUESSED = 3  # words, for a suffix that only silver data shows
RAREST_SILVER = 0.03  # of a word's count; a rarer analysis is likely the teacher's slip


class Census:
    """Counts the entries of gold and silver data on top of a lexicon that has the rest."""

    def __init__(self, entries: Entries, is_gold: Bools, codes: Array, base: Lexicon) -> None:
        self.entries, self.is_gold, self.codes, self.base = entries, is_gold, codes, base
        # Each entry's listed readings: those that give its lemma, or else all.
        vocabulary = base.vocabulary
        firsts = vocabulary.forms.rows(entries.keys[:, LOWER] & KEY_MASK)
        self.is_listed = firsts >= 0
        lengths = vocabulary.readings["remaining"][firsts[self.is_listed]].astype(np.int64)
        owner = self.is_listed.nonzero()[0].repeat(lengths)
        readings = vocabulary.readings[ranges(firsts[self.is_listed], lengths)]
        agrees = readings["edit"] == entries.edit[owner]
        self.has_listed_lemma = (np.bincount(owner, agrees, len(firsts)) > 0) & entries.has_lemma
        is_used = agrees | ~self.has_listed_lemma[owner]
        self.readers, self.kinds = owner[is_used], vocabulary.kinds[readings["kind"][is_used]]

    def is_rare(self, counts: Ints) -> Bools:
        frequencies = self._per_word(counts)
        return (counts > 0) & (frequencies <= max(RARE, np.quantile(frequencies, RARE_SHARE)))

    def lexicon(self, counts: Ints) -> Lexicon:
        """That of a text in which each entry occurs so many times."""
        entries, base = self.entries, self.base
        keys, tags, seen, frequencies = (
            entries.keys,
            entries.tag,
            counts > 0,
            self._per_word(counts),
        )
        is_common = frequencies >= np.where(self.is_listed, FEWEST_LISTED, FEWEST_UNLISTED)
        is_common |= self._per_word(counts * self.is_gold) > 0
        kept = seen & (self.is_gold | (is_common & (counts >= RAREST_SILVER * frequencies)))
        words = Counts.of(keys[kept, LOWER], self._with_lemmas(counts)[kept], counts[kept])

        lemmatized = seen & entries.has_lemma
        general = lemmatized & (entries.cut <= N_SUFFIXES) & (entries.cut < entries.lengths)
        lemma_keys = entries.lemma_keys * lemmatized
        lemma_of = distinct(lemma_keys).numbers
        lemmatized &= self.is_gold | (np.bincount(lemma_of, counts)[lemma_of] >= FEWEST_LISTED)
        readers, is_read = self.readers, seen[self.readers]
        edit_keys = mix_arrays(entries.edit[general], 1)
        return base._replace(
            words=base.words._replace(seen=base.words.seen.plus(words)),
            guesses=base.guesses.plus(self._guesses(self.is_rare(counts))),
            endings=base.endings.plus(self._endings(general)),
            edit_tags=base.edit_tags.plus(Counts.of(edit_keys, tags[general], most=MOST_TAGS)),
            kind_tags=base.kind_tags.plus(
                Counts.of(self.kinds[is_read], tags[readers[is_read]], most=MOST_TAGS // 2)
            ),
            lemmas=base.lemmas.plus(
                Counts.of(
                    lemma_keys[lemmatized], tags[lemmatized], counts[lemmatized], MOST_LEMMA_TAGS
                )
            ),
        )

    def lemma_casings(self, counts: Ints) -> Int8s:
        """The casing that suits most rare words of each kind."""
        entries, votes = self.entries, np.zeros((*CASINGS_SHAPE, N_CASINGS))
        votes[..., IN_LOWER_CASE] = 0.5
        is_long = (entries.lengths > LONGEST_ACRONYM).astype(np.int64)
        places = entries.keys[:, CASING], self.codes["upos"][entries.tag], is_long
        weights = self.is_rare(counts) * np.where(self.is_gold, 1, 0.01)
        np.add.at(votes, places, entries.casings * weights[:, None])
        return votes.argmax(-1).astype(np.int8)

    def _per_word(self, counts: Ints) -> Array:
        return np.bincount(self.entries.word, counts)[self.entries.word]

    def _guesses(self, rare: Bools) -> Counts:
        keys = self.entries.keys[rare]
        endings = keys[:, [SHAPE, *range(SUFFIX, SUFFIX + GUESSER_SUFFIXES), SHAPE]]
        endings[:, 0], casing = NO_ENDING, keys[:, CASING, None]
        pooled = np.where(endings == ABSENT, ABSENT, mix_arrays(endings, SMALL))
        cased = np.where(
            (endings == ABSENT) | (casing == SMALL), ABSENT, mix_arrays(endings, casing)
        )
        both = np.hstack((pooled, cased))
        if not self.is_gold.all():  # the vocabulary and the many words leave less to be guessed
            numbers = distinct(both.flatten()).numbers
            both *= np.bincount(numbers)[numbers].reshape(both.shape) >= FEWEST_GUESSED
        return Counts.of(both, self.entries.tag[rare, None], most=MOST_TAGS)

    def _endings(self, general: Bools) -> Counts:
        entries = self.entries
        cuts, edits = entries.cut[general], entries.edit[general]
        endings = np.where(
            cuts > 0, entries.keys[general.nonzero()[0], SUFFIX + cuts - 1], NO_ENDING
        )
        # An edit with so small a share of its ending mends a typing error, and only costs time.
        kinds = distinct(endings).numbers
        common = np.bincount(edits)[edits] > RAREST_EDIT * np.bincount(kinds)[kinds]
        uposes = np.stack(
            (self.codes["upos"][entries.tag[general]], np.full(len(edits), ANY_UPOS)), 1
        )
        return Counts.of(
            mix_arrays(endings[:, None], uposes)[common], edits[common, None], most=MOST_EDITS
        )

    def _with_lemmas(self, counts: Ints) -> Ints:
        """Each entry's analysis; one without a lemma borrows that of the same form and tag."""
        entries = self.entries
        groups = distinct(mix_arrays(entries.spelling.types, entries.tag)).numbers
        donors, order = np.full(len(groups), -1), np.argsort(counts, kind="stable")
        order = order[entries.has_lemma[order] & (counts[order] > 0)]
        donors[groups[order]] = entries.analysis[order]
        return np.where(entries.has_lemma | (donors[groups] < 0), entries.analysis, donors[groups])


def with_marks(casings: Int8s, gold: Table) -> Int8s:
    """Words without letters are AS_TYPED if the treebank's lemma of „ is „, and not its view."""
    spelling, casings = spell(gold.form), casings.copy()
    views = zip(spelling.marks.tolist(), spelling.views(), strict=True)
    is_folded = np.array([mark and chr(mark) != view for mark, view in views], bool)
    is_same = (hash_strings(gold.form) == hash_strings(gold.lemma))[is_folded[spelling.types]]
    casings[NO_LETTERS] = AS_TYPED if 2 * is_same.sum() > len(is_same) else IN_LOWER_CASE
    return casings
