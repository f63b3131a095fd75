"""Train the parser on jackknifed tags."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Ints, bounds_of, chunks, longest, ranges
from udlite.parser.features import describe
from udlite.parser.model import Parser, clues
from udlite.text.spelling import Spelling, WordClasses, spell
from udlite.text.strings import Strings
from udlite.training.parser.network import N_TAG_VALUES, Network, Words
from udlite.training.parser.oracles import DYNAMIC, NONE, RANK, SEARCH, STATIC, Notes, prepare
from udlite.training.settings import Settings, scaled_epochs
from udlite.training.variants import N_VARIANTS, Variants

BATCH = 300  # words
SMALL_TREEBANK = 60_000  # words
FIRST_EXPLORING = 0.15  # of training; before that the network's own moves teach little
SILVER_SHARE = 0.7  # of training also uses silver trees; the rest is on gold ones alone
CROSSING_SHARE = 0.01  # of sentences, from which on the swap system is chosen
CALIBRATION = np.array([-0.44, -0.22, 0.0], np.float32)  # typical values, where there is no dev set


def train_parser(
    variants: Variants,
    tagged: Table,
    classes: WordClasses,
    settings: Settings,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> Parser:
    """`tagged` is the variants' table with predicted tags."""
    gold, n_words = variants.table, variants.n_words
    starts, notes = gold.bounds[:-1], Notes.empty(longest(gold.bounds))
    has_tree = np.minimum.reduceat(gold.head, starts) >= 0
    usable = (np.maximum.reduceat(gold.head, starts) >= 0)[: variants.n_sentences].nonzero()[0]
    system = _choose_system(gold, usable[has_tree[usable]], notes, settings)

    features = describe(tagged, spell(gold.form, classes))
    groups = (features.word_keys, features.words), (features.tag_keys, features.tags)
    names, relations = _number(gold.deprel, n_words, {"root", "_"})
    keys = np.hstack([keys[kinds[:n_words]] for keys, kinds in groups])
    network = Network(keys, names or ["dep"], system, _eased(settings, n_words), rng)
    rows = [network.lookup.index.rows(keys).astype(np.int32)[kinds] for keys, kinds in groups]
    tags = np.stack(
        [_number(gold.upos, n_words, {"_"})[1], _number(gold.feats, n_words, set())[1]], 1
    )
    tags[(tags >= N_TAG_VALUES) | (tags[:, :1] < 0)] = -1
    relations[gold.head <= 0] = -1
    words = Words(np.hstack(rows), features.inflection, gold.head, relations, tags)

    epochs = _plan_epochs(variants, usable, settings.parser_epochs)
    batch = min(BATCH, n_words // 20 + 1)
    for sentences, begin, end in epochs:
        spans = variants.sample(sentences, rng, settings)
        lengths = spans[:, 1] - spans[:, 0]
        order = ranges(spans[:, 0], lengths)
        for chunk, bounds in chunks(bounds_of(lengths), batch):
            progress = begin + (end - begin) * chunk.stop / len(order)
            own = Words._make(column[order[chunk]] for column in words)
            oracles = np.full(len(bounds) - 1, STATIC)
            if progress > FIRST_EXPLORING:
                oracles[:] = DYNAMIC if settings.parser_oracle == "dynamic" else STATIC
                oracles[rng.random(len(oracles)) < settings.parser_search] = SEARCH
            oracles[np.minimum.reduceat(own.heads, bounds[:-1]) < 0] = NONE
            network.learn(own, bounds, oracles, notes)
            network.optimizer.step(progress)
            report(progress)
    return network.export(CALIBRATION)


def calibrate(parser: Parser, tagged: Table, spelling: Spelling, beam: int) -> Parser:
    """Fit confidence to held-out sentences that have predicted tags and gold heads."""
    from sklearn.linear_model import LogisticRegression

    trees, known = parser.parse(tagged, spelling, beam)[1], tagged.head >= 0
    is_right = (trees.heads == tagged.head)[known]
    if min(is_right.sum(), (~is_right).sum()) < 50:
        return parser
    fit = LogisticRegression(fit_intercept=False).fit(
        clues(trees.evidence)[known].astype(float), is_right
    )
    return parser._replace(calibration=fit.coef_[0].round(2).astype(np.float32))


def _eased(settings: Settings, n_words: int) -> Settings:
    """A large treebank needs less regularising."""
    share = min(SMALL_TREEBANK / n_words, 1)
    decay, dropout = settings.parser_decay * share**0.8, settings.parser_dropout * share**0.4
    return replace(settings, parser_decay=decay, parser_dropout=dropout)


def _plan_epochs(variants: Variants, usable: Ints, epochs: int) -> list[tuple[Ints, float, float]]:
    """Each epoch's sentences, and how far training has come when it begins and ends."""
    gold, phases = usable[usable >= variants.silver], [(usable, 0.0, 1.0)]
    if 0 < len(gold) < len(usable):
        phases = [(usable, 0.0, SILVER_SHARE), (gold, SILVER_SHARE, 1.0)]
    plan = []
    for sentences, begin, end in phases:
        count = scaled_epochs(epochs, variants.table.lengths[sentences].sum()) * (end - begin)
        marks = np.linspace(begin, end, max(round(count), 1) + 1).tolist()
        plan += [(sentences, *pair) for pair in pairwise(marks)]
    return plan


def _choose_system(gold: Table, trees: Ints, notes: Notes, settings: Settings) -> str:
    if settings.parser_system != "auto":
        return settings.parser_system
    crossing = 0
    for start, end in zip(gold.bounds[trees], gold.bounds[trees + 1], strict=True):
        prepare(gold.head[start:end], notes.words)
        crossing += bool(np.diff(notes.words[RANK, : end - start + 1]).min() < 0)
    is_rare = crossing <= CROSSING_SHARE * len(trees)
    return "standard" if is_rare or settings.parser_oracle == "dynamic" else "swap"


def _number(column: Strings, n_words: int, skipped: set[str]) -> tuple[list[str], Ints]:
    """The column's values, most frequent first, and each cell's number; -1 for skipped values."""
    cells = column.take(np.arange(n_words)).tolist()
    names = [name for name, _ in Counter(cells).most_common() if name not in skipped]
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.tile([numbers.get(cell, -1) for cell in cells], N_VARIANTS)
