"""The averaged perceptron's updates (Collins, 2002), with a margin and feature dropout."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Codes, Floats, Int8s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.tagger.candidates import Lattice
from udlite.tagger.scoring import (
    MOST_KEPT,
    N_SINGLES,
    N_TRIGRAMS,
    Scratch,
    Trellis,
    Weights,
    add_features,
    extract,
    look_around,
    prune,
    score_singles,
    single,
    trigram,
    viterbi,
)
from udlite.tagger.tagset import N_PARTS, PARTS, UPOS
from udlite.tagger.templates import CONTEXT, OWN
from udlite.text.hashing import mix

N_FEATURES = len(OWN) + len(CONTEXT)
WRONG_UPOS = 1.5  # margins
SINGLE_RATE, PAIR_RATE = 2.0, 0.5  # a tag has few single weights, and many for pairs of parts


class Lesson(NamedTuple):
    """Room for one sentence."""

    trellis: Trellis
    scratch: Scratch
    features: Ints  # (words, N_FEATURES + 1); the last column says how many there are
    paths: Ints  # (2, words): gold and predicted

    @staticmethod
    def empty(n_words: int, width: int) -> "Lesson":
        features, paths = (
            np.empty((n_words, N_FEATURES + 1), np.int64),
            np.empty((2, n_words), np.int64),
        )
        return Lesson(Trellis.empty(n_words), Scratch.empty(width), features, paths)


class Learner(NamedTuple):
    """The average of the weights over all steps is weights - history / steps."""

    weights: Floats
    history: Array  # float64: each change, times the step at which it was made
    steps: Ints  # (1,)

    @staticmethod
    def of_size(size: int) -> "Learner":
        return Learner(np.zeros(size, np.float32), np.zeros(size), np.ones(1, np.int64))

    def average(self) -> Floats:
        return (self.weights - self.history / self.steps[0]).astype(np.float32)


def quantize(values: Floats) -> tuple[Int8s, float]:
    """Bytes, and the size of their step."""
    step = max(float(np.abs(values).max()), 1.0) / 127
    return np.rint(values / step).astype(np.int8), step


@helper
def nudge(learner: Learner, at: int, change: float) -> None:
    learner.weights[at] += change
    learner.history[at] += change * learner.steps[0]


@helper
def _shared_parts(codes: Codes, first: int, second: int) -> int:
    shared = 0
    for p in range(PARTS, PARTS + codes[first, N_PARTS]):
        for q in range(PARTS, PARTS + codes[second, N_PARTS]):
            shared += codes[first, p] == codes[second, q]
    return shared


@kernel
def find_targets(codes: Codes, lattice: Lattice, types: Ints, tags: Ints, targets: Ints) -> None:
    """Each word's gold candidate or, if that is missing, the closest; -1 for an untagged word."""
    for word in range(len(types)):
        gold, best, targets[word] = tags[word], 0, -1
        for candidate in range(lattice.bounds[types[word]], lattice.bounds[types[word] + 1]):
            tag = lattice.candidates[candidate, 0]
            if gold >= 0 and codes[tag, UPOS] == codes[gold, UPOS]:
                fit = (
                    1000 * (1 + (tag == gold))
                    + 2 * _shared_parts(codes, tag, gold)
                    - codes[tag, N_PARTS]
                )
                if fit > best:
                    best, targets[word] = fit, candidate


@kernel
def _reward_word(
    learner: Learner,
    weights: Weights,
    lattice: Lattice,
    word_type: int,
    features: Ints,
    candidate: int,
    change: float,
) -> None:
    tag = lattice.candidates[candidate, 0]
    for feature in features[: features[-1]]:
        for part in range(PARTS, PARTS + weights.codes[tag, N_PARTS]):
            nudge(learner, feature + weights.codes[tag, part], change)
    for n in range(N_SINGLES):
        nudge(learner, single(weights, lattice, word_type, candidate, n), change * SINGLE_RATE)


