"""A tagged word's lemma: from the lexicon, or else by the edit that a linear model ranks first."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Bytes, Codes, Int8s, Ints, record
from udlite.kernels.jit import helper
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.tagger.counts import entries_of
from udlite.tagger.edits import (
    ADD_BACK,
    ADD_FRONT,
    AS_TYPED,
    CAPITALIZE,
    N_CASINGS,
    NO_LEMMA,
    Edits,
    span,
    stem,
)
from udlite.tagger.lemma_features import MOST_FEATURES, Word, describe, lemma_options
from udlite.tagger.lexicon import (
    FORCED,
    MOST_EDITS,
    N_FORM_CASINGS,
    N_SOURCES,
    OPTION,
    SEEN,
    Lexicon,
    Sources,
    casing_of,
    expect_words,
)
from udlite.tagger.tagset import N_UPOS
from udlite.text.hashing import mix, number_keys
from udlite.text.spelling import EXACT, LOWER, NO_LETTERS, Spelling
from udlite.text.strings import NEWLINE, Strings
from udlite.text.unicode import Unicode, about, encode_at

LONGEST_ACRONYM = 4
# The form's casing, its UPOS, and whether it is longer than an acronym.
CASINGS_SHAPE = N_FORM_CASINGS, N_UPOS, 2


class Lemmatizer(NamedTuple):
    weights: Int8s  # by hash; the length is a power of two
    casings: Int8s  # CASINGS_SHAPE: how to case a new word's lemma, and any mark's

    def check(self) -> None:
        require(self.weights.ndim == 1 and len(self.weights).bit_count() == 1)
        require(self.casings.shape == CASINGS_SHAPE)
        require(((self.casings >= 0) & (self.casings < N_CASINGS)).all())


_CHOICE = record(edit="i8", casing="i8")


class Lemmas(NamedTuple):
    """Word i has the lemma distinct[which[i]]. The data holds them in order, a line each."""

    distinct: Strings
    which: Ints


@helper
def weight_place(weights: Array, key: int) -> int:
    return np.uint64(key >> 20 & (len(weights) - 1))  # type: ignore[return-value]


@helper
def total_weight(weights: Array, features: Ints) -> float:
    score = weights[0] * 0
    for n in range(len(features)):
        score += weights[weight_place(weights, features[n])]
    return score


@entry
def lemmatize(
    work: Workspace,
    model: Lemmatizer,
    lexicon: Lexicon,
    codes: Array,
    spelling: Spelling,
    tags: Ints,
    unicode: Unicode,
) -> Lemmas:
    keys, edits = empty(work, len(tags), np.int64), lexicon.edits
    for n in range(len(tags)):
        keys[n] = mix(spelling.types[n], tags[n])
    (which, firsts), room = number_keys(work, keys), 0
    options, features = empty(work, MOST_EDITS, OPTION), empty(work, MOST_FEATURES, np.int64)
    choices = empty(work, len(firsts), _CHOICE)
    for pair in range(len(firsts)):
        word_type, tag = spelling.types[firsts[pair]], tags[firsts[pair]]
        if pair + 2 < len(firsts):
            near, far = spelling.types[firsts[pair + 1]], spelling.types[firsts[pair + 2]]
            expect_words(lexicon, spelling.keys[near], spelling.keys[far])
        own, (start, end) = spelling.keys[word_type], _span(spelling, word_type)
        word = Word(
            own,
            spelling.lower[start:end],
            casing_of(lexicon.words.seen, lexicon.analyses, own),
            tag,
        )
        analysis = _recall(lexicon.words, lexicon.analyses, codes, word)
        if analysis >= 0:
            edit, casing = lexicon.analyses[analysis].edit, lexicon.analyses[analysis].lemma_casing
        else:
            is_long = int(end - start > LONGEST_ACRONYM)
            edit, casing, top = 0, model.casings[word.casing, codes[tag].upos, is_long], -np.inf
            n_options = lemma_options(lexicon, codes, word, options)
            for n in range(n_options):
                count = describe(lexicon, codes, word, options, n, features) if n_options > 1 else 0
                score = total_weight(model.weights, features[:count])
                if score > top:
                    top, edit = score, options[n].edit
        choices[pair].edit, choices[pair].casing = edit, casing
        room += 4 * (end - start + edits.bounds[4 * edit + 4] - edits.bounds[4 * edit]) + 1

    data, spans, at = empty(work, room, np.uint8), empty(work, (len(firsts), 2), np.int64), 0
    for pair in range(len(firsts)):
        edit, casing = choices[pair].edit, choices[pair].casing
        word_type = spelling.types[firsts[pair]]
        start, end = _span(spelling, word_type)
        letters = (spelling.letters if casing == AS_TYPED else spelling.lower)[start:end]
        if edit == 0 and spelling.marks[word_type] and model.casings[NO_LETTERS, 0, 0] == AS_TYPED:
            letters = spelling.marks[word_type : word_type + 1]
        size = _apply(edits, edit, casing == CAPITALIZE, letters, unicode, data[at:])
        spans[pair, 0], spans[pair, 1], data[at + size] = at, at + size, NEWLINE
        at += size + 1
    return copied(Lemmas(Strings(data[:at], spans), which))


@helper
def _span(spelling: Spelling, word_type: int) -> tuple[int, int]:
    return spelling.spans[word_type, 0], spelling.spans[word_type, 1]


@helper
def _recall(words: Sources, analyses: Array, codes: Array, word: Word) -> int:
    """The known analysis that is nearest to the word's tag and has its UPOS, or -1."""
    best_fit, best = 0, -1
    for source in range(N_SOURCES):
        counts = words[source]
        for column in range(LOWER if source == SEEN else EXACT, LOWER + 1):
            for row in entries_of(counts, word.keys[column]):
                analysis = analyses[counts.entries[row].value]
                fit = 1 + (analysis.form_casing == word.casing)
                fit += (analysis.tag == word.tag) * (4 if source == FORCED else 2)
                suits = codes[analysis.tag].upos == codes[word.tag].upos
                if suits and analysis.lemma_casing != NO_LEMMA and fit > best_fit:
                    best_fit, best = fit, counts.entries[row].value
    return best


@helper
def _apply(
    edits: Edits, edit: int, capitalize: bool, word: Codes, unicode: Unicode, out: Bytes
) -> int:
    """Write the lemma, and return its length in bytes."""
    size = 0
    for section in range(3):
        letters, (start, end) = edits.letters, span(edits, edit, ADD_BACK if section else ADD_FRONT)
        if section == 1:
            letters, (start, end) = word, stem(edits, edit, 0, len(word))
        for at in range(start, end):
            shift = about(unicode, letters[at]).to_title if capitalize and size == 0 else 0
            size = encode_at(out, size, letters[at] + shift)
    return size
