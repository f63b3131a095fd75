"""Train the lemmatizer to rank the edits that fit a new word."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Bools, Int8s, Ints, bounds_of, record, records
from udlite.kernels.jit import kernel
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.tagger.lemma_features import MOST_FEATURES, Word, describe, lemma_options
from udlite.tagger.lemmas import total_weight, weight_place
from udlite.tagger.lexicon import MOST_EDITS, OPTION, Lexicon
from udlite.text.hashing import ABSENT
from udlite.text.spelling import CASING, LOWER, Spelling
from udlite.training.tagger.folds import Fold
from udlite.training.tagger.lexicon import Census
from udlite.training.tagger.perceptron import Learner, nudge, quantize

EPOCHS, MARGIN = 8, 15.0
MOST_EXAMPLES, RARE = 4_000, 3  # per fold; a word seen less often counts as new
WEIGHTS_PER_EXAMPLE, MOST_BITS = 16, 18
BASE_STEP = 0.25  # about what a step of a trained ranker's bytes was worth
EXAMPLE = record(word_type="i8", tag="i8", lemma="i8")


class Choices(NamedTuple):
    """The edits that fit some words, word after word."""

    features: Ints  # (options, MOST_FEATURES)
    n_features: Ints
    is_right: Bools
    sizes: Ints  # (words,)


def train_ranker(
    census: Census,
    gold_words: slice,
    folds: list[Fold],
    base: Int8s | None,
    rng: np.random.Generator,
) -> Int8s:
    """Silver lemmas would teach it its own mistakes, unless a list confirms them.

    Those are shown as if unlisted, to teach the inflections that a small treebank lacks.
    """
    entries, parts = census.entries, []
    is_rare = entries.count(gold_words) < RARE
    is_confirmed = census.has_listed_lemma & ~census.is_gold
    examples = records(
        EXAMPLE, word_type=entries.spelling.types, tag=entries.tag, lemma=entries.lemma_keys
    )
    unlisted = entries.spelling._replace(keys=entries.spelling.keys.copy())
    unlisted.keys[:, LOWER] = ABSENT
    for words, lexicon, _ in folds:
        is_unseen = lexicon.words.seen.firsts.rows(entries.keys[:, LOWER]) < 0
        gold = words[(words >= gold_words.start) & (words < gold_words.stop)]
        for own, is_wanted, spelling in (
            (gold, entries.has_lemma & (is_rare | is_unseen), entries.spelling),
            (words[words < gold_words.start], is_confirmed & is_unseen, unlisted),
        ):
            if len(own):
                chosen = rng.permutation(np.flatnonzero(entries.count(own) * is_wanted))
                some = examples[chosen[:MOST_EXAMPLES]]
                parts.append(_describe(lexicon, census.codes, spelling, some))
    choices = Choices._make(map(np.concatenate, zip(*parts, strict=True)))
    bits = min((len(choices.sizes) * WEIGHTS_PER_EXAMPLE).bit_length(), MOST_BITS)
    learner = Learner.of(np.zeros(1 << bits) if base is None else base * BASE_STEP)
    for _epoch in range(EPOCHS):
        _learn(learner, choices, bounds_of(choices.sizes), rng.permutation(len(choices.sizes)))
    return quantize(learner.average())[0]


@entry
def _describe(
    work: Workspace, lexicon: Lexicon, codes: Array, spelling: Spelling, examples: Array
) -> Choices:
    room, row = len(examples) * MOST_EDITS, 0
    features, n_features = empty(work, (room, MOST_FEATURES), np.int64), empty(work, room, np.int64)
    is_right, sizes = empty(work, room, np.bool_), empty(work, len(examples), np.int64)
    options = empty(work, MOST_EDITS, OPTION)
    for item in range(len(examples)):
        example = examples[item]
        keys, (start, end) = spelling.keys[example.word_type], spelling.spans[example.word_type]
        word = Word(keys, spelling.lower[start:end], keys[CASING], example.tag)
        sizes[item] = lemma_options(lexicon, codes, word, options)
        for n in range(sizes[item]):
            n_features[row] = describe(lexicon, codes, word, options, n, features[row])
            is_right[row] = options[n].lemma == example.lemma
            row += 1
    return copied(Choices(features[:row], n_features[:row], is_right[:row], sizes))


@kernel
def _learn(learner: Learner, choices: Choices, bounds: Ints, order: Ints) -> None:
    features, n_features, is_right, _ = choices
    for example in order:
        right = wrong = -1
        right_score = wrong_score = -np.inf
        for option in range(bounds[example], bounds[example + 1]):
            score = total_weight(learner.weights, features[option, : n_features[option]])
            if is_right[option] and score > right_score:
                right, right_score = option, score
            if not is_right[option] and score > wrong_score:
                wrong, wrong_score = option, score
        if right >= 0 and wrong_score + MARGIN > right_score:
            for option, change in (right, 1.0), (wrong, -1.0):
                for feature in features[option, : n_features[option]]:
                    nudge(learner, weight_place(learner.weights, feature), change)
        learner.steps[0] += 1
