"""The parser as it is in training: an encoder under the losses."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Floats, Ints
from udlite.nn.layers import Linear, Lookup, Recurrent, make_schedule
from udlite.nn.optimizer import Optimizer
from udlite.parser import network as trained
from udlite.parser.features import N_TAG_KEYS
from udlite.parser.scorers import N_ROLES, Projected
from udlite.training.parser.losses import Losses
from udlite.training.parser.oracles import Batch
from udlite.training.settings import Settings

HIDDEN = 64
# Predicting each word's gold UPOS and FEATS teaches the encoder to see past the tagger's errors.
TAG_LOSSES = 0.5, 0.3
N_TAG_VALUES = 32, 128  # the most frequent ones
HIDDEN_DROPOUT = 0.1
EMBEDDING_STEPS = 2.0
LABELLER_PACE = 6.0  # when going on from a base, so that new relations catch up


class Words(NamedTuple):
    """What the network reads and learns of each word; -1 is for nothing."""

    features: Array  # (words, features) rows of the embedding, those of the tag last
    inflection: Ints
    heads: Ints
    relations: Ints
    tags: Ints  # (words, 2)


class Network:
    def __init__(
        self,
        features: tuple[Ints, Array],  # keys, and how often each is seen
        n_relations: int,
        base: trained.Network | None,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self.settings = settings
        self.optimizer = optimizer = Optimizer(rng, settings.parser_rate, settings.parser_decay)
        widths, hidden = [settings.parser_width] * (1 + settings.parser_layers), HIDDEN
        if base:
            widths = [base.embedding.width, *(layer.width // 2 for layer in base.encoder)]
            hidden = base.scorers.hidden
        self.lookup = Lookup(optimizer, *features, widths[0], settings.parser_rarity)
        inputs = [widths[0], *(2 * width for width in widths[1:])]
        self.layers = [
            Recurrent(optimizer, *pair) for pair in zip(inputs, widths[1:], strict=False)
        ]
        self.projection = Linear(optimizer, inputs[-1], N_ROLES * hidden)
        self.losses = Losses(optimizer, hidden, n_relations, HIDDEN_DROPOUT)
        self.taggers = [] if base else [Linear(optimizer, inputs[-1], n) for n in N_TAG_VALUES]
        if base:
            self.lookup.take_over(base.embedding)
            for layer, old in zip(self.layers, base.encoder, strict=True):
                layer.take_over(old)
            self.projection.take_over(base.projection)
            self.losses.take_over(base.scorers)
            self.losses.labeller.take_over(base.labeller)
            self.losses.labeller.weights.pace = LABELLER_PACE

    def learn(self, words: Words, bounds: Ints, system: int, oracles: Ints) -> None:
        """Add one batch's gradients."""
        settings, losses, schedule = self.settings, self.losses, make_schedule(bounds)
        draws = self.optimizer.rng.random((bounds[-1], 2))
        hidden = draws < (settings.parser_word_dropout, settings.parser_tag_dropout)
        is_tag = np.arange(words.features.shape[1], 0, -1) <= N_TAG_KEYS
        x = self.lookup.forward(words.features.astype(np.int64), hidden.take(is_tag, 1))
        masks = [self.optimizer.mask(x.shape, settings.parser_dropout)]
        for layer in self.layers:
            x = layer.forward(x * masks[-1], schedule)
            masks.append(self.optimizer.mask(x.shape, settings.parser_dropout))
        x = x * masks[-1]

        is_word = np.ones(len(x) + len(bounds) - 1, np.bool_)  # a root's row is all zeros
        is_word[bounds[:-1] + np.arange(len(bounds) - 1)] = False
        encoded, inflection = (
            np.zeros((len(is_word), x.shape[1]), np.float32),
            np.zeros(len(is_word), np.int64),
        )
        encoded[is_word], inflection[is_word] = x, words.inflection
        losses.begin(
            Batch(bounds, words.heads, Projected(self.projection.forward(encoded), inflection))
        )
        losses.learn_moves(system, oracles)
        losses.learn_arcs(words.relations)

        dx = self.projection.backward(losses.d_roles)[is_word]
        for tagger, targets, weight in zip(self.taggers, words.tags.T, TAG_LOSSES, strict=False):
            dx += tagger.classify(x, targets, weight)
        for layer in reversed(self.layers):
            dx = layer.backward(dx * masks.pop())
        self.lookup.backward(dx * masks.pop())

    def export(self, system: int, features: Ints, calibration: Floats) -> trained.Network:
        return trained.Network(
            system=system,
            features=features,
            embedding=self.lookup.export(EMBEDDING_STEPS),
            encoder=tuple(layer.export() for layer in self.layers),
            projection=self.projection.export(),
            scorers=self.losses.scorers(),
            labeller=self.losses.labeller.export(),
            calibration=calibration,
        )
