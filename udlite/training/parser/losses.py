"""The parser's three losses over projected words: moves, heads and relations."""

import math

import numpy as np

from udlite.kernels.arrays import Floats, Ints
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, fma, load, store
from udlite.nn.layers import Linear, gather_rows, scatter_rows
from udlite.nn.optimizer import Optimizer
from udlite.nn.tile import BIAS
from udlite.parser.scorers import (
    ARC,
    AS_DEPENDENT,
    AS_HEAD,
    HEAD_DEPENDENT,
    N_PAIR_CODES,
    N_PAIRS,
    N_ROLES,
    PAIR_SCORES,
    Projected,
    Scorers,
    pair_codes,
    pair_rows,
    score_arc,
)
from udlite.parser.transitions import N_MOVES
from udlite.training.parser.oracles import Batch, Policy, find_examples

# A penalty on the log of the heads' total weight makes each raw score close to a log-probability,
# so that parsing need not score all heads (Devlin et al., 2014).
NORMALITY = 0.2
REACH = 40  # how far on either side a word's rival heads lie; this keeps time linear
LEAST_SLOPE = 1e-4  # most heads are so unlikely that they are not worth the time


class Losses:
    """After `begin`, each `learn_` method adds its gradient to `d_roles`."""

    def __init__(self, optimizer: Optimizer, hidden: int, n_relations: int, dropout: float) -> None:
        self.optimizer, self.hidden, self.dropout = optimizer, hidden, dropout
        self.mover = Linear(optimizer, hidden, N_MOVES)
        self.labeller = Linear(optimizer, hidden, n_relations)
        self.pairs = optimizer.add(np.zeros((N_PAIRS * N_PAIR_CODES, hidden)))

    def take_over(self, scorers: Scorers) -> None:
        self.mover.weights.value[:, :N_MOVES] = scorers.moves[:, : self.hidden].T
        self.mover.affine.value[BIAS, :N_MOVES] = scorers.moves[:, self.hidden]
        self.pairs.value[:] = scorers.pairs

    def scorers(self) -> Scorers:
        moves = np.zeros((N_MOVES, self.hidden + LANES), np.float32)
        moves[:, : self.hidden] = self.mover.weights.value[:, :N_MOVES].T
        moves[:, self.hidden] = self.mover.affine.value[BIAS, :N_MOVES]
        return Scorers(moves, self.pairs.value)

    def begin(self, batch: Batch) -> None:
        self.batch, self.d_roles = batch, np.zeros_like(batch.projected.roles)

    def learn_moves(self, system: int, oracles: Ints) -> None:
        examples = find_examples(Policy(self.scorers(), system), self.batch, oracles)
        blocks = examples["words"] * N_ROLES + np.arange(AS_DEPENDENT)
        rows = examples["pairs"].copy()
        self._learn(self.mover, blocks, rows, examples["target"], examples["legal"])

    def learn_arcs(self, relations: Ints) -> None:
        """Each word's head among all in reach, and its relation to the gold head."""
        blocks, rows = np.zeros((2, len(relations), 2), np.int64)
        _learn_heads(self.batch, np.empty(2 * REACH + 1, np.float32), self.d_roles, blocks, rows)
        self._learn(self.labeller, blocks, rows, relations)

    def _learn(
        self, output: Linear, blocks: Ints, rows: Ints, targets: Ints, allowed: Ints | None = None
    ) -> None:
        if not len(targets):
            return
        hidden = gather_rows(self.batch.projected.roles.reshape(-1, self.hidden), blocks)
        hidden += gather_rows(self.pairs.value, rows)
        mask = self.optimizer.mask(hidden.shape, self.dropout) * (hidden > 0)
        d_hidden = output.classify(hidden * mask, targets, allowed=allowed) * mask
        scatter_rows(d_hidden, blocks, self.d_roles.reshape(-1, self.hidden))
        scatter_rows(d_hidden, rows, self.pairs.gradient)


@kernel
def _learn_heads(batch: Batch, scores: Floats, d_all: Floats, blocks: Ints, rows: Ints) -> None:
    """Cross-entropy over each word's possible heads. Also notes what the labeller reads."""
    (bounds, heads, projected), hidden = batch, d_all.shape[1] // N_ROLES
    for number in range(len(bounds) - 1):
        root, stop = bounds[number] + number, bounds[number + 1] + number + 1
        roles, d_roles = projected.roles[root:stop], d_all[root:stop]
        sentence = Projected(roles, projected.inflection[root:stop])
        for word in range(1, len(roles)):
            item = bounds[number] + word - 1
            gold = heads[item]
            if gold < 0:
                continue
            blocks[item, 0] = (root + word) * N_ROLES + AS_DEPENDENT
            blocks[item, 1] = (root + gold) * N_ROLES + AS_HEAD
            rows[item, 0], rows[item, 1] = pair_rows(
                sentence.inflection, HEAD_DEPENDENT, gold, word
            )
            if gold and abs(gold - word) > REACH:
                continue
            # The root takes the word's own place.
            first, last = max(word - REACH, 1), min(word + REACH, len(roles) - 1)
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
                if abs(slope) < LEAST_SLOPE:
                    continue
                for code in pair_codes(sentence.inflection, head, word):
                    d_roles[word, PAIR_SCORES * hidden + code] += slope
                for query in range(ARC * hidden, ARC * hidden + hidden // 2, LANES):
                    key = query + hidden // 2
                    d_query = fma(load(roles, head, key), slope, load(d_roles, word, query))
                    d_key = fma(load(roles, word, query), slope, load(d_roles, head, key))
                    store(d_roles, word, query, d_query)
                    store(d_roles, head, key, d_key)
