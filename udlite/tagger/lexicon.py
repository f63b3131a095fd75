"""What the training data says about words, endings and lemmas."""

from typing import Annotated, NamedTuple

from udlite.errors import require
from udlite.kernels.arrays import Array, Codes, Ints, record, require_within
from udlite.kernels.jit import helper, prefetch
from udlite.tagger.counts import Counts, entries_of
from udlite.tagger.edits import NO_LEMMA, Edits, lemma_key, stem
from udlite.tagger.vocabulary import KEY_MASK, Vocabulary, readings_of
from udlite.text.hashing import ABSENT, expect, find, mix
from udlite.text.spelling import (
    CAPITALIZED,
    CAPITALS,
    CASING,
    LOWER,
    N_SUFFIXES,
    SMALL,
    SUFFIX,
    hash_letters,
)

ANALYSIS = record(tag="i4", edit="i4", lemma_casing="i1", form_casing="i1")
OPTION = record(lemma="i8", edit="i4", reading="i4")  # a LOWER key; -1 if it is not listed
NO_ENDING = 1 << 40  # the key of the empty suffix
ANY_UPOS = -1
MOST_EDITS = 48  # tried on one word
N_FORM_CASINGS = 8


class Sources(NamedTuple):
    """Each maps a word's key to analyses. In a tie, the earlier source gives the lemma."""

    forced: Counts  # a user's words: the only analyses to consider
    seen: Counts  # the words of the training data, by LOWER key
    listed: Counts  # a dictionary's words: analyses to consider as well


FORCED, SEEN, LISTED = range(N_SOURCES := len(Sources._fields))


class Lexicon(NamedTuple):
    analyses: Annotated[Array, ANALYSIS]
    edits: Edits
    words: Sources
    vocabulary: Vocabulary
    guesses: Counts  # a suffix or shape: the tags of rare words that have it
    endings: Counts  # an ending and a UPOS: the edits that cut just that
    edit_tags: Counts  # an edit: the tags that it goes with
    kind_tags: Counts  # a class of the vocabulary: likewise
    lemmas: Counts  # a lemma's LOWER key: its tags

    def check(self, n_tags: int) -> None:
        self.edits.check()
        self.vocabulary.check(self.edits.size)
        require(len(self.analyses))
        require_within(self.analyses, tag=n_tags, edit=self.edits.size)
        require_within(self.analyses, lemma_casing=NO_LEMMA + 1, form_casing=N_FORM_CASINGS)
        for counts in self.words:
            counts.check(len(self.analyses))
        for counts in self.guesses, self.edit_tags, self.kind_tags, self.lemmas:
            counts.check(n_tags)
        self.endings.check(self.edits.size)


@helper
def expect_words(lexicon: Lexicon, near: Ints, far: Ints) -> None:
    """Given the next two words' keys, fetch the entries of the one and the slots of the other."""
    seen, vocabulary = lexicon.words.seen, lexicon.vocabulary
    expect(seen.firsts, far[LOWER])
    expect(vocabulary.forms, far[LOWER] & KEY_MASK)
    prefetch(seen.entries, find(seen.firsts, near[LOWER]))
    prefetch(vocabulary.readings, find(vocabulary.forms, near[LOWER] & KEY_MASK))


@helper
def casing_of(seen: Counts, analyses: Array, keys: Ints) -> int:
    """Capitals hide whether a word is a name, and one capitalized sighting does not settle it.

    So such a word is read as if in lower case, where its context decides.
    """
    first = find(seen.firsts, keys[LOWER]) if keys[CASING] == CAPITALS else -1
    if first < 0:
        return keys[CASING]
    entry = seen.entries[first]
    is_once = entry.count == 1 and entry.remaining == 1
    return SMALL if is_once and analyses[entry.value].form_casing == CAPITALIZED else CAPITALS


@helper
def listed_lemmas(
    vocabulary: Vocabulary, edits: Edits, keys: Ints, lower: Codes, out: Array
) -> int:
    """Fill `out` with the word's listed lemmas, and return how many they are."""
    count = 0
    for reading in readings_of(vocabulary, keys[LOWER]):
        option, edit = out[count], vocabulary.readings[reading].edit
        option.edit, option.reading = edit, reading
        option.lemma = lemma_key(edits, edit, lower, (0, LOWER))
        count += option.lemma != ABSENT and count < len(out) // 2
    return count


@helper
def possible_lemmas(
    endings: Counts, edits: Edits, keys: Ints, lower: Codes, upos: int, out: Array
) -> int:
    """Fill `out` with the result of each edit that fits the word, and return how many they are."""
    count, known = 0, (0, LOWER)
    for cut in range(min(N_SUFFIXES, len(lower) - 1), -1, -1):
        known = len(lower) - cut, hash_letters(known[1], lower, known[0], len(lower) - cut)
        for entry in entries_of(endings, mix(keys[SUFFIX + cut - 1] if cut else NO_ENDING, upos)):
            edit = endings.entries[entry].value
            start, end = stem(edits, edit, 0, len(lower))
            if start < end and count < len(out):
                option = out[count]
                option.edit, option.reading = edit, -1
                option.lemma = lemma_key(edits, edit, lower, known)
                count += option.lemma != ABSENT
    return count
