"""Each word's candidate tags, from the lexicon and a suffix guesser (after Brants, 2000)."""

import math
from typing import NamedTuple

import numpy as np

from udlite.arrays import Codes, Floats, Ints
from udlite.jit import helper, kernel
from udlite.tagger.lexicon import (
    COUNT,
    FORM_CASING,
    MOST_EDITS,
    NO_ENDING,
    TAG,
    VALUE,
    Counts,
    Lexicon,
    entries_of,
    possible_lemmas,
)
from udlite.tagger.tagset import GROUP, UPOS
from udlite.text.hashing import mix
from udlite.text.spelling import CASING, EXACT, LOWER, N_KEYS, SHAPE, SMALL, SUFFIX, Spelling

# A word's traits are its spelling keys and these. The last three describe its likeliest lemma.
POSSIBLE_UPOS, TOP_TAG, TOP_GROUP, TOP_UPOS, FREQUENCY, LEMMA, LEMMA_TAG, LEMMA_EDIT = range(
    N_KEYS, N_TRAITS := N_KEYS + 8
)
# The columns of `Lattice.candidates`: the tag, then how each source rates it.
N_CLUES = 3
# The kinds of evidence for a tag.
SEEN, SEEN_AS_CASED, LISTED, GUESSED, DERIVED, RANK = range(N_EVIDENCE := 6)

FREQUENT = 30  # from here on, a word has shown all its tags
MOST_CANDIDATES, MOST_GUESSES = 48, 24
GUESSER_SUFFIXES = 6
SMOOTHING = 1.5  # how far each distinct tag of a suffix makes the guesser back off
LEAST_GUESS = 0.002


class Lattice(NamedTuple):
    """Word type t has candidates bounds[t]:bounds[t + 1], at least one."""

    bounds: Ints
    candidates: Codes  # (candidates, 1 + N_CLUES)
    traits: Ints  # (types + 1, N_TRAITS); the last row stands for no word


def propose(spelling: Spelling, lexicon: Lexicon, codes: Codes) -> Lattice:
    n_types = len(spelling.keys)
    traits = np.zeros((n_types + 1, N_TRAITS), np.int64)
    traits[:-1, :N_KEYS], traits[-1] = spelling.keys, -1
    candidates = np.empty((n_types * MOST_CANDIDATES, 1 + N_CLUES), np.int32)
    lattice = Lattice(np.zeros(n_types + 1, np.int64), candidates, traits)
    evidence = np.zeros((len(codes), N_EVIDENCE), np.float32)
    met, lemmas = np.empty(len(codes) + 1, np.int64), np.empty((MOST_EDITS, 2), np.int64)
    _propose(spelling, lexicon, codes, lattice, evidence, met, lemmas)
    return Lattice(lattice.bounds, candidates[: lattice.bounds[-1]], traits)


@helper
def _note(evidence: Floats, met: Ints, tag: int, kind: int, amount: float) -> None:
    """`met` holds how many tags have evidence, then those tags."""
    if evidence[tag, RANK] == 0:
        evidence[tag, RANK] = 1
        met[0] += 1
        met[met[0]] = tag
    evidence[tag, kind] += amount


@helper
def _total(counts: Counts, first: int, last: int) -> int:
    total = 0
    for entry in range(first, last):
        total += counts.entries[entry, COUNT]
    return total


@helper
def _level(x: float) -> int:
    """A coarse logarithm; 0 only for 0."""
    return max(math.frexp(x)[1] + 10, 1) if x > 0 else 0


@kernel
def _guess(
    guesses: Counts, keys: Ints, casing: int, mass: float, evidence: Floats, met: Ints
) -> None:
    """Share out `mass`, from the longest suffix down to the shape and the empty suffix."""
    for size in range(GUESSER_SUFFIXES, -2, -1):
        key = keys[SUFFIX + size - 1] if size > 0 else keys[SHAPE] if size == 0 else NO_ENDING
        first, last = entries_of(guesses, mix(key, casing))
        if last > first and mass > 0.01:
            weight = _total(guesses, first, last) + SMOOTHING * (last - first)
            for entry in range(first, last):
                share = mass * guesses.entries[entry, COUNT] / weight
                _note(evidence, met, guesses.entries[entry, VALUE], GUESSED, share)
            mass *= SMOOTHING * (last - first) / weight


@kernel
def _derive(
    known: Counts,
    edit_tags: Counts,
    codes: Codes,
    lemmas: Ints,
    traits: Ints,
    evidence: Floats,
    met: Ints,
) -> None:
    """Credit the tags under which the word would be a form of a known lemma."""
    best = 0
    for option in range(len(lemmas)):
        edit, lemma = lemmas[option, 0], lemmas[option, 1]
        first, last = entries_of(known, lemma)
        if first == last:
            continue
        uposes = support = 0
        for entry in range(first, last):
            uposes |= 1 << codes[known.entries[entry, VALUE], UPOS]
        start, stop = entries_of(edit_tags, mix(edit, 1))
        for entry in range(start, stop):
            fits = uposes >> codes[edit_tags.entries[entry, VALUE], UPOS] & 1
            support += fits * edit_tags.entries[entry, COUNT]
        for entry in range(start, stop):
            tag = edit_tags.entries[entry, VALUE]
            if uposes >> codes[tag, UPOS] & 1:
                _note(evidence, met, tag, DERIVED, edit_tags.entries[entry, COUNT] / (support + 1))
        if support > best:
            best, traits[LEMMA] = support, lemma
            traits[LEMMA_TAG] = known.entries[first, VALUE] + 2
            traits[LEMMA_EDIT] = mix(edit, uposes)


