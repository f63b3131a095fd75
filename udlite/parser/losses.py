"""The parser's three losses over projected words: moves, heads and relations."""

import numpy as np

from udlite.arrays import Floats, Ints, owners
from udlite.jit import kernel
from udlite.nn.embedding import sum_rows
from udlite.nn.layers import Linear, scatter_rows
from udlite.nn.optimizer import Optimizer
from udlite.nn.simd import LANES, fma, load, store
from udlite.parser.oracles import LEGAL, TARGET, Notes, teach
from udlite.parser.scorers import (
    ARC,
    AS_DEPENDENT,
    AS_HEAD,
    HEADS_ROOM,
    N_DISTANCE_ROWS,
    N_ROLES,
    REACH,
    Scorers,
    distance_row,
    weigh_heads,
)
from udlite.parser.transitions import MOST_MOVES, N_MOVES


class Losses:
    """Each method adds its gradient to `d_projected`."""

    def __init__(self, optimizer: Optimizer, hidden: int, n_relations: int, dropout: float) -> None:
        self.optimizer, self.hidden, self.dropout = optimizer, hidden, dropout
        self.mover = Linear(optimizer, hidden, N_MOVES)
        self.labeller = Linear(optimizer, hidden, n_relations)
        self.distances = optimizer.add(np.zeros((N_DISTANCE_ROWS, hidden)))
        self.arc_bias = optimizer.add(np.zeros((1, HEADS_ROOM)), decays=False, pace=3.0)

    def scorers(self) -> Scorers:
        moves = np.zeros((N_MOVES, self.hidden + LANES), np.float32)
        moves[:, : self.hidden] = self.mover.weights.value[:, :N_MOVES].T
        moves[:, self.hidden] = self.mover.affine.value[-1, :N_MOVES]
        return Scorers(moves, self.distances.value, self.arc_bias.value)

    def begin(self, projected: Floats, bounds: Ints, heads: Ints) -> None:
        self.projected, self.bounds, self.heads = projected, bounds, heads
        self.d_projected = np.zeros_like(projected)
        self.roots = bounds[:-1] + np.arange(len(bounds) - 1)

    def learn_moves(self, system: int, oracles: Ints, notes: Notes, follow) -> None:
        lessons = np.empty((MOST_MOVES * len(self.heads), TARGET + 1), np.int64)
        sentences = np.empty(len(lessons), np.int64)
        count = teach(
            *(oracles, self.heads, self.bounds, system, self.scorers(), self.projected),
            *(notes, lessons, sentences, follow),
        )
        s0, s1, _, b0, legal, targets = lessons[:count].T
        blocks = (lessons[:count, :LEGAL] + self.roots[sentences[:count], None]) * N_ROLES
        distances = np.stack((_distance_rows(0, s0, s1), _distance_rows(1, b0, s0)), 1)
        allowed = legal[:, None] >> np.arange(N_MOVES) & 1
        self._learn(self.mover, blocks + np.arange(LEGAL), distances, targets, allowed)

    def learn_relations(self, relations: Ints) -> None:
        sentences = owners(self.bounds)
        ids, heads = np.arange(len(relations)) - self.bounds[sentences] + 1, self.heads.clip(0)
        blocks = (np.stack((ids, heads), 1) + self.roots[sentences, None]) * N_ROLES
        distances = _distance_rows(2, heads, ids)[:, None]
        self._learn(self.labeller, blocks + np.array([AS_DEPENDENT, AS_HEAD]), distances, relations)

    def learn_heads(self, weight: float, scratch: Floats) -> None:
        _learn_heads(
            *(self.scorers(), self.projected, self.bounds, self.heads, weight),
            *(scratch, self.d_projected, self.arc_bias.gradient),
        )

    def _learn(
        self,
        output: Linear,
        blocks: Ints,
        distances: Ints,
        targets: Ints,
        allowed: Ints | None = None,
    ) -> None:
        if not len(targets):
            return
        hidden = sum_rows(self.projected.reshape(-1, self.hidden), blocks)
        hidden += sum_rows(self.distances.value, distances)
        mask = self.optimizer.mask(hidden.shape, self.dropout) * (hidden > 0)
        d_hidden = output.classify(hidden * mask, targets, allowed=allowed) * mask
        scatter_rows(d_hidden, blocks, self.d_projected.reshape(-1, self.hidden))
        scatter_rows(d_hidden, distances, self.distances.gradient)


def _distance_rows(kind: int, words: Ints, others: Ints) -> Ints:
    out = np.empty(len(words), np.int64)
    _fill_distance_rows(kind, words.copy(), others.copy(), out)
    return out


@kernel
def _fill_distance_rows(kind: int, words: Ints, others: Ints, out: Ints) -> None:
    for item in range(len(out)):
        out[item] = distance_row(kind, words[item], others[item])


@kernel
def _learn_heads(
    scorers: Scorers,
    projections: Floats,
    bounds: Ints,
    heads: Ints,
    weight: float,
    scratch: Floats,
    d_projections: Floats,
    d_bias: Floats,
) -> None:
    """Cross-entropy over each word's possible heads."""
    half = scorers.distances.shape[1] // 2
    for sentence in range(len(bounds) - 1):
        root, n_words = bounds[sentence] + sentence, bounds[sentence + 1] - bounds[sentence]
        projected, d_projected = projections[root : root + n_words + 1], d_projections[root:]
        for word in range(1, n_words + 1):
            gold = heads[bounds[sentence] + word - 1]
            if gold < 0 or (gold and abs(gold - word) > REACH):
                continue
            weigh_heads(scorers, projected, word, scratch)
            first, last = max(word - REACH, 1), min(word + REACH, n_words)
            mass = 0.0
            for place in range(last - first + 1):
                mass += scratch[0, place]
            for other in range(first, last + 1):
                head = 0 if other == word else other
                slope = weight * (scratch[0, other - first] / mass - (head == gold))
                d_bias[0, other - word + REACH] += slope
                for query in range(ARC * 2 * half, ARC * 2 * half + half, LANES):
                    key = query + half
                    d_query = fma(load(projected, head, key), slope, load(d_projected, word, query))
                    d_key = fma(load(projected, word, query), slope, load(d_projected, head, key))
                    store(d_projected, word, query, d_query)
                    store(d_projected, head, key, d_key)
