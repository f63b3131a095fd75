"""The parser as it is in training: an encoder under the losses."""

from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Floats, Ints
from udlite.nn.gru import plan
from udlite.nn.layers import Linear, Lookup, Recurrent
from udlite.nn.optimizer import Optimizer
from udlite.parser.features import SPELLING_KEYS
from udlite.parser.model import Parser
from udlite.parser.scorers import HIDDEN, N_ROLES, Sentence, with_roots
from udlite.parser.transitions import SYSTEMS
from udlite.text.strings import Strings
from udlite.training.parser.losses import Losses
from udlite.training.parser.oracles import Notes
from udlite.training.settings import Settings

# Predicting each word's gold UPOS and FEATS teaches the encoder to see past the tagger's errors.
TAG_LOSSES = 0.5, 0.3
N_TAG_VALUES = 32, 128  # the most frequent ones
HIDDEN_DROPOUT = 0.1


class Words(NamedTuple):
    """What the network reads and learns of each word; -1 is for nothing."""

    features: Ints  # (words, features) rows of the embedding
    inflection: Ints
    heads: Ints
    relations: Ints
    tags: Ints  # (words, 2)


class Network:
    def __init__(
        self,
        keys: Ints,
        relations: list[str],
        system: str,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self.relations, self.system, self.settings = relations, system, settings
        self.optimizer = optimizer = Optimizer(rng, settings.parser_rate, settings.parser_decay)
        width = settings.parser_width
        self.lookup = Lookup(
            optimizer, keys, width, settings.parser_features, settings.parser_rarity
        )
        self.layers = [
            Recurrent(optimizer, 2 * width if n else width, width)
            for n in range(settings.parser_layers)
        ]
        self.projection = Linear(optimizer, 2 * width, N_ROLES * HIDDEN)
        self.taggers = [Linear(optimizer, 2 * width, count) for count in N_TAG_VALUES]
        self.losses = Losses(optimizer, len(relations), HIDDEN_DROPOUT)

    def learn(self, words: Words, bounds: Ints, oracles: Ints, notes: Notes) -> None:
        """Add one batch's gradients."""
        settings, losses, schedule = self.settings, self.losses, plan(bounds)
        draws = self.optimizer.rng.random((bounds[-1], 2))
        hidden = draws < (settings.parser_word_dropout, settings.parser_tag_dropout)
        is_tag = np.arange(words.features.shape[1]) >= len(SPELLING_KEYS)
        x = self.lookup.forward(words.features.astype(np.int64), hidden.take(is_tag, 1))
        masks = [self.optimizer.mask(x.shape, settings.parser_dropout)]
        for layer in self.layers:
            x = layer.forward(x * masks[-1], schedule)
            masks.append(self.optimizer.mask(x.shape, settings.parser_dropout))
        x = x * masks[-1]

        rows = with_roots(bounds)
        is_word = rows < len(x)
        encoded = x.take(rows, 0, mode="clip")
        encoded[~is_word] = 0
        inflection = words.inflection.take(rows, mode="clip") * is_word
        losses.begin(Sentence(self.projection.forward(encoded), inflection), bounds, words.heads)
        losses.learn_moves(SYSTEMS[self.system], oracles, notes)
        losses.learn_arcs(words.relations)

        dx = self.projection.backward(losses.d_projected)[is_word]
        for tagger, targets, weight in zip(self.taggers, words.tags.T, TAG_LOSSES, strict=True):
            dx += tagger.classify(x, targets, weight)
        for layer in reversed(self.layers):
            dx = layer.backward(dx * masks.pop())
        self.lookup.backward(dx * masks.pop())

    def export(self, calibration: Floats) -> Parser:
        return Parser(
            system=self.system,
            embedding=self.lookup.export(),
            encoder=[layer.export() for layer in self.layers],
            projection=self.projection.export(),
            scorers=self.losses.scorers(),
            labeller=self.losses.labeller.export(),
            relations=Strings.of([*self.relations, "root"]),
            calibration=calibration,
        )