@kernel
def _reward_step(
    learner: Learner, weights: Weights, candidates: Codes, path: Ints, word: int, change: float
) -> None:
    codes, second, third = weights.codes, candidates[path[word - 1], 0], candidates[path[word], 0]
    for p in range(PARTS, PARTS + codes[second, N_PARTS]):
        for q in range(PARTS, PARTS + codes[third, N_PARTS]):
            nudge(learner, codes[second, p] * weights.width + codes[third, q], change * PAIR_RATE)
    for n in range(N_TRIGRAMS if word > 1 else 0):
        nudge(learner, trigram(weights, candidates[path[word - 2], 0], second, third, n), change)


@kernel
def learn_tags(
    learner: Learner,
    weights: Weights,  # a view of the learner's
    lattice: Lattice,
    types: Ints,
    targets: Ints,
    sentences: Ints,  # (sentences, 2)
    lesson: Lesson,
    margin: float,
    pruning: float,
    dropout: float,
) -> None:
    trellis, scratch, features, paths = lesson
    codes, candidates, scores = weights.codes, lattice.candidates, scratch.floats[1]
    for sentence in range(len(sentences)):
        start, end = sentences[sentence, 0], sentences[sentence, 1]
        for word in range(end - start):
            word_type, target, own = types[start + word], targets[start + word], features[word]
            first, last = lattice.bounds[word_type], lattice.bounds[word_type + 1]
            look_around(lattice.traits, types, start, end, start + word, scratch.places)
            scores[0] = own[-1] = 0
            if last > first + 1:
                found = extract(weights, OWN, 0, lattice.traits, scratch.places, own)
                found += extract(
                    weights, CONTEXT, len(OWN), lattice.traits, scratch.places, own[found:]
                )
                for n in range(found):
                    own[own[-1]] = own[n]
                    own[-1] += (
                        mix(learner.steps[0], word * N_FEATURES + n) & 0xFFFF >= dropout * 0x10000
                    )
                score_singles(weights, lattice, word_type, scores)
                add_features(
                    weights, own[: own[-1]], candidates[first:last], scratch.floats, scores
                )
                upos = codes[candidates[max(target, 0), 0], UPOS]
                for rival in range(first, last if target >= 0 else first):
                    cost = 1.0 if codes[candidates[rival, 0], UPOS] == upos else WRONG_UPOS
                    scores[rival - first] += margin * cost * (rival != target)
            prune(scores, first, last - first, pruning, trellis, word)
            # Pruning relies on the word's own score, so that is trained too; gold always stays.
            if target >= 0 and trellis.kept[word, 0] != target:
                _reward_word(learner, weights, lattice, word_type, own, target, 1.0)
                _reward_word(learner, weights, lattice, word_type, own, trellis.kept[word, 0], -1.0)
                _keep(trellis, word, target, scores[target - first])

        gold, predicted, last_error = paths[0], paths[1], -3
        viterbi(weights, candidates, trellis, scratch.paths, predicted[: end - start])
        for word in range(end - start):
            gold[word] = targets[start + word] if targets[start + word] >= 0 else predicted[word]
            last_error = word if gold[word] != predicted[word] else last_error
            for side in range(2 if word - last_error <= 2 else 0):
                path, change = paths[side], 1.0 - 2 * side
                if word == last_error:
                    _reward_word(
                        learner,
                        weights,
                        lattice,
                        types[start + word],
                        features[word],
                        path[word],
                        change,
                    )
                if word > 0:
                    _reward_step(learner, weights, candidates, path, word, change)
        learner.steps[0] += 1


@helper
def _keep(trellis: Trellis, word: int, candidate: int, score: float) -> None:
    for n in range(trellis.counts[word]):
        if trellis.kept[word, n] == candidate:
            return
    last = min(trellis.counts[word], MOST_KEPT - 1)
    trellis.counts[word], trellis.kept[word, last], trellis.scores[word, last] = (
        last + 1,
        candidate,
        score,
    )