@kernel
def _propose(
    spelling: Spelling,
    lexicon: Lexicon,
    codes: Codes,
    lattice: Lattice,
    evidence: Floats,
    met: Ints,
    lemmas: Ints,
) -> None:
    analyses, words, candidates = lexicon.analyses, lexicon.words, lattice.candidates
    count = 0
    for word in range(len(spelling.keys)):
        traits = lattice.traits[word]
        met[0] = frequency = 0
        first, last = entries_of(words, traits[LOWER])
        for entry in range(first, last):
            analysis, seen = words.entries[entry, VALUE], words.entries[entry, COUNT]
            _note(evidence, met, analyses[analysis, TAG], SEEN, seen)
            if analyses[analysis, FORM_CASING] == traits[CASING]:
                evidence[analyses[analysis, TAG], SEEN_AS_CASED] += seen
            frequency += seen
        is_forced = False
        for source in range(4):
            listing = lexicon.forced if source >= 2 else lexicon.listed
            first, last = entries_of(listing, traits[EXACT if source % 2 else LOWER])
            is_forced |= source >= 2 and last > first
            for entry in range(first, last):
                tag = analyses[listing.entries[entry, VALUE], TAG]
                _note(evidence, met, tag, LISTED, 1000.0 if source >= 2 else 1.0)
        traits[LEMMA_TAG] = 1
        if frequency < FREQUENT or traits[CASING] != SMALL:
            for casing in range(1, traits[CASING] + 1, max(traits[CASING] - 1, 1)):
                mass = 1.0 if traits[CASING] == SMALL else 0.3 if casing == SMALL else 0.7
                _guess(lexicon.guesses, traits, casing, mass, evidence, met)
        if frequency < FREQUENT:
            options = possible_lemmas(lexicon.endings, lexicon.edits, spelling, word, lemmas)
            _derive(
                lexicon.lemmas, lexicon.edit_tags, codes, lemmas[:options], traits, evidence, met
            )
        if met[0] == 0:
            _note(evidence, met, 0, GUESSED, 1.0)

        # Keep the best by insertion; the evidence of the rest is only cleared.
        kept, as_cased, room = 0, 0.0, 0
        for at in range(1, met[0] + 1):
            room += evidence[met[at], SEEN] + evidence[met[at], LISTED] > 0
            as_cased += evidence[met[at], SEEN_AS_CASED]
        if as_cased < FREQUENT:
            room += max(MOST_GUESSES // (1 + min(frequency, int(as_cased) + 3)), 3)
        room = min(room, MOST_CANDIDATES)
        for at in range(1, met[0] + 1):
            tag = met[at]
            rank = evidence[tag, GUESSED] + 0.5 * evidence[tag, DERIVED] + evidence[tag, LISTED]
            rank += evidence[tag, SEEN] + 2 * evidence[tag, SEEN_AS_CASED]
            evidence[tag, RANK] = rank
            if evidence[tag, LISTED] < 1000 if is_forced else rank < LEAST_GUESS and kept > 0:
                continue
            place, kept = kept, min(kept + 1, room)
            while place > 0 and evidence[candidates[count + place - 1, 0], RANK] < rank:
                if place < room:
                    candidates[count + place, 0] = candidates[count + place - 1, 0]
                place -= 1
            if place < room:
                candidates[count + place, 0] = tag

        top, familiarity = candidates[count, 0], min(_level(frequency), 15)
        for at in range(count, count + kept):
            tag = candidates[at, 0]
            seen = _level(evidence[tag, SEEN] / (frequency + 0.1))
            cased = _level(evidence[tag, SEEN_AS_CASED] / (as_cased + 0.1)) if as_cased else 15
            candidates[at, 1] = (familiarity * 16 + seen) * 16 + (cased + 1) // 2
            candidates[at, 2] = min(frequency, 2) * 16 + _level(evidence[tag, GUESSED])
            derived = (min(frequency, 1) * 2 + (traits[LEMMA] != 0)) * 16
            derived += (_level(evidence[tag, DERIVED]) + 1) // 2
            candidates[at, 3] = derived * 2 + (evidence[tag, LISTED] > 0)
            if evidence[tag, RANK] > 0.1 * evidence[top, RANK]:
                traits[POSSIBLE_UPOS] |= 1 << codes[tag, UPOS]
        traits[TOP_TAG], traits[TOP_GROUP] = top + 1, codes[top, GROUP] + 1
        traits[TOP_UPOS], traits[FREQUENCY] = codes[top, UPOS] + 1, familiarity + 1
        for at in range(1, met[0] + 1):
            for kind in range(N_EVIDENCE):
                evidence[met[at], kind] = 0
        count += kept
        lattice.bounds[word + 1] = count
