"""Train the parser on jackknifed tags."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from udlite.document.table import Morphology, Table
from udlite.grammar.rules import Grammar
from udlite.kernels.arrays import Array, Ints, bounds_of, chunks
from udlite.kernels.workspace import Workspace, copied, entry
from udlite.nn.layers import choose_features
from udlite.parser.features import Features, describe
from udlite.parser.model import Parser
from udlite.parser.transitions import SYSTEMS
from udlite.text.hashing import Index, distinct, hash_strings
from udlite.text.spelling import (
    CLASS,
    LOWER,
    N_CLASSES,
    PREFIX,
    SHAPE,
    SUFFIX,
    Kinship,
    Spelling,
    spell,
)
from udlite.text.strings import Strings
from udlite.training.parser.calibration import USUAL_CALIBRATION
from udlite.training.parser.grafts import Grafter, whole
from udlite.training.parser.network import N_TAG_VALUES, Network, Words
from udlite.training.parser.oracles import DYNAMIC, NONE, SEARCH, STATIC, count_crossing
from udlite.training.settings import Settings, boldness, scaled_epochs
from udlite.training.variants import Variants

FEATURES = np.array(
    [LOWER, SHAPE, *range(SUFFIX, SUFFIX + 4), PREFIX + 3, *range(CLASS, CLASS + N_CLASSES)]
)
BATCH = 300  # words
SMALL_TREEBANK = 60_000  # words
GRAFTED = 0.7  # of a small treebank's sentences, at each epoch
GOLD_TAGS = 0.3  # of its words show their gold tags, or the same errors would be learnt by heart
FIRST_EXPLORING = 0.15  # of training; before that the network's own moves teach little
SILVER_SHARE = 0.9  # of training also uses silver trees; the rest is on gold ones alone
GOLD_SHARE = 0.1  # until then, gold data is repeated to make up so much of an epoch
CROSSING_SHARE = 0.01  # of sentences, from which on the swap system is chosen
SPARE_FEATURES, PRUNING_TIME = 4, 0.5  # it begins with so many times the features that it keeps
GOING_ON_RATE, GOING_ON_EPOCHS = 0.15, 0.25


def train_parser(
    variants: Variants,
    tagged: Morphology,  # predicted, for the variants' table
    kinship: Kinship,
    base: Parser | None,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Parser:
    table, n_words, old = variants.table, variants.n_words, base.network if base else None
    usable = (np.maximum.reduceat(table.head, table.bounds[:-1]) >= 0)[
        : variants.n_sentences
    ].nonzero()[0]
    system = (
        old.system
        if old and settings.parser_system == "auto"
        else _choose_system(table, usable, settings)
    )
    columns = old.features if old else FEATURES
    if not kinship.classes.size and not old:
        columns = columns[columns < CLASS]
    names, relations = _number(
        table.deprel, {"root", "_"}, base.grammar.relations[:-1] if base else []
    )
    relations[table.head <= 0] = -1
    tags = np.stack([_number(table.upos, {"_"}, [])[1], _number(table.feats, set(), [])[1]], 1)
    tags[(tags >= N_TAG_VALUES) | (tags[:, :1] < 0)] = -1

    spelling = spell(table.form, kinship)
    features = describe_words(columns, spelling, tagged)
    keys, counts = _count_features(features, n_words)
    chosen = choose_features(
        keys, counts, SPARE_FEATURES * settings.parser_features, old and old.embedding
    )
    network = Network(chosen, max(len(names), 1), old, _eased(settings, n_words, bool(base)), rng)
    read = read_gold = _reader(features, network.lookup.index)

    batch, is_pruned = min(BATCH, n_words // 20 + 1), bool(base)
    # With neither a base nor silver data, few words are stretched in several ways.
    scarcity = 0 if base or variants.silver else min(SMALL_TREEBANK / n_words, 1)
    grafter = Grafter(table, n_words) if scarcity else None
    if scarcity:
        as_given = describe_words(columns, spelling, table.morphology())
        read_gold = _reader(as_given, network.lookup.index)
    epochs = settings.parser_epochs * (GOING_ON_EPOCHS if base else 1 + scarcity)
    for sentences, begin, end in _plan_epochs(variants, usable, epochs):
        spans = variants.sample(sentences, rng, settings)
        sample = grafter.sample(spans, GRAFTED * scarcity, rng) if grafter else whole(table, spans)
        order, heads, lengths = sample
        for chunk, bounds in chunks(bounds_of(lengths), batch):
            progress, own = begin + (end - begin) * chunk.stop / len(order), order[chunk]
            if progress > PRUNING_TIME and not is_pruned:
                network.lookup.prune(settings.parser_features)
                is_pruned = True
            words = Words(*read(own), heads[chunk], relations[own], tags[own])
            if scarcity:
                is_gold = rng.random(len(own)) < GOLD_TAGS * scarcity
                words.features[is_gold], words.inflection[is_gold] = read_gold(own[is_gold])
            oracles = np.full(len(bounds) - 1, STATIC)
            if progress > FIRST_EXPLORING:
                oracles[:] = DYNAMIC if settings.parser_oracle == "dynamic" else STATIC
                oracles[rng.random(len(oracles)) < settings.parser_search] = SEARCH
            oracles[np.minimum.reduceat(words.heads, bounds[:-1]) < 0] = NONE
            network.learn(words, bounds, system, oracles)
            network.optimizer.step(progress)
            report(progress)
    calibration = old.calibration if old else USUAL_CALIBRATION
    gold = variants.gold() if variants.silver < variants.n_sentences else table
    return Parser(network.export(system, columns, calibration), Grammar.of(names or ["dep"], gold))


@entry
def describe_words(
    work: Workspace, columns: Ints, spelling: Spelling, cells: Morphology
) -> Features:
    return copied(describe(work, columns, spelling, cells))


def _reader(features: Features, index: Index) -> Callable[[Ints], tuple[Array, Ints]]:
    """Gives some words' rows of the embedding, and their inflections."""
    word_rows, tag_rows = (
        index.rows(keys).astype(np.int32) for keys in (features.word_keys, features.tag_keys)
    )

    def read(words: Ints) -> tuple[Array, Ints]:
        tags = features.tags[words]
        rows = np.hstack((word_rows[features.words[words]], tag_rows[tags]))
        return rows, features.facts["inflection"][tags]

    return read


