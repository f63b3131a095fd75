"""Train the tagger, and tag its own training data as if it were new."""

from collections.abc import Callable

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Floats, Ints, longest, spans_of
from udlite.tagger.candidates import Lattice
from udlite.tagger.counting import NO_COUNTS, Entries, Inventory, count_lexicon
from udlite.tagger.lemmas import Lemmatizer
from udlite.tagger.lexicon import Lexicon
from udlite.tagger.model import Tagger, width_of
from udlite.tagger.scoring import Weights, choose
from udlite.tagger.tagset import Tagset, choose_parts
from udlite.text.spelling import WordClasses
from udlite.training.settings import Settings
from udlite.training.tagger.folds import blocks_of, join_lattices, make_folds
from udlite.training.tagger.perceptron import Learner, Lesson, find_targets, learn_tags, quantize
from udlite.training.tagger.ranking import train_ranker
from udlite.training.variants import N_VARIANTS, Variants

MOST_PARTS = 128
PRUNING = 2.0  # in margins
FEWEST_WEIGHTS = 1 << 14


def train_tagger(
    variants: Variants,
    classes: WordClasses,
    dictionary: Table | None,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> tuple[Tagger, Table]:
    """The tagger, and all variants with jackknifed tags and lemmas."""
    table, inventory = variants.table, Inventory()
    entries = Entries(table.select(np.arange(variants.n_sentences)), inventory)
    listed = NO_COUNTS if dictionary is None else Entries(dictionary, inventory).listing()
    tags, counts = list(inventory.tags), entries.count(np.arange(variants.n_words))
    tagset = Tagset.of(
        tags, choose_parts(tags, np.bincount(entries.tag, counts, len(tags)), MOST_PARTS)
    )

    def lexicon_of(counts: Ints) -> Lexicon:
        return count_lexicon(entries, counts, inventory, tagset.codes, listed)

    folds = make_folds(variants, entries, classes, lexicon_of)
    lattice, types = join_lattices(folds, tagset.codes)
    gold = np.tile(np.where(entries.is_tagged, entries.tag, -1)[entries.of_word], N_VARIANTS)
    average, predicted = _bag(variants, tagset, lattice, types, gold, settings, rng, report)
    weights, step = quantize(average)
    lemmatizer = None
    if entries.has_lemma.any():
        ranker = train_ranker(entries, folds, tagset.codes, rng)
        lemmatizer = Lemmatizer(ranker, entries.lemma_casings(counts, tagset.codes))
    tagger = Tagger(
        tagset, lexicon_of(counts), weights, PRUNING * settings.tagger_margin / step, lemmatizer
    )

    lemma = table.lemma
    for words, lexicon, spelling in folds:
        lemma = lemma.replace(
            words, tagger._replace(lexicon=lexicon).lemmas(spelling, predicted[words])
        )
    return tagger, tagger.write(table, predicted, lemma)


def _bag(
    variants: Variants,
    tagset: Tagset,
    lattice: Lattice,
    types: Ints,
    gold: Ints,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> tuple[Floats, Ints]:
    """Train perceptrons that each leave a part out and then tag it.

    Returns their mean weights, which beat those of one trained on everything, and those tags.
    """
    bounds, width, codes = variants.table.bounds, width_of(tagset), tagset.codes
    size = int(settings.tagger_size * 1e6 * (variants.n_words / 200_000) ** 0.5)
    size = width * width + max(size, FEWEST_WEIGHTS)
    pruning, runs = PRUNING * settings.tagger_margin, settings.tagger_folds
    targets, lesson = np.empty_like(gold), Lesson.empty(longest(bounds), width)
    find_targets(codes, lattice, types, gold, targets)
    chosen, average = np.zeros_like(gold), np.zeros((1, size), np.float32)
    for run in range(runs):
        held_out, learner = blocks_of(variants.n_sentences) % runs == run, Learner.of_size(size)
        weights = Weights(learner.weights[None], width, codes)
        for epoch in range(settings.tagger_epochs):
            sentences = variants.sample((~held_out | held_out.all()).nonzero()[0], rng, settings)
            rates = settings.tagger_margin, pruning, settings.tagger_dropout
            learn_tags(learner, weights, lattice, types, targets, sentences, lesson, *rates)
            report((run + (epoch + 1) / settings.tagger_epochs) / runs)
        average += learner.average() / runs
        values, step = quantize(learner.average()[None])
        sentences = spans_of(bounds)[np.tile(held_out, N_VARIANTS)]
        chosen += choose(Weights(values, width, codes), lattice, types, sentences, pruning / step)
    return average, lattice.candidates[chosen, 0].astype(np.int64)
