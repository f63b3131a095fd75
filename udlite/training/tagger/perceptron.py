"""The averaged perceptron's updates (Collins, 2002), with a margin and feature dropout."""

from typing import Any, NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Floats, Int8s, Ints, as_int
from udlite.kernels.jit import helper, kernel
from udlite.kernels.workspace import Workspace, empty, entry
from udlite.tagger.candidates import Lattice
from udlite.tagger.scoring import (
    N_TRIGRAMS,
    Scorer,
    Weights,
    add_features,
    extract,
    look_around,
    score_singles,
    single,
    trigram,
)
from udlite.tagger.viterbi import MOST_KEPT, Trellis, new_scratch, new_trellis, prune, viterbi
from udlite.text.hashing import mix

WRONG_UPOS = 1.5  # margins
SINGLE_RATE, PAIR_RATE = 2.0, 0.5  # a tag has few single weights, and many for pairs of parts
RIGHT_TAG = 1000  # more than any number of shared parts


class Examples(NamedTuple):
    lattice: Lattice
    types: Ints
    targets: Ints  # each word's gold candidate, or -1


class Learner(NamedTuple):
    """The average of the weights over all steps is weights - history / steps."""

    weights: Floats
    history: Array  # float64: each change, times the step at which it was made
    steps: Ints  # (1,)

    @staticmethod
    def of(weights: Array) -> "Learner":
        return Learner(weights.astype(np.float32), np.zeros(len(weights)), np.ones(1, np.int64))

    def average(self) -> Floats:
        return (self.weights - self.history / self.steps[0]).astype(np.float32)


def quantize(values: Floats, least_step: float = 0.01) -> tuple[Int8s, float]:
    """Bytes, and the size of their step."""
    step = max(float(np.abs(values).max()) / 127, least_step)
    return np.rint(values / step).astype(np.int8), step


@helper
def nudge(learner: Learner, at: int, change: float) -> None:
    learner.weights[at] += change
    learner.history[at] += change * learner.steps[0]


@kernel
def find_targets(codes: Array, lattice: Lattice, types: Ints, tags: Ints, targets: Ints) -> None:
    """Each word's gold candidate or, if that is missing, the closest; -1 for an untagged word."""
    for word in range(len(types)):
        best, targets[word] = -RIGHT_TAG, -1
        for candidate in range(lattice.bounds[types[word]], lattice.bounds[types[word] + 1]):
            tag = lattice.candidates[candidate].tag
            if tags[word] >= 0 and codes[tag].upos == codes[tags[word]].upos:
                own, gold = codes[tag], codes[tags[word]]
                fit = RIGHT_TAG * (tag == tags[word]) - own.n_parts
                for p in range(own.n_parts):
                    for q in range(gold.n_parts):
                        fit += 2 * (own.parts[p] == gold.parts[q])
                if fit > best:
                    best, targets[word] = fit, candidate


@kernel
def _reward_word(
    learner: Learner, scorer: Scorer, traits: Ints, features: Ints, candidate: Any, change: float
) -> None:
    weights, singles = scorer.weights, scorer.templates.singles
    code = weights.codes[candidate.tag]
    for feature in features:
        for part in range(code.n_parts):
            nudge(learner, feature + code.parts[part], change)
    for n in range(len(singles)):
        nudge(learner, single(weights, singles, n, traits, candidate), change * SINGLE_RATE)


@kernel
def _reward_step(
    learner: Learner, weights: Weights, candidates: Array, path: Ints, word: int, change: float
) -> None:
    second, third = candidates[path[word - 1]].tag, candidates[path[word]].tag
    left, right = weights.codes[second], weights.codes[third]
    for p in range(left.n_parts):
        for q in range(right.n_parts):
            nudge(learner, left.parts[p] * weights.width + right.parts[q], change * PAIR_RATE)
    for n in range(N_TRIGRAMS if word > 1 else 0):
        nudge(learner, trigram(weights, candidates[path[word - 2]].tag, second, third, n), change)


@entry
def learn_tags(
    work: Workspace,
    learner: Learner,
    scorer: Scorer,  # over the learner's weights
    examples: Examples,
    sentences: Ints,  # spans
    margin: float,
    dropout: float,
) -> None:
    (weights, templates, pruning), (lattice, types, targets) = scorer, examples
    (bounds, candidates, traits), codes = lattice, weights.codes
    trellis, (places, found, parts, scores) = (
        new_trellis(work, sentences),
        new_scratch(work, scorer),
    )
    longest = len(trellis.counts)
    features, n_features = (
        empty(work, (longest, len(found)), np.int64),
        empty(work, longest, np.int64),
    )
    paths = empty(work, (2, longest), np.int64)
    for sentence in range(len(sentences)):
        start, end = sentences[sentence, 0], sentences[sentence, 1]
        for word in range(end - start):
            word_type, target, count = types[start + word], targets[start + word], 0
            first, last = bounds[word_type], bounds[word_type + 1]
            look_around(templates.landmarks, traits, types[start:end], word, places)
            scores[0] = 0
            if last > first + 1:
                n_found = extract(weights, templates.own, 0, traits, places, found)
                n_found += extract(
                    weights, templates.context, len(templates.own), traits, places, found[n_found:]
                )
                for n in range(n_found):
                    features[word, count] = found[n]
                    count += (
                        mix(learner.steps[0], word * len(found) + n) & 0xFFFF >= dropout * 0x10000
                    )
                score_singles(scorer, lattice, word_type, scores)
                add_features(weights, features[word, :count], candidates[first:last], parts, scores)
                for rival in range(first, last if target >= 0 else first):
                    has_upos = (
                        codes[candidates[rival].tag].upos == codes[candidates[target].tag].upos
                    )
                    scores[rival - first] += (
                        margin * (1.0 if has_upos else WRONG_UPOS) * (rival != target)
                    )
            n_features[word], kept = count, trellis.kept[word]
            trellis.counts[word] = prune(scores[: last - first], first, pruning, kept)
            # Pruning relies on the word's own score, so that is trained too; gold always stays.
            if target >= 0 and kept[0].item != target:
                for candidate, change in (target, 1.0), (as_int(kept[0].item), -1.0):
                    own = features[word, :count]
                    _reward_word(
                        learner, scorer, traits[word_type], own, candidates[candidate], change
                    )
                _keep(trellis, word, target, scores[target - first])

        gold, predicted, last_error = paths[0], paths[1], -3
        viterbi(weights, candidates, trellis, predicted[: end - start])
        for word in range(end - start):
            gold[word] = targets[start + word] if targets[start + word] >= 0 else predicted[word]
            last_error = word if gold[word] != predicted[word] else last_error
            for side in range(2 if word - last_error <= 2 else 0):
                path, change = paths[side], 1.0 - 2 * side
                if word == last_error:
                    own, own_traits = (
                        features[word, : n_features[word]],
                        traits[types[start + word]],
                    )
                    _reward_word(learner, scorer, own_traits, own, candidates[path[word]], change)
                if word > 0:
                    _reward_step(learner, weights, candidates, path, word, change)
        learner.steps[0] += 1


@helper
def _keep(trellis: Trellis, word: int, candidate: int, score: float) -> None:
    for n in range(trellis.counts[word]):
        if trellis.kept[word, n].item == candidate:
            return
    last = min(trellis.counts[word], MOST_KEPT - 1)
    trellis.counts[word] = last + 1
    trellis.kept[word, last].item, trellis.kept[word, last].score = candidate, score
