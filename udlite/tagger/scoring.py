"""A linear model over tags' parts, and Viterbi decoding with it.

All weights lie in one array. A feature's key picks a place in it, from where on lies one weight
per part. Features overlap by chance, which training absorbs; in return nothing is looked up.
"""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Codes, Floats, Int8s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.kernels.vectors import LANES, load, splat, store
from udlite.tagger.candidates import MOST_CANDIDATES, N_CLUES, TOP_UPOS, Lattice
from udlite.tagger.tagset import GROUP, N_PARTS, PARTS, UPOS
from udlite.tagger.templates import (
    CONTEXT,
    HERE,
    LANDMARKS,
    N_NEIGHBOURS,
    N_PLACES,
    OWN,
    VERB_AFTER,
)
from udlite.text.hashing import ABSENT, mix
from udlite.text.spelling import LOWER, SUFFIX

MOST_KEPT = 6  # candidates per word in Viterbi
N_SINGLES = 2 * N_CLUES + 3  # weights that belong to a candidate rather than to its parts
N_TRIGRAMS = 2
WIDTH_STEP = 4 * LANES


class Weights(NamedTuple):
    values: Array  # (1, size); begins with a width by width matrix for neighbouring parts
    width: int  # the number of parts, rounded up to a multiple of WIDTH_STEP
    codes: Codes  # of the tagset


class Trellis(NamedTuple):
    """The candidates that survive pruning, word by word."""

    counts: Ints  # (words,)
    kept: Codes  # (words, MOST_KEPT) candidates
    scores: Floats  # (words, MOST_KEPT)
    back: Int8s  # (words, MOST_KEPT, MOST_KEPT)

    @staticmethod
    def empty(n_words: int) -> "Trellis":
        shape = n_words, MOST_KEPT
        kept, scores = np.empty(shape, np.int32), np.empty(shape, np.float32)
        back = np.empty((*shape, MOST_KEPT), np.int8)
        return Trellis(np.empty(n_words, np.int64), kept, scores, back)


class Scratch(NamedTuple):
    places: Ints  # the word type at each of the templates' places, then the landmarks' positions
    features: Ints
    floats: Floats  # rows of part scores and candidate scores
    paths: Floats  # (2, MOST_KEPT, MOST_KEPT)

    @staticmethod
    def empty(width: int) -> "Scratch":
        return Scratch(
            np.zeros(2 * N_PLACES, np.int64),
            np.empty(len(OWN) + len(CONTEXT) + N_SINGLES, np.int64),
            np.empty((2, max(width, MOST_CANDIDATES)), np.float32),
            np.empty((2, MOST_KEPT, MOST_KEPT), np.float32),
        )


@helper
def locate(weights: Weights, key: int) -> int:
    """Where a feature's weights start."""
    reserved = weights.width * weights.width
    room = weights.values.shape[1] - reserved - weights.width
    return reserved + ((key >> 33 & 0x7FFFFFFF) * room >> 31)


@helper
def look_around(traits: Ints, types: Ints, start: int, end: int, word: int, places: Ints) -> None:
    """Set `places` for `word`. Must be called for each word of a sentence in turn."""
    nothing = len(traits) - 1
    for place in range(N_NEIGHBOURS):
        at = word + place - HERE
        places[place] = types[at] if start <= at < end else nothing
    for place in range(N_NEIGHBOURS, N_PLACES):
        wanted = LANDMARKS[place - N_NEIGHBOURS]
        if place < VERB_AFTER:
            if word == start:
                places[place] = nothing
            elif wanted >> traits[types[word - 1], TOP_UPOS] & 1:
                places[place] = types[word - 1]
        elif word == start or places[N_PLACES + place] == word:
            at = word + 1
            while at < end and not wanted >> traits[types[at], TOP_UPOS] & 1:
                at += 1
            places[place], places[N_PLACES + place] = types[at] if at < end else nothing, at


