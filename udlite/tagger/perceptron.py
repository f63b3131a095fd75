"""The averaged perceptron's updates (Collins, 2002), with a margin and feature dropout."""

from typing import NamedTuple

import numpy as np

from udlite.arrays import Array, Bools, Codes, Floats, Ints
from udlite.jit import helper, kernel
from udlite.tagger.candidates import Lattice
from udlite.tagger.lemmas import total_weight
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


@helper
def _nudge(learner: Learner, at: int, change: float) -> None:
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
    for feature in features:
        for part in range(PARTS, PARTS + weights.codes[tag, N_PARTS]):
            _nudge(learner, feature + weights.codes[tag, part], change)
    for n in range(N_SINGLES):
        _nudge(learner, single(weights, lattice, word_type, candidate, n), change * 2)


@kernel
def _reward_step(
    learner: Learner, weights: Weights, candidates: Codes, path: Ints, word: int, change: float
) -> None:
    codes, second, third = weights.codes, candidates[path[word - 1], 0], candidates[path[word], 0]
    for p in range(PARTS, PARTS + codes[second, N_PARTS]):
        for q in range(PARTS, PARTS + codes[third, N_PARTS]):
            _nudge(learner, codes[second, p] * weights.width + codes[third, q], change)
    for n in range(N_TRIGRAMS if word > 1 else 0):
        _nudge(
            learner, trigram(weights, candidates[path[word - 2], 0], second, third, n), change * 2
        )


@kernel
def learn_tags(
    learner: Learner,
    weights: Weights,  # a view of the learner's
    lattice: Lattice,
    types: Ints,
    targets: Ints,
    sentences: Ints,  # (sentences, 2)
    margin: float,
    pruning: float,
    dropout: float,
    local: float,
    trellis: Trellis,
    scratch: Scratch,
    features: Ints,  # (words, N_FEATURES + 1): each word's features, and last how many they are
    paths: Ints,  # (2, words): gold and predicted
) -> None:
    codes, candidates, scores = weights.codes, lattice.candidates, scratch.floats[1]
    gold, predicted = paths[0], paths[1]
    for sentence in range(len(sentences)):
        start, end = sentences[sentence, 0], sentences[sentence, 1]
        for word in range(end - start):
            word_type, target, own = types[start + word], targets[start + word], features[word]
            first, last = lattice.bounds[word_type], lattice.bounds[word_type + 1]
            look_around(lattice.traits, types, start, end, start + word, scratch.places)
            scores[0] = count = 0
            if last > first + 1:
                found = extract(weights, OWN, 0, lattice.traits, scratch.places, own)
                found += extract(
                    weights, CONTEXT, len(OWN), lattice.traits, scratch.places, own[found:]
                )
                for n in range(found):
                    own[count] = own[n]
                    count += mix(learner.steps[0], word * 64 + n) & 0xFFFF >= dropout * 0x10000
                score_singles(weights, lattice, word_type, scores)
                add_features(weights, own[:count], candidates[first:last], scratch.floats, scores)
                for candidate in range(first, last if target >= 0 else first):
                    wrong_upos = (
                        codes[candidates[candidate, 0], UPOS] != codes[candidates[target, 0], UPOS]
                    )
                    scores[candidate - first] += (
                        margin * (candidate != target) * (1 + 0.5 * wrong_upos)
                    )
            own[N_FEATURES] = count
            prune(scores, first, last - first, pruning, trellis, word)

            # Pruning relies on the word's own score, so that is trained too; gold always stays.
            kept, is_kept = trellis.counts[word], target < 0
            for n in range(kept):
                is_kept |= trellis.kept[word, n] == target
            if target >= 0 and trellis.kept[word, 0] != target and (not is_kept or local > 0):
                change = 1.0 if not is_kept else local
                _reward_word(learner, weights, lattice, word_type, own[:count], target, change)
                _reward_word(
                    learner,
                    weights,
                    lattice,
                    word_type,
                    own[:count],
                    trellis.kept[word, 0],
                    -change,
                )
            if not is_kept:
                kept = trellis.counts[word] = min(kept + 1, MOST_KEPT)
                trellis.kept[word, kept - 1], trellis.scores[word, kept - 1] = (
                    target,
                    scores[target - first],
                )

        viterbi(weights, candidates, trellis, scratch.paths, predicted[: end - start])
        last_error = -3
        for word in range(end - start):
            gold[word] = targets[start + word] if targets[start + word] >= 0 else predicted[word]
            last_error = word if gold[word] != predicted[word] else last_error
            for side in range(2 if word - last_error <= 2 else 0):
                change = 1.0 - 2 * side
                if word == last_error:
                    own = features[word, : features[word, N_FEATURES]]
                    _reward_word(
                        learner,
                        weights,
                        lattice,
                        types[start + word],
                        own,
                        paths[side, word],
                        change,
                    )
                if word > 0:
                    _reward_step(learner, weights, candidates, paths[side], word, change * 0.5)
        learner.steps[0] += 1


@kernel
def learn_edits(
    learner: Learner, features: Ints, bounds: Ints, is_right: Bools, order: Ints, margin: float
) -> None:
    """Example e has options bounds[e]:bounds[e + 1], each a row of features ending in its length."""
    for example in order:
        right = wrong = -1
        right_score = wrong_score = -np.inf
        for option in range(bounds[example], bounds[example + 1]):
            score = total_weight(learner.weights, features[option], features[option, -1])
            if is_right[option] and score > right_score:
                right, right_score = option, score
            if not is_right[option] and score > wrong_score:
                wrong, wrong_score = option, score
        if right >= 0 and wrong_score + margin > right_score:
            for option, change in (right, 1.0), (wrong, -1.0):
                for feature in features[option, : features[option, -1]]:
                    _nudge(learner, feature >> 20 & (len(learner.weights) - 1), change)
        learner.steps[0] += 1
