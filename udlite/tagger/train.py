"""Train the tagger, and tag its own training data as if it were new.

Each tenth of the data is seen through a lexicon of the other nine, so that training meets unknown
words as often as real use does.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from udlite.arrays import Bools, Codes, Floats, Int8s, Ints, bounds_of, owners
from udlite.document.table import Table
from udlite.document.variants import N_VARIANTS, Variants
from udlite.jit import kernel
from udlite.settings import Settings
from udlite.tagger.candidates import Lattice, propose
from udlite.tagger.counting import NO_COUNTS, Entries, Inventory, count_lexicon
from udlite.tagger.lemmas import MOST_FEATURES, Lemmatizer, edit_features
from udlite.tagger.lexicon import MOST_EDITS, Lexicon, possible_lemmas
from udlite.tagger.model import Tagger, width_of
from udlite.tagger.perceptron import N_FEATURES, Learner, find_targets, learn_edits, learn_tags
from udlite.tagger.scoring import Scratch, Trellis, Weights, choose
from udlite.tagger.tagset import Tagset, choose_parts
from udlite.text.hashing import Index, distinct, mix_arrays
from udlite.text.spelling import LOWER, Spelling, WordClasses, spell
from udlite.text.strings import Strings

N_LEXICONS = 10
BLOCK = 20  # sentences stay together, as a rare word tends to recur within a passage
LEMMA_EPOCHS, LEMMA_MARGIN, MOST_LEMMA_EXAMPLES = 8, 15.0, 40_000


class Fold(NamedTuple):
    words: Ints  # in all variants
    lexicon: Lexicon  # of the other folds
    spelling: Spelling


def train_tagger(
    variants: Variants,
    classes: WordClasses,
    dictionary: Table | None,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> tuple[Tagger, Table]:
    """The tagger, and all variants with jackknifed tags and lemmas."""
    table, n_sentences = variants.table, variants.n_sentences
    plain, inventory = table.select(np.arange(n_sentences)), Inventory()
    entries = Entries(plain, inventory)
    listed = NO_COUNTS if dictionary is None else Entries(dictionary, inventory).listing()
    counts = entries.count(np.arange(plain.n_words))
    tags = list(inventory.tags)
    frequencies = np.bincount(entries.tag, counts, len(tags))
    tagset = Tagset.of(tags, choose_parts(tags, frequencies, settings.tagger_parts))

    blocks = np.arange(n_sentences) // min(BLOCK, n_sentences // 50 + 1)
    fold_of = np.tile(blocks[owners(plain.bounds)] % N_LEXICONS, N_VARIANTS)
    folds = []
    for fold in np.unique(fold_of):
        words = (fold_of == fold).nonzero()[0]
        others = counts - entries.count(words[words < plain.n_words])
        lexicon = count_lexicon(entries, others, inventory, listed)
        folds.append(Fold(words, lexicon, spell(table.form.take(words), classes)))
    lattice, types = _join_lattices(folds, tagset.codes, table.n_words)
    gold = np.tile(np.where(entries.is_tagged, entries.tag, -1)[entries.of_word], N_VARIANTS)
    targets = np.empty(table.n_words, np.int64)
    find_targets(tagset.codes, lattice, types, gold, targets)

    width = width_of(tagset)
    size = width * width + max(int(settings.tagger_size * plain.n_words**0.5 * 450), 1 << 14)
    pruning = settings.tagger_prune * settings.tagger_margin
    longest = plain.lengths.max()
    buffers = (
        *(Trellis.empty(longest), Scratch.empty(width)),
        *(np.empty((longest, N_FEATURES + 1), np.int64), np.empty((2, longest), np.int64)),
    )
    predicted, average = np.zeros(table.n_words, np.int64), np.zeros((1, size), np.float32)
    spans = Strings.from_bounds(table.form.data, table.bounds).spans
    for run in range(settings.tagger_folds + (not settings.tagger_bag)):
        held_out = blocks % settings.tagger_folds == run
        learner = Learner.of_size(size)
        weights = Weights(learner.weights[None], width, tagset.codes)
        for epoch in range(settings.tagger_epochs):
            sentences = variants.sample((~held_out | held_out.all()).nonzero()[0], rng, settings)
            learn_tags(
                *(learner, weights, lattice, types, targets, sentences),
                *(
                    settings.tagger_margin,
                    pruning,
                    settings.tagger_dropout,
                    settings.tagger_local,
                    *buffers,
                ),
            )
            report((run + (epoch + 1) / settings.tagger_epochs) / settings.tagger_folds)
        values = learner.average()[None]
        average = average + values / settings.tagger_folds if settings.tagger_bag else values
        quantized, step = _quantize(values)
        weights = Weights(quantized, width, tagset.codes)
        predicted += choose(
            weights, lattice, types, spans[np.tile(held_out, N_VARIANTS)], pruning / step
        )

    quantized, step = _quantize(average)
    lexicon = count_lexicon(entries, counts, inventory, listed)
    lemmatizer = None
    if entries.has_lemma.any():
        ranker = _train_ranker(entries, folds, tagset.codes, plain.n_words, rng)
        lemmatizer = Lemmatizer(ranker, entries.lemma_casings(counts, tagset.codes))
    tagger = Tagger(tagset, lexicon, quantized, pruning / step, lemmatizer)
    return tagger, _retag(table, tagger, folds, lattice.candidates[predicted, 0].astype(np.int64))


def _quantize(values: Floats) -> tuple[Int8s, float]:
    step = max(float(np.abs(values).max()), 1.0) / 127
    return np.rint(values / step).astype(np.int8), step


def _join_lattices(folds: list[Fold], codes: Codes, n_words: int) -> tuple[Lattice, Ints]:
    """One lattice in which each fold has word types of its own, and each word's type in it."""
    lattices = [propose(fold.spelling, fold.lexicon, codes) for fold in folds]
    types, n_types = np.empty(n_words, np.int64), 0
    for fold in folds:
        types[fold.words] = fold.spelling.types + n_types
        n_types += len(fold.spelling.keys)
    bounds = bounds_of(np.concatenate([np.diff(lattice.bounds) for lattice in lattices]))
    traits = np.vstack([*(lattice.traits[:-1] for lattice in lattices), lattices[0].traits[-1]])
    return Lattice(bounds, np.vstack([lattice.candidates for lattice in lattices]), traits), types


