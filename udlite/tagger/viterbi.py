"""Choose the best sequence of candidates."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Floats, Int8s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.kernels.ranking import RANKED, offer
from udlite.kernels.workspace import Workspace, empty
from udlite.tagger.candidates import MOST_CANDIDATES, Lattice
from udlite.tagger.scoring import (
    N_TRIGRAMS,
    Scorer,
    Weights,
    add_features,
    extract,
    look_around,
    score_singles,
    trigram,
)
from udlite.tagger.templates import HERE, N_NEIGHBOURS

MOST_KEPT = 6  # candidates per word


class Trellis(NamedTuple):
    """The candidates that survive pruning in one sentence, word by word."""

    counts: Ints  # (words,)
    kept: Array  # (words, MOST_KEPT) of RANKED
    back: Int8s  # (words, MOST_KEPT, MOST_KEPT)
    paths: Floats  # [word % 2, j, k]: the best score with candidate j before `word` and k at it


class Scratch(NamedTuple):
    places: Ints  # see `look_around`
    features: Ints
    parts: Floats
    scores: Floats


@helper
def new_trellis(work: Workspace, sentences: Ints) -> Trellis:
    """For any of the sentences, which are spans of words."""
    n_words = 0
    for sentence in range(len(sentences)):
        n_words = max(n_words, sentences[sentence, 1] - sentences[sentence, 0])
    return Trellis(
        empty(work, n_words, np.int64),
        empty(work, (n_words, MOST_KEPT), RANKED),
        empty(work, (n_words, MOST_KEPT, MOST_KEPT), np.int8),
        empty(work, (2, MOST_KEPT, MOST_KEPT), np.float32),
    )


@helper
def new_scratch(work: Workspace, scorer: Scorer) -> Scratch:
    templates = scorer.templates
    return Scratch(
        empty(work, (2, N_NEIGHBOURS + len(templates.landmarks)), np.int64),
        empty(work, len(templates.own) + len(templates.context) + 1, np.int64),
        empty(work, (1, scorer.weights.width), np.float32),
        empty(work, MOST_CANDIDATES, np.float32),
    )


@helper
def prune(scores: Floats, first: int, margin: float, kept: Array) -> int:
    """Keep the best of the candidates from `first` on, and return how many.

    Viterbi is cubic in candidates per word, and most words end up with one.
    """
    count, best = 0, scores[0]
    for n in range(1, len(scores)):
        best = max(best, scores[n])
    for n in range(len(scores)):
        if not scores[n] < best - margin:
            count = offer(kept, count, first + n, scores[n])
    return count


@helper
def _score_pair(weights: Weights, first: int, second: int) -> float:
    left, right, score = weights.codes[first], weights.codes[second], weights.values[0, 0] * 0
    for p in range(left.n_parts):
        row = np.uint64(left.parts[p] * weights.width)
        for q in range(right.n_parts):
            score += weights.values[0, row + right.parts[q]]
    return score


@helper
def viterbi(weights: Weights, candidates: Array, trellis: Trellis, chosen: Ints) -> None:
    """Choose candidates for the first len(chosen) words of the trellis."""
    counts, kept, back, paths = trellis
    for k in range(counts[0]):
        paths[0, 0, k] = kept[0, k].score
    for word in range(1, len(chosen)):
        earlier, now = counts[word - 2] if word > 1 else 1, word & 1
        if earlier * counts[word - 1] * counts[word] == 1:
            paths[now, 0, 0] = back[word, 0, 0] = 0
            continue
        for j in range(counts[word - 1]):
            second = candidates[kept[word - 1, j].item].tag
            for k in range(counts[word]):
                third, best, choice = candidates[kept[word, k].item].tag, np.float32(-np.inf), 0
                for i in range(earlier):
                    score = paths[1 - now, i, j]
                    for n in range(N_TRIGRAMS if word > 1 else 0):
                        first = candidates[kept[word - 2, i].item].tag
                        score += weights.values[0, trigram(weights, first, second, third, n)]
                    if score > best:
                        best, choice = score, i
                has_rivals = counts[word - 1] * counts[word] > 1
                pair = _score_pair(weights, second, third) if has_rivals else 0
                paths[now, j, k], back[word, j, k] = best + pair + kept[word, k].score, choice
    last = len(chosen) - 1
    before = here = 0
    for j in range(counts[last - 1] if last else 1):
        for k in range(counts[last]):
            if paths[last & 1, j, k] > paths[last & 1, before, here]:
                before, here = j, k
    for word in range(last, -1, -1):
        chosen[word] = kept[word, here].item
        before, here = back[word, before, here] if word else 0, before


@kernel
def decode(
    work: Workspace, scorer: Scorer, lattice: Lattice, types: Ints, sentences: Ints, tags: Ints
) -> None:
    """Fill in the tags of the words within `sentences`, which are spans."""
    (weights, templates, margin), (bounds, candidates, traits) = scorer, lattice
    trellis, (places, features, parts, scores) = (
        new_trellis(work, sentences),
        new_scratch(work, scorer),
    )
    own_scores = empty(work, len(candidates), np.float32)
    for word_type in range(len(bounds) - 1):
        first, last = bounds[word_type], bounds[word_type + 1]
        own_scores[first] = 0
        if last > first + 1:
            places[0, HERE], own = word_type, own_scores[first:last]
            score_singles(scorer, lattice, word_type, own)
            count = extract(weights, templates.own, 0, traits, places, features)
            add_features(weights, features[:count], candidates[first:last], parts, own)
    for sentence in range(len(sentences)):
        start, end = sentences[sentence, 0], sentences[sentence, 1]
        for word in range(end - start):
            look_around(templates.landmarks, traits, types[start:end], word, places)
            first, last = bounds[types[start + word]], bounds[types[start + word] + 1]
            for n in range(last - first):
                scores[n] = own_scores[first + n]
            if last > first + 1:
                salt = len(templates.own)
                count = extract(weights, templates.context, salt, traits, places, features)
                add_features(weights, features[:count], candidates[first:last], parts, scores)
            trellis.counts[word] = prune(scores[: last - first], first, margin, trellis.kept[word])
        viterbi(weights, candidates, trellis, tags[start:end])
        for word in range(start, end):
            tags[word] = candidates[tags[word]].tag
