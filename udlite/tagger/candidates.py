"""Each word's candidate tags, and the traits by which it informs its neighbours."""

import math
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Codes, Ints
from udlite.kernels.jit import helper, kernel
from udlite.tagger.evidence import (
    DERIVED,
    FORCED,
    GUESSED,
    LISTED,
    RANK,
    SEEN,
    SEEN_AS_CASED,
    Evidence,
    clear,
    derive,
    guess,
    note,
    recall,
)
from udlite.tagger.lexicon import ANY_UPOS, MOST_EDITS, Lexicon, possible_lemmas
from udlite.tagger.tagset import GROUP, UPOS
from udlite.text.spelling import CASING, N_KEYS, SMALL, Spelling

# A word's traits are its spelling keys and these. The last three describe its likeliest lemma.
POSSIBLE_UPOS, TOP_TAG, TOP_GROUP, TOP_UPOS, FREQUENCY, LEMMA, LEMMA_TAG, LEMMA_EDIT = range(
    N_KEYS, N_TRAITS := N_KEYS + 8
)
N_CLUES = 3  # how the lexicon, the guesser and the lemmas rate a candidate

FREQUENT = 30  # from here on, a word has shown all its tags
MOST_CANDIDATES, MOST_GUESSES, FEWEST_GUESSES = 48, 24, 3
LEAST_RANK, LEAST_SHARE = 0.002, 0.003  # the latter of the best candidate's rank
POSSIBLE_SHARE = 0.1
OWN_CASING = 0.7  # of the guess for a word with capitals or digits comes from words like it


class Lattice(NamedTuple):
    """Word type t has candidates bounds[t]:bounds[t + 1], at least one."""

    bounds: Ints
    candidates: Codes  # (candidates, 1 + N_CLUES): the tag, then its clues
    traits: Ints  # (types + 1, N_TRAITS); the last row stands for no word


def propose(spelling: Spelling, lexicon: Lexicon, codes: Codes) -> Lattice:
    n_types = len(spelling.keys)
    traits = np.zeros((n_types + 1, N_TRAITS), np.int64)
    traits[:-1, :N_KEYS], traits[-1] = spelling.keys, -1
    candidates = np.empty((n_types * MOST_CANDIDATES, 1 + N_CLUES), np.int32)
    lattice = Lattice(np.zeros(n_types + 1, np.int64), candidates, traits)
    options = np.empty((MOST_EDITS, 2), np.int64)
    _propose(spelling, lexicon, codes, lattice, Evidence.empty(len(codes)), options)
    return Lattice(lattice.bounds, candidates[: lattice.bounds[-1]], traits)


@helper
def _level(x: float) -> int:
    """A coarse logarithm; 0 only for 0."""
    return max(math.frexp(x)[1] + 10, 1) if x > 0 else 0


@helper
def _select(evidence: Evidence, n_guesses: int, is_forced: bool, out: Codes) -> int:
    """Put the best tags in out[:, 0], by insertion, and return how many."""
    amounts, met = evidence
    kept, room = 0, n_guesses
    for at in range(1, met[0] + 1):
        room += amounts[met[at], SEEN] + amounts[met[at], LISTED] + amounts[met[at], FORCED] > 0
    room = max(min(room, MOST_CANDIDATES), 1)
    for at in range(1, met[0] + 1):
        own = amounts[met[at]]
        rank = own[RANK] = (
            own[SEEN]
            + 2 * own[SEEN_AS_CASED]
            + own[LISTED]
            + own[FORCED]
            + own[GUESSED]
            + 0.5 * own[DERIVED]
        )
        if own[FORCED] == 0 if is_forced else rank < LEAST_RANK and kept > 0:
            continue
        place, kept = kept, min(kept + 1, room)
        while place > 0 and amounts[out[place - 1, 0], RANK] < rank:
            if place < room:
                out[place, 0] = out[place - 1, 0]
            place -= 1
        if place < room:
            out[place, 0] = met[at]
    while amounts[out[kept - 1, 0], RANK] < LEAST_SHARE * amounts[out[0, 0], RANK]:
        kept -= 1
    return kept


@kernel
def _propose(
    spelling: Spelling,
    lexicon: Lexicon,
    codes: Codes,
    lattice: Lattice,
    evidence: Evidence,
    options: Ints,
) -> None:
    for word in range(len(spelling.keys)):
        traits, out = lattice.traits[word], lattice.candidates[lattice.bounds[word] :]
        frequency, as_cased, is_forced = recall(lexicon, traits, evidence)
        casing, traits[LEMMA_TAG] = traits[CASING], 1
        # The guesses for SMALL are those of all words together.
        for n in range(2 if casing != SMALL else frequency < FREQUENT):
            mass = OWN_CASING if n else 1 - OWN_CASING * (casing != SMALL)
            guess(lexicon.guesses, traits, casing if n else SMALL, mass, evidence)
        if frequency < FREQUENT:
            count = possible_lemmas(
                lexicon.endings, lexicon.edits, spelling, word, ANY_UPOS, options
            )
            found = derive(lexicon, codes, options[:count], evidence)
            traits[LEMMA], traits[LEMMA_TAG], traits[LEMMA_EDIT] = found
        if evidence.met[0] == 0:
            note(evidence, 0, GUESSED, 1.0)
        n_guesses = max(MOST_GUESSES // (1 + min(frequency, as_cased + 3)), FEWEST_GUESSES)
        kept = _select(evidence, n_guesses * (as_cased < FREQUENT), is_forced, out)

        top, familiarity = out[0, 0], min(_level(frequency + 0.0), 15)
        for at in range(kept):
            own = evidence.amounts[out[at, 0]]
            cased = _level(own[SEEN_AS_CASED] / (as_cased + 0.1)) if as_cased else 15
            out[at, 1] = (
                familiarity << 8 | _level(own[SEEN] / (frequency + 0.1)) << 4 | (cased + 1) // 2
            )
            out[at, 2] = min(frequency, 2) << 4 | _level(own[GUESSED])
            derived = (
                min(frequency, 1) << 5 | (traits[LEMMA] != 0) << 4 | (_level(own[DERIVED]) + 1) // 2
            )
            out[at, 3] = derived << 1 | (own[LISTED] + own[FORCED] > 0)
            if own[RANK] > POSSIBLE_SHARE * evidence.amounts[top, RANK]:
                traits[POSSIBLE_UPOS] |= 1 << codes[out[at, 0], UPOS]
        traits[TOP_TAG], traits[TOP_GROUP] = top + 1, codes[top, GROUP] + 1
        traits[TOP_UPOS], traits[FREQUENCY] = codes[top, UPOS] + 1, familiarity + 1
        lattice.bounds[word + 1] = lattice.bounds[word] + kept
        clear(evidence)