@helper
def extract(
    weights: Weights, templates: Ints, salt: int, traits: Ints, places: Ints, out: Ints
) -> int:
    """Locate the features that apply, and return how many they are."""
    count = 0
    for n in range(len(templates)):
        first = traits[places[templates[n, 0]], templates[n, 1]]
        second = traits[places[templates[n, 2]], templates[n, 3]]
        out[count] = locate(weights, mix(mix(salt + n, first), second))
        count += first != ABSENT
    return count


@helper
def single(weights: Weights, lattice: Lattice, word_type: int, candidate: int, n: int) -> int:
    """Where the candidate's nth single weight is: each clue alone and by UPOS, then the tag's."""
    tag = lattice.candidates[candidate, 0]
    if n < 2 * N_CLUES:
        first, second = (
            lattice.candidates[candidate, 1 + n // 2],
            n % 2 * (1 + weights.codes[tag, UPOS]),
        )
    else:
        trait = LOWER if n == 2 * N_CLUES else SUFFIX + 1
        first, second = tag, lattice.traits[word_type, trait] * (n < N_SINGLES - 1)
    return locate(weights, mix(mix(-1 - n, first), second))


@helper
def trigram(weights: Weights, first: int, second: int, third: int, n: int) -> int:
    codes, column = weights.codes, GROUP if n else UPOS
    key = ((codes[first, column] << 16 | codes[second, column]) << 16 | codes[third, column]) << 1
    return locate(weights, mix(key | n, 7))


@kernel
def add_features(
    weights: Weights, features: Ints, candidates: Codes, parts: Floats, scores: Floats
) -> None:
    """Add the features' weights to the scores of some candidates."""
    values, codes = weights.values, weights.codes
    for column in range(0, weights.width, WIDTH_STEP):
        a = b = c = d = splat(0)
        for n in range(len(features)):
            at = features[n] + column
            a, b = a + load(values, 0, at), b + load(values, 0, at + LANES)
            c, d = c + load(values, 0, at + 2 * LANES), d + load(values, 0, at + 3 * LANES)
        store(parts, 0, column, a)
        store(parts, 0, column + LANES, b)
        store(parts, 0, column + 2 * LANES, c)
        store(parts, 0, column + 3 * LANES, d)
    for n in range(len(candidates)):
        tag, score = candidates[n, 0], scores[n]
        for part in range(PARTS, PARTS + codes[tag, N_PARTS]):
            score += parts[0, np.uint32(codes[tag, part])]
        scores[n] = score


@helper
def score_singles(weights: Weights, lattice: Lattice, word_type: int, scores: Floats) -> None:
    first = lattice.bounds[word_type]
    for candidate in range(first, lattice.bounds[word_type + 1]):
        score = np.float32(0)
        for n in range(N_SINGLES):
            score += weights.values[0, single(weights, lattice, word_type, candidate, n)]
        scores[candidate - first] = score


@helper
def prune(
    scores: Floats, first: int, count: int, margin: float, trellis: Trellis, word: int
) -> None:
    """Keep the best of candidates first:first + count, if within `margin` of the very best.

    Viterbi is cubic in candidates per word, and most words end up with one.
    """
    kept, best = 0, scores[0]
    for n in range(1, count):
        best = max(best, scores[n])
    for n in range(count):
        if not scores[n] < best - margin:
            place, kept = kept, min(kept + 1, MOST_KEPT)
            while place > 0 and trellis.scores[word, place - 1] < scores[n]:
                if place < MOST_KEPT:
                    trellis.scores[word, place] = trellis.scores[word, place - 1]
                    trellis.kept[word, place] = trellis.kept[word, place - 1]
                place -= 1
            if place < MOST_KEPT:
                trellis.scores[word, place], trellis.kept[word, place] = scores[n], first + n
    trellis.counts[word] = kept


@kernel
def viterbi(
    weights: Weights, candidates: Codes, trellis: Trellis, paths: Floats, chosen: Ints
) -> None:
    """Choose the best sequence of candidates for the first len(chosen) words of the trellis."""
    values, codes = weights.values, weights.codes
    counts, kept, back = trellis.counts, trellis.kept, trellis.back
    # paths[word % 2, j, k] is the best score with candidate j before `word` and k at it.
    for k in range(counts[0]):
        paths[0, 0, k] = trellis.scores[0, k]
    for word in range(1, len(chosen)):
        earlier = counts[word - 2] if word > 1 else 1
        if earlier * counts[word - 1] * counts[word] == 1:
            paths[word % 2, 0, 0] = back[word, 0, 0] = 0
            continue
        for j in range(counts[word - 1]):
            second = candidates[kept[word - 1, j], 0]
            for k in range(counts[word]):
                third, best, choice = candidates[kept[word, k], 0], np.float32(-np.inf), 0
                for i in range(earlier):
                    score = paths[1 - word % 2, i, j]
                    for n in range(N_TRIGRAMS if word > 1 else 0):
                        first = candidates[kept[word - 2, i], 0]
                        score += values[0, trigram(weights, first, second, third, n)]
                    if score > best:
                        best, choice = score, i
                pair = values[0, 0] * 0
                if counts[word - 1] * counts[word] > 1:
                    for p in range(PARTS, PARTS + codes[second, N_PARTS]):
                        row = codes[second, p] * weights.width
                        for q in range(PARTS, PARTS + codes[third, N_PARTS]):
                            pair += values[0, np.uint64(row + codes[third, q])]
                paths[word % 2, j, k] = best + pair + trellis.scores[word, k]
                back[word, j, k] = choice
    last = len(chosen) - 1
    before = here = 0
    for j in range(counts[last - 1] if last else 1):
        for k in range(counts[last]):
            if paths[last % 2, j, k] > paths[last % 2, before, here]:
                before, here = j, k
    for word in range(last, -1, -1):
        chosen[word] = kept[word, here]
        before, here = back[word, before, here] if word else 0, before


@kernel
def decode(
    weights: Weights,
    lattice: Lattice,
    types: Ints,
    sentences: Ints,  # (sentences, 2)
    margin: float,
    own_scores: Floats,  # (candidates,)
    trellis: Trellis,
    scratch: Scratch,
    chosen: Ints,
) -> None:
    """Choose each word's candidate."""
    bounds, places, features = lattice.bounds, scratch.places, scratch.features
    for word_type in range(len(bounds) - 1):
        first, last = bounds[word_type], bounds[word_type + 1]
        own_scores[first] = 0
        if last > first + 1:
            places[HERE], scores = word_type, own_scores[first:last]
            score_singles(weights, lattice, word_type, scores)
            count = extract(weights, OWN, 0, lattice.traits, places, features)
            add_features(
                weights, features[:count], lattice.candidates[first:last], scratch.floats, scores
            )
    scores = scratch.floats[1]
    for sentence in range(len(sentences)):
        start, end = sentences[sentence, 0], sentences[sentence, 1]
        for word in range(start, end):
            look_around(lattice.traits, types, start, end, word, places)
            first, last = bounds[types[word]], bounds[types[word] + 1]
            for n in range(last - first):
                scores[n] = own_scores[first + n]
            if last > first + 1:
                count = extract(weights, CONTEXT, len(OWN), lattice.traits, places, features)
                add_features(
                    weights,
                    features[:count],
                    lattice.candidates[first:last],
                    scratch.floats,
                    scores,
                )
            prune(scores, first, last - first, margin, trellis, word - start)
        viterbi(weights, lattice.candidates, trellis, scratch.paths, chosen[start:end])


def choose(weights: Weights, lattice: Lattice, types: Ints, sentences: Ints, margin: float) -> Ints:
    """Each word's candidate, for the words within `sentences`."""
    chosen, own_scores = (
        np.zeros(len(types), np.int64),
        np.empty(len(lattice.candidates), np.float32),
    )
    trellis = Trellis.empty((sentences[:, 1] - sentences[:, 0]).max(initial=0))
    scratch = Scratch.empty(weights.width)
    decode(weights, lattice, types, sentences, margin, own_scores, trellis, scratch, chosen)
    return chosen
