"""Train the lemmatizer to rank the edits that fit a new word."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Bools, Codes, Int8s, Ints, bounds_of
from udlite.kernels.jit import kernel
from udlite.tagger.counting import Entries
from udlite.tagger.lemmas import MOST_FEATURES, edit_features, total_weight, weight_place
from udlite.tagger.lexicon import MOST_EDITS, Lexicon, possible_lemmas
from udlite.tagger.tagset import UPOS
from udlite.text.hashing import Index
from udlite.text.spelling import LOWER, Spelling
from udlite.training.tagger.folds import Fold
from udlite.training.tagger.perceptron import Learner, nudge, quantize

EPOCHS, MARGIN = 8, 15.0
MOST_EXAMPLES, RARE = 4_000, 3  # per fold; a word seen less often counts as new
WEIGHTS_PER_EXAMPLE, MOST_BITS = 32, 19


class Options(NamedTuple):
    """The edits that fit some words, word after word."""

    features: Ints  # (options, MOST_FEATURES + 1); the last column says how many there are
    is_right: Bools
    sizes: Ints  # (words,)


def train_ranker(
    entries: Entries, folds: list[Fold], codes: Codes, rng: np.random.Generator
) -> Int8s:
    n_words, parts = len(entries.of_word), []
    is_rare = entries.count(np.arange(n_words)) < RARE
    for words, lexicon, _ in folds:
        is_new = is_rare | (Index(lexicon.words.slots).rows(entries.keys[:, LOWER]) < 0)
        is_example = (entries.count(words[words < n_words]) > 0) & entries.has_lemma & is_new
        chosen = rng.permutation(is_example.nonzero()[0])[:MOST_EXAMPLES]
        examples = np.stack((entries.spelling.types, entries.tag, entries.lemma_keys), 1)[chosen]
        features = np.empty((len(chosen) * MOST_EDITS, MOST_FEATURES + 1), np.int64)
        out = Options(features, np.empty(len(features), np.bool_), np.empty(len(chosen), np.int64))
        scratch = np.empty((MOST_EDITS, 2), np.int64)
        count = _describe(lexicon, codes, entries.spelling, examples, scratch, out)
        parts.append((features[:count].copy(), out.is_right[:count], out.sizes))
    options = Options._make(map(np.concatenate, zip(*parts, strict=True)))
    bits = min((len(options.sizes) * WEIGHTS_PER_EXAMPLE).bit_length(), MOST_BITS)
    learner = Learner.of_size(1 << bits)
    for _epoch in range(EPOCHS):
        _learn(learner, options, bounds_of(options.sizes), rng.permutation(len(options.sizes)))
    return quantize(learner.average())[0]


@kernel
def _describe(
    lexicon: Lexicon, codes: Codes, spelling: Spelling, examples: Ints, scratch: Ints, out: Options
) -> int:
    row = 0
    for item in range(len(examples)):
        word, tag, lemma = examples[item]
        out.sizes[item] = possible_lemmas(
            lexicon.endings, lexicon.edits, spelling, word, codes[tag, UPOS], scratch
        )
        for option in scratch[: out.sizes[item]]:
            features = out.features[row]
            features[-1] = edit_features(lexicon, codes, spelling, word, tag, option, features[:-1])
            out.is_right[row] = option[1] == lemma
            row += 1
    return row


@kernel
def _learn(learner: Learner, options: Options, bounds: Ints, order: Ints) -> None:
    features = options.features
    for example in order:
        right = wrong = -1
        right_score = wrong_score = -np.inf
        for option in range(bounds[example], bounds[example + 1]):
            score = total_weight(learner.weights, features[option], features[option, MOST_FEATURES])
            if options.is_right[option] and score > right_score:
                right, right_score = option, score
            if not options.is_right[option] and score > wrong_score:
                wrong, wrong_score = option, score
        if right >= 0 and wrong_score + MARGIN > right_score:
            for option, change in (right, 1.0), (wrong, -1.0):
                for feature in features[option, : features[option, MOST_FEATURES]]:
                    nudge(learner, weight_place(learner.weights, feature), change)
        learner.steps[0] += 1
