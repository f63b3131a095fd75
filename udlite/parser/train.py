"""Train the parser on jackknifed tags."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from udlite.arrays import Ints, bounds_of, chunks, owners, ranges
from udlite.document.table import Table
from udlite.document.variants import N_VARIANTS, Variants
from udlite.nn.gru import plan
from udlite.nn.layers import Linear, Lookup, Recurrent
from udlite.nn.optimizer import Optimizer
from udlite.parser.features import SPELLING_KEYS, describe
from udlite.parser.losses import Losses
from udlite.parser.model import Parser
from udlite.parser.oracles import DYNAMIC, NONE, SEARCH, STATIC, Notes
from udlite.parser.scorers import N_ROLES, with_roots
from udlite.parser.transitions import SYSTEMS
from udlite.settings import Settings, scaled_epochs
from udlite.text.spelling import WordClasses, spell
from udlite.text.strings import Strings

CALIBRATION = np.array([-0.5, -0.3, -0.5], np.float32)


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
    spelling = spell(gold.form, classes)

    def keys_of(table):
        features = describe(table, spelling)
        return np.hstack((features.word_keys[features.words], features.tag_keys[features.tags]))

    keys = keys_of(tagged)
    optimizer = Optimizer(rng, settings.parser_rate, settings.parser_decay)
    lookup = Lookup(
        optimizer,
        keys[:n_words],
        settings.parser_input,
        settings.parser_least,
        settings.parser_rarity,
        settings.parser_pace,
    )
    rows = lookup.index.rows(keys).astype(np.int32)
    gold_rows = lookup.index.rows(keys_of(gold)).astype(np.int32) if settings.parser_gold else rows
    is_tag = np.arange(keys.shape[1]) >= len(SPELLING_KEYS)
    del keys

    names, relations = _number(gold.deprel, n_words, {"root", "_"})
    relations[gold.head <= 0] = -1
    names = names or ["dep"]
    upos = _number(gold.upos, n_words, {"_"})[1]
    feats = _number(gold.feats, n_words, set())[1]
    feats[feats >= 128] = -1
    layers, width = [], settings.parser_input
    for _ in range(settings.parser_layers):
        layers.append(Recurrent(optimizer, width, settings.parser_width))
        width = layers[-1].width
    projection = Linear(optimizer, width, N_ROLES * settings.parser_hidden)
    tagger = Linear(optimizer, width, max(upos.max() + 1, 1))
    featurer = Linear(optimizer, width, max(feats.max() + 1, 1))
    losses = Losses(optimizer, settings.parser_hidden, len(names), settings.parser_hidden_dropout)
    notes = Notes.empty(gold.lengths.max(), settings.parser_hidden)

    system = "swap" if settings.parser_system == "auto" else settings.parser_system
    has_tree = np.minimum.reduceat(gold.head, gold.bounds[:-1]) >= 0
    usable = (np.maximum.reduceat(gold.head, gold.bounds[:-1]) >= 0)[
        : variants.n_sentences
    ].nonzero()[0]
    sentence_of = owners(gold.bounds)
    epochs = scaled_epochs(settings.parser_epochs, n_words)
    batch = min(settings.parser_batch, n_words // 20 + 1)
    for epoch in range(epochs):
        spans = variants.sample(usable, rng, settings)
        lengths = spans[:, 1] - spans[:, 0]
        order = ranges(spans[:, 0].copy(), lengths)
        for chunk, bounds in chunks(bounds_of(lengths), batch):
            words, schedule = order[chunk], plan(bounds)
            progress = (epoch + chunk.stop / len(order)) / epochs
            draws = rng.random((len(words), 3))
            hidden = np.where(
                is_tag,
                draws[:, :1] < settings.parser_tag_dropout,
                draws[:, 1:2] < settings.parser_word_dropout,
            )
            chosen = np.where(draws[:, 2:] < settings.parser_gold, gold_rows[words], rows[words])
            x, masks = lookup.forward(chosen.astype(np.int64), hidden), []
            for layer in layers:
                masks.append(
                    optimizer.mask(
                        x.shape, settings.parser_dropout if masks else settings.parser_input_dropout
                    )
                )
                x = layer.forward(x * masks[-1], schedule)
            mask = optimizer.mask(x.shape, settings.parser_dropout)
            encoded = np.zeros((len(x) + 1, width), np.float32)
            np.multiply(x, mask, out=encoded[:-1])
            roles = with_roots(bounds)
            losses.begin(projection.forward(encoded.take(roles, 0)), bounds, gold.head[words])

            oracles = np.full(
                len(bounds) - 1,
                DYNAMIC if settings.parser_oracle == "dynamic" and epoch else STATIC,
            )
            oracles[rng.random(len(oracles)) < abs(settings.parser_search) * (progress > 0.15)] = (
                SEARCH
            )
            oracles[~has_tree[sentence_of[words[bounds[:-1]]]]] = NONE
            losses.learn_moves(SYSTEMS[system], oracles, notes, settings.parser_search > 0)
            losses.learn_heads(settings.parser_arc_loss, notes.scratch)
            losses.learn_relations(relations[words])

            dx = projection.backward(losses.d_projected)[roles < len(words)]
            dx += tagger.classify(encoded[:-1], upos[words], settings.parser_aux)
            if settings.parser_feats:
                dx += featurer.classify(encoded[:-1], feats[words], settings.parser_feats)
            dx *= mask
            for layer, mask in zip(layers[::-1], masks[::-1], strict=True):
                dx = layer.backward(dx) * mask
            lookup.backward(dx)
            optimizer.step(progress)
            report(progress)
    return Parser(
        *(system, lookup.export(), [layer.export() for layer in layers]),
        *(projection.dense.quantize(), losses.scorers(), settings.parser_arc_weight),
        *(losses.labeller.dense.quantize(), Strings.of([*names, "root"]), CALIBRATION),
    )


def _number(column: Strings, n_words: int, skipped: set[str]) -> tuple[list[str], Ints]:
    """The column's values, most frequent first, and each cell's number; -1 for skipped values."""
    cells = column.take(np.arange(n_words)).tolist()
    names = [name for name, _ in Counter(cells).most_common() if name not in skipped]
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.tile([numbers.get(cell, -1) for cell in cells], N_VARIANTS)