def _retag(table: Table, tagger: Tagger, folds: list[Fold], tags: Ints) -> Table:
    tagset, lemma = tagger.tagset, Strings.repeat("_", table.n_words)
    for words, lexicon, spelling in folds if tagger.lemmatizer else ():
        kinds, firsts = distinct(mix_arrays(spelling.types, tags[words]))
        arguments = lexicon, tagset.codes, spelling, spelling.types[firsts], tags[words[firsts]]
        lemma = lemma.replace(words, tagger.lemmatizer.lemmatize(*arguments).take(kinds))
    upos, xpos, feats = tagset.upos.take(tags), tagset.xpos.take(tags), tagset.feats.take(tags)
    return table._replace(lemma=lemma, upos=upos, xpos=xpos, feats=feats)


def _train_ranker(
    entries: Entries, folds: list[Fold], codes: Codes, n_words: int, rng: np.random.Generator
) -> Int8s:
    """Learn to rank edits, on the words that are new to their fold's lexicon or rare in it."""
    parts = []
    totals = entries.count(np.arange(n_words))
    for words, lexicon, _ in folds:
        counts = entries.count(words[words < n_words])
        is_new = Index(lexicon.words.slots).rows(entries.keys[:, LOWER]) < 0
        chosen = ((counts > 0) & entries.has_lemma & (is_new | (totals < 3))).nonzero()[0]
        chosen = rng.permutation(chosen)[: MOST_LEMMA_EXAMPLES // N_LEXICONS]
        features = np.empty((len(chosen) * MOST_EDITS, MOST_FEATURES + 1), np.int64)
        is_right, sizes = np.empty(len(features), np.bool_), np.empty(len(chosen), np.int64)
        _describe_edits(
            *(
                lexicon,
                codes,
                entries.spelling,
                entries.spelling.types[chosen],
                entries.tag[chosen],
            ),
            *(entries.lemma_keys[chosen], np.empty((MOST_EDITS, 2), np.int64)),
            *(features, is_right, sizes),
        )
        parts.append((features[: sizes.sum()].copy(), is_right[: sizes.sum()], sizes))
    features, is_right, sizes = (np.concatenate(column) for column in zip(*parts, strict=True))
    learner = Learner.of_size(1 << min((len(sizes) * 32).bit_length(), 19))
    for _ in range(LEMMA_EPOCHS):
        order = rng.permutation(len(sizes))
        learn_edits(learner, features, bounds_of(sizes), is_right, order, LEMMA_MARGIN)
    return _quantize(learner.average())[0]


@kernel
def _describe_edits(
    lexicon: Lexicon,
    codes: Codes,
    spelling: Spelling,
    words: Ints,
    tags: Ints,
    lemmas: Ints,
    options: Ints,
    features: Ints,
    is_right: Bools,
    sizes: Ints,
) -> None:
    row = 0
    for item in range(len(words)):
        sizes[item] = possible_lemmas(
            lexicon.endings, lexicon.edits, spelling, words[item], options
        )
        for option in options[: sizes[item]]:
            out = features[row, :MOST_FEATURES]
            features[row, -1] = edit_features(
                lexicon, codes, spelling, words[item], tags[item], option, out
            )
            is_right[row] = option[1] == lemmas[item]
            row += 1
