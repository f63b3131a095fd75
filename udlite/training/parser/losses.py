"""The parser's three losses over projected words: moves, heads and relations."""

import math

import numpy as np

from udlite.kernels.arrays import Floats, Ints
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, fma, load, store
from udlite.nn.embedding import sum_rows
from udlite.nn.layers import Linear, scatter_rows
from udlite.nn.optimizer import Optimizer
from udlite.parser.scorers import (
    AS_DEPENDENT,
    AS_HEAD,
    HEAD_DEPENDENT,
    HIDDEN,
    KEY,
    LIKING,
    N_PAIRS,
    N_ROLES,
    N_TIES,
    QUERY,
    Scorers,
    Sentence,
    score_arc,
    tie_rows,
    ties,
)
from udlite.parser.transitions import MOST_MOVES, N_MOVES
from udlite.training.parser.oracles import LEGAL, TARGET, TIES, Notes, teach

# A penalty on the log of the heads' total weight makes each raw score close to a log-probability,
# so that parsing need not score all heads (Devlin et al., 2014).
NORMALITY = 0.2
REACH = 40  # how far on either side a word's rival heads lie; this keeps time linear


class Losses:
    """After `begin`, each `learn_` method adds its gradient to `d_projected`."""

    def __init__(self, optimizer: Optimizer, n_relations: int, dropout: float) -> None:
        self.optimizer, self.dropout = optimizer, dropout
        self.mover = Linear(optimizer, HIDDEN, N_MOVES)
        self.labeller = Linear(optimizer, HIDDEN, n_relations)
        self.ties = optimizer.add(np.zeros((N_PAIRS * N_TIES, HIDDEN)))

    def scorers(self) -> Scorers:
        moves = np.zeros((N_MOVES, HIDDEN + LANES), np.float32)
        moves[:, :HIDDEN] = self.mover.weights.value[:, :N_MOVES].T
        moves[:, HIDDEN] = self.mover.affine.value[-1, :N_MOVES]
        return Scorers(moves, self.ties.value)

    def begin(self, sentences: Sentence, bounds: Ints, heads: Ints) -> None:
        """`sentences` holds them all, each with its row for the root."""
        self.sentences, self.bounds, self.heads = sentences, bounds, heads
        self.d_projected = np.zeros_like(sentences.projected)

    def learn_moves(self, system: int, oracles: Ints, notes: Notes) -> None:
        lessons = np.empty((MOST_MOVES * len(self.heads), TARGET + 1), np.int64)
        arguments = oracles, self.heads, self.bounds, system, self.scorers(), self.sentences
        lessons = lessons[: teach(*arguments, notes, lessons)]
        blocks = lessons[:, :TIES] * N_ROLES + np.arange(TIES)
        allowed = lessons[:, LEGAL, None] >> np.arange(N_MOVES) & 1
        self._learn(self.mover, blocks, lessons[:, TIES:LEGAL].copy(), lessons[:, TARGET], allowed)

    def learn_arcs(self, relations: Ints) -> None:
        """Each word's head among all in reach, and its relation to the gold head."""
        blocks, rows = np.zeros((2, len(relations), 2), np.int64)
        arguments = self.sentences, self.bounds, self.heads, np.empty(2 * REACH + 1, np.float32)
        _learn_heads(*arguments, self.d_projected, blocks, rows)
        self._learn(self.labeller, blocks, rows, relations)

    def _learn(
        self, output: Linear, blocks: Ints, rows: Ints, targets: Ints, allowed: Ints | None = None
    ) -> None:
        if not len(targets):
            return
        hidden = sum_rows(self.sentences.projected.reshape(-1, HIDDEN), blocks)
        hidden += sum_rows(self.ties.value, rows)
        mask = self.optimizer.mask(hidden.shape, self.dropout) * (hidden > 0)
        d_hidden = output.classify(hidden * mask, targets, allowed=allowed) * mask
        scatter_rows(d_hidden, blocks, self.d_projected.reshape(-1, HIDDEN))
        scatter_rows(d_hidden, rows, self.ties.gradient)


@kernel
def _learn_heads(
    sentences: Sentence,
    bounds: Ints,
    heads: Ints,
    scores: Floats,
    d_projections: Floats,
    blocks: Ints,
    rows: Ints,
) -> None:
    """Cross-entropy over each word's possible heads. Also notes what the labeller reads."""
    for number in range(len(bounds) - 1):
        root, stop = bounds[number] + number, bounds[number + 1] + number + 1
        projected, d_projected = sentences.projected[root:stop], d_projections[root:stop]
        sentence = Sentence(projected, sentences.inflection[root:stop])
        for word in range(1, len(projected)):
            item = bounds[number] + word - 1
            gold = heads[item]
            if gold < 0:
                continue
            blocks[item, 0] = (root + word) * N_ROLES + AS_DEPENDENT
            blocks[item, 1] = (root + gold) * N_ROLES + AS_HEAD
            rows[item, 0], rows[item, 1] = tie_rows(sentence.inflection, HEAD_DEPENDENT, gold, word)
            if gold and abs(gold - word) > REACH:
                continue
            # The root takes the word's own place.
            first, last = max(word - REACH, 1), min(word + REACH, len(projected) - 1)
            best, mass = -np.inf, 0.0
            for other in range(first, last + 1):
                scores[other - first] = score_arc(sentence, word, 0 if other == word else other)
                best = max(best, scores[other - first])
            for place in range(last - first + 1):
                scores[place] = math.exp(max(scores[place] - np.float32(best), np.float32(-30)))
                mass += scores[place]
            log_mass = best + math.log(mass)
            for other in range(first, last + 1):
                head = 0 if other == word else other
                slope = scores[other - first] / mass * (1 + NORMALITY * log_mass) - (head == gold)
                for tie in ties(sentence.inflection, head, word):
                    d_projected[word, LIKING * HIDDEN + tie] += slope
                for unit in range(0, HIDDEN // 2, LANES):
                    query, key = QUERY + unit, KEY + unit
                    d_query = fma(load(projected, head, key), slope, load(d_projected, word, query))
                    d_key = fma(load(projected, word, query), slope, load(d_projected, head, key))
                    store(d_projected, word, query, d_query)
                    store(d_projected, head, key, d_key)
