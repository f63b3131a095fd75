"""A linear model over tags' parts.

All weights lie in one array. A feature's key picks a place in it, from where on lies one weight
per part. Features overlap by chance, which training absorbs; in return nothing is looked up.
"""

from typing import Any, NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Floats, Ints, as_int
from udlite.kernels.jit import helper
from udlite.kernels.sums import sum_stretches
from udlite.kernels.vectors import LANES, store
from udlite.tagger.candidates import TOP_UPOS, Lattice
from udlite.tagger.templates import HERE, N_NEIGHBOURS, NOTHING, TAG, UPOS, Templates
from udlite.text.hashing import ABSENT, mix

N_TRIGRAMS = 2
PARTS_STEP = 4 * LANES


class Weights(NamedTuple):
    values: Array  # (1, size); begins with a width by width matrix for neighbouring parts
    width: int  # the number of parts, rounded up to a multiple of PARTS_STEP
    codes: Array  # of the tagset


class Scorer(NamedTuple):
    weights: Weights
    templates: Templates
    margin: float  # candidates that trail their word's best by more are pruned


@helper
def locate(weights: Weights, key: int) -> int:
    """Where a feature's weights start."""
    reserved = weights.width * weights.width
    room = weights.values.shape[1] - reserved - weights.width
    return reserved + ((key >> 33 & 0x7FFFFFFF) * room >> 31)


@helper
def look_around(landmarks: Array, traits: Ints, types: Ints, word: int, places: Ints) -> None:
    """Set places[0] to the word type at each place around a word of the sentence `types`.

    Must be called for each word in turn; places[1] remembers where the landmarks ahead are.
    """
    nothing = len(traits) - 1
    for place in range(N_NEIGHBOURS):
        at = word + place - HERE
        places[0, place] = types[at] if 0 <= at < len(types) else nothing
    for n in range(len(landmarks)):
        place, wanted = N_NEIGHBOURS + n, landmarks[n].uposes
        if not landmarks[n].is_ahead:
            if word == 0:
                places[0, place] = nothing
            elif wanted >> traits[types[word - 1], TOP_UPOS] & 1:
                places[0, place] = types[word - 1]
        elif word == 0 or places[1, place] == word:
            at = word + 1
            while at < len(types) and not wanted >> traits[types[at], TOP_UPOS] & 1:
                at += 1
            places[0, place], places[1, place] = types[at] if at < len(types) else nothing, at


@helper
def extract(
    weights: Weights, templates: Array, salt: int, traits: Ints, places: Ints, out: Ints
) -> int:
    """Locate the features that apply, and return how many they are."""
    count = np.uint64(0)
    for n in range(len(templates)):
        template = templates[n]
        first = traits[np.uint64(places[0, template.place]), template.trait]
        second = traits[np.uint64(places[0, template.other_place]), template.other_trait]
        out[count] = locate(weights, mix(mix(salt + n, first), second))
        count += np.uint64(first != ABSENT)
    return as_int(count)


@helper
def single(weights: Weights, singles: Array, n: int, traits: Ints, candidate: Any) -> int:
    """Where a candidate's nth single weight is. `traits` are its word's."""
    clue, trait = singles[n].clue, singles[n].trait
    first = candidate.tag if clue == TAG else candidate.clues[clue]
    second = (
        0
        if trait == NOTHING
        else 1 + weights.codes[candidate.tag].upos
        if trait == UPOS
        else traits[trait]
    )
    return locate(weights, mix(mix(-1 - n, first), second))


@helper
def trigram(weights: Weights, first: int, second: int, third: int, n: int) -> int:
    """Where the weight is for three tags' UPOS (n = 0) or groups (n = 1)."""
    a, b, c = weights.codes[first], weights.codes[second], weights.codes[third]
    uposes = as_int(a.upos) << 32 | as_int(b.upos) << 16 | c.upos
    groups = as_int(a.group) << 32 | as_int(b.group) << 16 | c.group
    return locate(weights, mix((groups if n else uposes) << 1 | n, 7))


@helper
def add_features(
    weights: Weights, features: Ints, candidates: Array, parts: Floats, scores: Floats
) -> None:
    """Add the features' weights to the scores of some candidates. `parts` is scratch."""
    values = weights.values
    for column in range(0, weights.width, PARTS_STEP):
        a, b, c, d = sum_stretches(values, features, 1, column, 4)
        store(parts, 0, column, a)
        store(parts, 0, column + LANES, b)
        store(parts, 0, column + 2 * LANES, c)
        store(parts, 0, column + 3 * LANES, d)
    for n in range(len(candidates)):
        code, score = weights.codes[candidates[n].tag], scores[n]
        for part in range(code.n_parts):
            score += parts[0, code.parts[part]]
        scores[n] = score


@helper
def score_singles(scorer: Scorer, lattice: Lattice, word_type: int, scores: Floats) -> None:
    weights, singles, first = scorer.weights, scorer.templates.singles, lattice.bounds[word_type]
    for row in range(first, lattice.bounds[word_type + 1]):
        score = np.float32(0)
        for n in range(len(singles)):
            at = single(weights, singles, n, lattice.traits[word_type], lattice.candidates[row])
            score += weights.values[0, np.uint64(at)]
        scores[row - first] = score