def _count_features(features: Features, n_words: int) -> tuple[Ints, Array]:
    groups = (features.word_keys, features.words), (features.tag_keys, features.tags)
    counts = [
        np.bincount(which[:n_words], minlength=len(keys)).repeat(keys.shape[1])
        for keys, which in groups
    ]
    keys, every = np.append(features.word_keys, features.tag_keys), np.concatenate(counts)
    return keys[every > 0], every[every > 0]


def _eased(settings: Settings, n_words: int, has_base: bool) -> Settings:
    """A large treebank needs less regularising, and smaller steps. So does a trained network."""
    if has_base:
        rate = settings.parser_rate * GOING_ON_RATE * boldness(n_words)
        return replace(settings, parser_decay=0, parser_rate=rate)
    share = min(SMALL_TREEBANK / n_words, 1)
    decay, dropout = settings.parser_decay * share**0.8, settings.parser_dropout * share**0.4
    rate = settings.parser_rate * (1 + share / 2)
    return replace(settings, parser_decay=decay, parser_dropout=dropout, parser_rate=rate)


def _plan_epochs(
    variants: Variants, usable: Ints, epochs: float
) -> list[tuple[Ints, float, float]]:
    """Each epoch's sentences, and how far training has come when it begins and ends."""
    gold, phases = usable[usable >= variants.silver], [(usable, 0.0, 1.0)]
    if 0 < len(gold) < len(usable):
        phases = [
            (variants.mixture(usable, GOLD_SHARE), 0.0, SILVER_SHARE),
            (gold, SILVER_SHARE, 1.0),
        ]
    plan = []
    for sentences, begin, end in phases:
        count = scaled_epochs(epochs, variants.table.lengths[sentences].sum()) * (end - begin)
        marks = np.linspace(begin, end, max(round(count), 1) + 1).tolist()
        plan += [(sentences, *pair) for pair in pairwise(marks)]
    return plan


def _choose_system(table: Table, usable: Ints, settings: Settings) -> int:
    name = settings.parser_system
    if name == "auto":
        trees = usable[(np.minimum.reduceat(table.head, table.bounds[:-1]) >= 0)[usable]]
        is_rare = count_crossing(table.bounds, table.head, trees) <= CROSSING_SHARE * len(trees)
        name = "standard" if is_rare or settings.parser_oracle == "dynamic" else "swap"
    return SYSTEMS[name]


def _number(column: Strings, skipped: set[str], known: list[str]) -> tuple[list[str], Ints]:
    """The known values and then the others, most frequent first; and each cell's number, or -1."""
    which, firsts = distinct(hash_strings(column))
    values = column.take(firsts).tolist()
    others = (values[n] for n in np.argsort(-np.bincount(which), kind="stable"))
    names = [name for name in dict.fromkeys([*known, *others]) if name not in skipped]
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.array([numbers.get(value, -1) for value in values])[which]
