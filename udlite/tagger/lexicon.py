"""What the training data says about words, endings and lemmas."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Codes, Ints, owners
from udlite.kernels.jit import helper, kernel
from udlite.tagger.edits import ADD_BACK, ADD_FRONT, CUT_FRONT, N_CASINGS, Edits, span, stem
from udlite.text.hashing import ABSENT, Index, find, mix
from udlite.text.spelling import LOWER, N_SUFFIXES, SUFFIX, Spelling, hash_letters

VALUE, COUNT, REMAINING = range(3)  # the columns of `Counts.entries`
TAG, EDIT, LEMMA_CASING, FORM_CASING = range(4)  # the columns of `Lexicon.analyses`
NO_ENDING = 1 << 40  # the key of the empty suffix
SPACE = ord(" ")
ANY_UPOS = -1
MOST_EDITS = 48  # tried on one word


class Counts(NamedTuple):
    """Maps a key to values and their counts, the most frequent first."""

    slots: Ints  # an `Index` of each key's first entry
    entries: Codes  # (entries, 3)

    @staticmethod
    def of(keys: Ints, values: Ints, counts: Ints | int = 1, most: int = 1 << 30) -> "Counts":
        keys, values, counts = (a.ravel() for a in np.broadcast_arrays(keys, values, counts))
        order = np.lexsort((values, keys))
        order = order[keys[order] != ABSENT]
        keys, values = keys[order], values[order]
        firsts = _changes(keys, values)
        keys, values = keys[firsts], values[firsts]
        counts = np.add.reduceat(counts[order], firsts) if len(order) else firsts
        order = np.lexsort((-counts, keys))
        bounds = np.append(_changes(keys), len(keys))
        rank = np.arange(len(keys)) - bounds[owners(bounds)]
        remaining = np.diff(bounds).clip(max=most)[owners(bounds)] - rank
        kept = remaining > 0
        entries = np.stack((values[order], counts[order], remaining), 1)[kept].astype(np.int32)
        return Counts(Index.of(keys[bounds[:-1]], (rank[kept] == 0).nonzero()[0]).slots, entries)

    def check(self, n_values: int) -> None:
        entries = self.entries
        require(entries.ndim == 2 and entries.shape[1] == 3)
        Index(self.slots).check(len(entries))
        require((entries >= [0, 1, 1]).all() and (entries[:, VALUE] < n_values).all())
        require((np.arange(len(entries)) + entries[:, REMAINING] <= len(entries)).all())


class Lexicon(NamedTuple):
    analyses: Codes  # (analyses, 4)
    edits: Edits
    words: Counts  # a word's LOWER key: its analyses
    listed: Counts  # a dictionary's words: analyses to consider as well
    forced: Counts  # a user's words: the only analyses to consider
    guesses: Counts  # a suffix or shape: the tags of rare words that have it
    endings: Counts  # an ending and a UPOS: the edits that cut just that
    edit_tags: Counts  # an edit: the tags that it goes with
    lemmas: Counts  # a lemma's LOWER key: its tags

    def check(self, n_tags: int) -> None:
        self.edits.check()
        analyses = self.analyses
        require(analyses.ndim == 2 and analyses.shape[1] == 4 and len(analyses))
        limits = [n_tags, self.edits.size, N_CASINGS, 8]
        require((analyses >= 0).all() and (analyses < limits).all())
        for counts in self.words, self.listed, self.forced:
            counts.check(len(analyses))
        for counts in self.guesses, self.edit_tags, self.lemmas:
            counts.check(n_tags)
        self.endings.check(self.edits.size)


def _changes(*columns: Ints) -> Ints:
    """Where a new run of equal rows starts."""
    new = np.ones(len(columns[0]), np.bool_)
    new[1:] = np.any([column[1:] != column[:-1] for column in columns], 0)
    return new.nonzero()[0]


@helper
def entries_of(counts: Counts, key: int) -> tuple[int, int]:
    first = find(counts.slots, key)
    return (first, first + counts.entries[first, REMAINING]) if first >= 0 else (0, 0)


@kernel
def possible_lemmas(
    endings: Counts, edits: Edits, spelling: Spelling, word: int, upos: int, out: Ints
) -> int:
    """Fill rows of `out` with each edit that fits the word and the LOWER key of its result."""
    start, end, lower = spelling.bounds[word], spelling.bounds[word + 1], spelling.lower
    count = 0
    longest = min(N_SUFFIXES, end - start - 1)
    stem_key = hash_letters(LOWER, lower, start, end - longest - 1)
    for cut in range(longest, -1, -1):
        stem_key = hash_letters(stem_key, lower, end - cut - 1, end - cut)
        ending = spelling.keys[word, SUFFIX + cut - 1] if cut else NO_ENDING
        first, last = entries_of(endings, mix(ending, upos))
        for entry in range(first, min(last, first + len(out) - count)):
            edit, key = endings.entries[entry, VALUE], stem_key
            kept, kept_end = stem(edits, edit, start, end)
            at, added = span(edits, edit, CUT_FRONT)[0], span(edits, edit, ADD_FRONT)
            fits = kept < kept_end and lower[kept] != SPACE and lower[kept_end - 1] != SPACE
            for letter in range(start, kept):
                fits = fits and lower[letter] == edits.letters[at + letter - start]
            if fits:
                if added[1] > at:  # the front changes
                    key = hash_letters(LOWER, edits.letters, added[0], added[1])
                    key = hash_letters(key, lower, kept, kept_end)
                added = span(edits, edit, ADD_BACK)
                out[count, 0] = edit
                out[count, 1] = hash_letters(key, edits.letters, added[0], added[1])
                count += 1
    return count
