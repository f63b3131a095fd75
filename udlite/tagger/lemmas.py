"""A tagged word's lemma: from the lexicon, or else by the edit that a linear model ranks first."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Codes, Int8s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.tagger.edits import (
    ADD_BACK,
    ADD_FRONT,
    AS_TYPED,
    CAPITALIZE,
    N_CASINGS,
    Edits,
    span,
    stem,
)
from udlite.tagger.lexicon import (
    COUNT,
    EDIT,
    FORM_CASING,
    LEMMA_CASING,
    MOST_EDITS,
    TAG,
    VALUE,
    Lexicon,
    entries_of,
    possible_lemmas,
)
from udlite.tagger.tagset import GROUP, N_PARTS, N_UPOS, PARTS, UPOS
from udlite.text.hashing import find, mix
from udlite.text.kinds import TO_TITLE
from udlite.text.spelling import CASING, EXACT, LOWER, PREFIX, SUFFIX, Spelling
from udlite.text.strings import NEWLINE, Strings
from udlite.text.unicode import UNICODE, Unicode, compose, to_text

MOST_FEATURES = 48
LONGEST_ACRONYM = 4
CASINGS_SHAPE = 8, N_UPOS, 2  # the form's casing, its UPOS, whether it is longer than an acronym


class Lemmatizer(NamedTuple):
    weights: Int8s  # by hash; the length is a power of two
    casings: Int8s  # CASINGS_SHAPE: how to case a new word's lemma

    def lemmatize(
        self, lexicon: Lexicon, codes: Codes, spelling: Spelling, words: Ints, tags: Ints
    ) -> Strings:
        """The lemmas of word types `words` with `tags`."""
        rules = np.empty((len(words), 2), np.int64)
        options, features = np.empty((MOST_EDITS, 2), np.int64), np.empty(MOST_FEATURES, np.int64)
        size = _choose_rules(self, lexicon, codes, spelling, words, tags, options, features, rules)
        letters = np.empty(size, np.int32)
        size = _apply_rules(lexicon.edits, spelling, UNICODE, words, rules, letters)
        return Strings.from_lines(compose(to_text(letters[:size])))

    def check(self) -> None:
        require(self.weights.ndim == 1 and len(self.weights).bit_count() == 1)
        require(self.casings.shape == CASINGS_SHAPE)
        require(((self.casings >= 0) & (self.casings < N_CASINGS)).all())


@kernel
def edit_features(
    lexicon: Lexicon, codes: Codes, spelling: Spelling, word: int, tag: int, option: Ints, out: Ints
) -> int:
    """Keys that describe one of `possible_lemmas` (after Müller et al., 2015); returns how many."""
    edit, lemma, upos, keys = option[0], option[1], codes[tag, UPOS], spelling.keys[word]
    first, last = entries_of(lexicon.lemmas, lemma)
    seen = shared = 0
    for entry in range(first, last):
        if codes[lexicon.lemmas.entries[entry, VALUE], UPOS] == upos:
            seen += lexicon.lemmas.entries[entry, COUNT]
    known, is_form = (last > first) + min(seen, 3), find(lexicon.words.slots, lemma) >= 0
    first, last = entries_of(lexicon.edit_tags, mix(edit, 1))
    for entry in range(first, last):
        if lexicon.edit_tags.entries[entry, VALUE] == tag:
            shared = min(lexicon.edit_tags.entries[entry, COUNT], 4)
    start, end = stem(lexicon.edits, edit, spelling.bounds[word], spelling.bounds[word + 1])
    paired = mix(edit + 1, upos)
    out[0], out[1], out[2] = mix(1, known), mix(mix(2, known), upos), mix(mix(3, known), is_form)
    out[3], out[4] = mix(mix(4, known), min(end - start, 7)), mix(5, shared)
    out[5], out[6], out[7] = mix(6, edit), mix(7, paired), mix(mix(8, edit), tag)
    out[8], out[9] = mix(mix(9, edit), codes[tag, GROUP]), mix(mix(10, paired), keys[CASING])
    out[10], out[11] = mix(mix(11, edit), keys[PREFIX + 1]), mix(mix(12, upos), min(end - start, 7))
    count = 12
    added, added_end = span(lexicon.edits, edit, ADD_BACK)
    ending = mix(13, upos)  # of the lemma
    for n in range(6):
        if added_end - n > added:
            ending = mix(ending, lexicon.edits.letters[added_end - n - 1])
        else:
            at = end - 1 - n + added_end - added
            ending = mix(ending, spelling.lower[at] if at >= start else 0)
        out[count], out[count + 1] = ending, mix(mix(paired, n), keys[SUFFIX + n])
        out[count + 2] = (
            mix(mix(mix(14, edit), tag), keys[SUFFIX + n]) if n < 3 else mix(ending, edit)
        )
        count += 3
    for part in range(min(codes[tag, N_PARTS], len(out) - count)):
        out[count] = mix(mix(15, edit), codes[tag, PARTS + part])
        count += 1
    return count


@helper
def weight_place(weights: Array, key: int) -> int:
    return key >> 20 & (len(weights) - 1)


@helper
def total_weight(weights: Array, features: Ints, count: int) -> float:
    score = 0.0
    for n in range(count):
        score += weights[weight_place(weights, features[n])]
    return score


@kernel
def _choose_rules(
    model: Lemmatizer,
    lexicon: Lexicon,
    codes: Codes,
    spelling: Spelling,
    words: Ints,
    tags: Ints,
    options: Ints,
    features: Ints,
    rules: Ints,
) -> int:
    """Fill in each word's edit and casing. Returns room enough for the lemmas."""
    analyses, size = lexicon.analyses, 0
    for item in range(len(words)):
        word, tag, keys = words[item], tags[item], spelling.keys[words[item]]
        length = spelling.bounds[word + 1] - spelling.bounds[word]
        best = edit = 0
        casing = model.casings[keys[CASING], codes[tag, UPOS], int(length > LONGEST_ACRONYM)]
        # An analysis with the right UPOS will do. Earlier sources and more frequent ones win ties.
        for source in range(5):
            counts = (
                lexicon.forced if source < 2 else lexicon.words if source == 2 else lexicon.listed
            )
            first, last = entries_of(counts, keys[EXACT if source % 3 == 0 else LOWER])
            for entry in range(first, last):
                analysis = counts.entries[entry, VALUE]
                other = analyses[analysis, TAG]
                fit = 1 + (analyses[analysis, FORM_CASING] == keys[CASING])
                fit += (other == tag) * (4 if source < 2 else 2)
                if codes[other, UPOS] == codes[tag, UPOS] and fit > best:
                    best, edit, casing = (
                        fit,
                        analyses[analysis, EDIT],
                        analyses[analysis, LEMMA_CASING],
                    )
        if best == 0:
            top = -np.inf
            for option in range(
                possible_lemmas(
                    lexicon.endings, lexicon.edits, spelling, word, codes[tag, UPOS], options
                )
            ):
                count = edit_features(
                    lexicon, codes, spelling, word, tag, options[option], features
                )
                score = total_weight(model.weights, features, count)
                if score > top:
                    top, edit = score, options[option, 0]
        rules[item, 0], rules[item, 1] = edit, casing
        size += length + 1 + lexicon.edits.bounds[4 * edit + 4] - lexicon.edits.bounds[4 * edit]
    return size


@kernel
def _apply_rules(
    edits: Edits, spelling: Spelling, unicode: Unicode, words: Ints, rules: Ints, out: Codes
) -> int:
    size = 0
    for item in range(len(words)):
        word, edit, casing, first = words[item], rules[item, 0], rules[item, 1], size
        for section in range(3):
            if section == 1:
                letters = spelling.letters if casing == AS_TYPED else spelling.lower
                start, end = stem(edits, edit, spelling.bounds[word], spelling.bounds[word + 1])
            else:
                letters = edits.letters
                start, end = span(edits, edit, ADD_BACK if section else ADD_FRONT)
            while start < end:
                out[size] = letters[start]
                size, start = size + 1, start + 1
        if casing == CAPITALIZE and size > first:
            out[first] += unicode.properties[unicode.rows[out[first]], TO_TITLE]
        out[size] = NEWLINE
        size += 1
    return size
