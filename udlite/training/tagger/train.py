"""Train the tagger, and tag its own training data as if it were new."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from udlite.document.table import Morphology
from udlite.formats.dictionary import Dictionary
from udlite.kernels.arrays import Floats, Ints, spans_of
from udlite.kernels.workspace import entry
from udlite.tagger.counting import Entries, Inventory
from udlite.tagger.counts import NO_COUNTS
from udlite.tagger.edits import Edits
from udlite.tagger.lemmas import Lemmatizer
from udlite.tagger.lexicon import Lexicon, Sources
from udlite.tagger.model import Tagger, width_of
from udlite.tagger.scoring import Scorer, Weights
from udlite.tagger.tagset import MOST_PARTS, Tagset, choose_parts
from udlite.tagger.viterbi import decode
from udlite.tagger.vocabulary import NO_VOCABULARY
from udlite.text.spelling import Kinship
from udlite.training.settings import Settings, boldness, scaled_epochs
from udlite.training.tagger.folds import blocks_of, join_lattices, make_folds
from udlite.training.tagger.lexicon import Census, with_marks
from udlite.training.tagger.perceptron import Examples, Learner, find_targets, learn_tags, quantize
from udlite.training.tagger.ranking import train_ranker
from udlite.training.tagger.templates import TEMPLATES
from udlite.training.tagger.vocabulary import build_vocabulary
from udlite.training.variants import Variants

PRUNING = 2.0  # in margins
FEWEST_WEIGHTS, MOST_WITH_SILVER = 1 << 14, 0.3  # the latter of `tagger_size`
LEAST_STEP = 0.02  # of the margin; coarser weights compress better
GOLD_SHARE = 0.2  # gold data is repeated until it is so much of an epoch

_decode = entry(decode.py_func)  # type: ignore[attr-defined]


def train_tagger(
    variants: Variants,
    kinship: Kinship,
    dictionary: Dictionary,
    base: Tagger | None,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> tuple[Tagger, Morphology]:
    """The tagger, and jackknifed tags and lemmas for all variants."""
    table, inventory, gold_words = (
        variants.table,
        Inventory(base),
        slice(variants.n_silver_words, variants.n_words),
    )
    entries = Entries(table.select(np.arange(variants.n_sentences)), inventory, kinship)
    lexicon, counts = (
        _before_counting(dictionary, inventory, kinship, base, settings),
        entries.count(slice(None)),
    )
    tags = list(inventory.tags)
    parts = choose_parts(tags, np.bincount(entries.tag, counts, len(tags)), MOST_PARTS)
    if base:  # its weights have room for only so many
        parts = list(dict.fromkeys([*base.tagset.part_names, *parts]))[: width_of(base.tagset)]
    tagset = Tagset.of(tags, parts)
    census = Census(entries, entries.count(gold_words) > 0, tagset.codes, lexicon)

    folds = make_folds(variants, census, kinship)
    lattice, types = join_lattices(folds, tagset.codes)
    examples = Examples(lattice, types, np.empty(len(types), np.int64))
    right = np.where(entries.is_tagged, entries.tag, -1)[entries.of_word][variants.word_origins()]
    find_targets(tagset.codes, lattice, types, right, examples.targets)
    templates, pruning = base.templates if base else TEMPLATES, PRUNING * settings.tagger_margin
    first = (
        base.weights * (pruning / base.margin) if base else _no_weights(variants, tagset, settings)
    )
    scorer = Scorer(Weights(first, width_of(tagset), tagset.codes), templates, pruning)
    average, predicted = _bag(variants, scorer, examples, settings, rng, report)
    if base:
        average = first + boldness(variants.n_words) ** 0.5 * (average - first)
    weights, step = quantize(average, LEAST_STEP * settings.tagger_margin)

    lemmatizer = base.lemmatizer if base else None
    if entries.has_lemma.any():
        ranker = train_ranker(census, gold_words, folds, lemmatizer and lemmatizer.weights, rng)
        gold = table.select(np.arange(variants.silver, variants.n_sentences))
        casings = with_marks(census.lemma_casings(counts), gold)
        lemmatizer = Lemmatizer(ranker, lemmatizer.casings if lemmatizer else casings)
    tagger = Tagger(tagset, census.lexicon(counts), templates, weights, pruning / step, lemmatizer)
    lemma = table.lemma
    for words, own, spelling in folds:
        lemma = lemma.replace(
            words, replace(tagger, lexicon=own).lemmas(spelling, predicted[words])
        )
    return tagger, tagger.morphology(predicted, lemma)


def _before_counting(
    dictionary: Dictionary,
    inventory: Inventory,
    kinship: Kinship,
    base: Tagger | None,
    settings: Settings,
) -> Lexicon:
    """The base's lexicon and the dictionary. This completes the inventory."""
    words = base.lexicon.words if base else Sources(NO_COUNTS, NO_COUNTS, NO_COUNTS)
    if dictionary.analyses:
        listed = Entries(dictionary.analyses, inventory, kinship).listing()
        words = words._replace(listed=words.listed.plus(listed))
    old = base.lexicon.vocabulary if base else NO_VOCABULARY
    vocabulary = build_vocabulary(dictionary.lemmas, settings.vocabulary_forms, inventory, old)
    own = inventory.analysis_table(), Edits.of(list(inventory.edits)), words, vocabulary
    return Lexicon(*own, *(base.lexicon[len(own) :] if base else [NO_COUNTS] * 5))


def _no_weights(variants: Variants, tagset: Tagset, settings: Settings) -> Floats:
    share = (variants.n_words / 200_000) ** 0.5
    size = settings.tagger_size * 1e6 * (min(share, MOST_WITH_SILVER) if variants.silver else share)
    return np.zeros((1, width_of(tagset) ** 2 + max(int(size), FEWEST_WEIGHTS)), np.float32)


def _bag(
    variants: Variants,
    first: Scorer,
    examples: Examples,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> tuple[Floats, Ints]:
    """Train perceptrons that each leave a part out and then tag it.

    Returns their mean weights, which beat those of one trained on everything, and those tags.
    """
    runs, blocks = settings.tagger_folds, blocks_of(variants)
    epochs = min(settings.tagger_epochs, scaled_epochs(settings.tagger_epochs, variants.n_words))
    predicted, average = (
        np.zeros_like(examples.types),
        np.zeros(first.weights.values.shape, np.float32),
    )
    sentences = variants.mixture(np.arange(variants.n_sentences), GOLD_SHARE)
    for run in range(runs):
        is_held_out, learner = blocks % runs == run, Learner.of(first.weights.values[0])
        scorer = first._replace(weights=first.weights._replace(values=learner.weights[None]))
        own = sentences if is_held_out.all() else sentences[~is_held_out[sentences]]
        for epoch in range(epochs):
            spans = variants.sample(own, rng, settings)
            learn_tags(
                learner, scorer, examples, spans, settings.tagger_margin, settings.tagger_dropout
            )
            report((run + (epoch + 1) / epochs) / runs)
        average += learner.average() / runs
        values, step = quantize(learner.average()[None])
        scorer = Scorer(first.weights._replace(values=values), first.templates, first.margin / step)
        spans = spans_of(variants.table.bounds)[is_held_out]
        _decode(scorer, examples.lattice, examples.types, spans, predicted)
    return average, predicted
