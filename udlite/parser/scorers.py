"""Score moves and arcs from word vectors that are projected once for each role.

A sentence's projections have one row per word, after a row for the root, and one block of columns
per role. A move then costs a few row additions (Kiperwasser and Goldberg, 2016).
"""

import math
from typing import NamedTuple

import numpy as np

from udlite.arrays import Floats, Ints
from udlite.errors import require
from udlite.jit import helper
from udlite.nn.dense import WIDTH_STEP
from udlite.nn.simd import LANES, exp, fma, load, maximum, splat, store, total
from udlite.parser.transitions import N_MOVES

# The roles. ARC holds a query in its first half and a key in its second.
AS_S0, AS_S1, AS_S2, AS_B0, AS_DEPENDENT, AS_HEAD, ARC = range(N_ROLES := 7)

REACH = 40  # how far on either side the arc scorer's probabilities look for a head
N_HEADS = 2 * REACH + 1  # the root takes the word's own place
HEADS_ROOM = 96  # N_HEADS, in whole vectors

_BUCKETS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7])
N_DISTANCES = 16
# Rows of `Scorers.distances`: for s0 from s1, for b0 from s0, and for a head from its dependent.
N_DISTANCE_ROWS = 3 * N_DISTANCES


class Scorers(NamedTuple):
    moves: Floats  # (N_MOVES, hidden + LANES): each move's weights, then its bias
    distances: Floats  # (N_DISTANCE_ROWS, hidden)
    arc_bias: Floats  # (1, HEADS_ROOM), by where the head lies

    def check(self) -> None:
        require(self.distances.ndim == 2 and len(self.distances) == N_DISTANCE_ROWS)
        hidden = self.distances.shape[1]
        require(hidden > 0 and hidden % WIDTH_STEP == 0)
        require(self.moves.shape == (N_MOVES, hidden + LANES))
        require(self.arc_bias.shape == (1, HEADS_ROOM))


def with_roots(bounds: Ints) -> Ints:
    """The encoder's rows to project: before each sentence's words, the zeros that follow them all."""
    rows = np.arange(bounds[-1] + len(bounds) - 1) - np.arange(1, len(bounds)).repeat(
        bounds[1:] - bounds[:-1] + 1
    )
    rows[bounds[:-1] + np.arange(len(bounds) - 1)] = bounds[-1]
    return rows


@helper
def distance_row(kind: int, word: int, other: int) -> int:
    bucket = _BUCKETS[min(abs(word - other), len(_BUCKETS) - 1)] if word and other else 0
    return kind * N_DISTANCES + bucket + N_DISTANCES // 2 * (word < other)


@helper
def score_moves(
    scorers: Scorers, projected: Floats, words: tuple[int, int, int, int], legal: int, out: Floats
) -> int:
    """Write each legal move's score to out[0], using out[1] as scratch, and return the best."""
    s0, s1, s2, b0 = words
    width, near, far = scorers.distances.shape[1], distance_row(0, s0, s1), distance_row(1, b0, s0)
    for unit in range(0, width, LANES):
        x = load(projected, s0, AS_S0 * width + unit) + load(projected, s1, AS_S1 * width + unit)
        x += load(projected, s2, AS_S2 * width + unit) + load(projected, b0, AS_B0 * width + unit)
        x += load(scorers.distances, near, unit) + load(scorers.distances, far, unit)
        store(out, 1, unit, maximum(x, 0))
    best = -1
    for move in range(N_MOVES):
        if legal >> move & 1:
            x = splat(0)
            for unit in range(0, width, LANES):
                x = fma(load(out, 1, unit), load(scorers.moves, move, unit), x)
            out[0, move] = total(x) + scorers.moves[move, width]
            if best < 0 or out[0, move] > out[0, best]:
                best = move
    return best


@helper
def score_arc(scorers: Scorers, projected: Floats, dependent: int, head: int) -> float:
    half = scorers.distances.shape[1] // 2
    x, query = splat(0), ARC * 2 * half
    for unit in range(query, query + half, LANES):
        x = fma(load(projected, dependent, unit), load(projected, head, unit + half), x)
    place = max(min(head - dependent, REACH), -REACH) + REACH if head else REACH
    return total(x) + scorers.arc_bias[0, place]


@helper
def weigh_heads(scorers: Scorers, projected: Floats, dependent: int, out: Floats) -> float:
    """Write to out[0] the relative weight of each head in reach, the root in the word's own place.

    Returns the log of the sum of the exponentiated scores.
    """
    first, last = max(dependent - REACH, 1), min(dependent + REACH, len(projected) - 1)
    best = np.float32(-np.inf)
    for place in range(0, last - first + 1, LANES):
        store(out, 0, place, splat(-np.inf))
    for head in range(first, last + 1):
        score = score_arc(scorers, projected, dependent, 0 if head == dependent else head)
        out[0, head - first], best = score, max(best, score)
    mass = splat(0)
    for place in range(0, last - first + 1, LANES):
        weights = exp(load(out, 0, place) - best)
        store(out, 0, place, weights)
        mass += weights
    return best + math.log(total(mass))
