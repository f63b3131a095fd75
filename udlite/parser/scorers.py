"""Score moves and arcs from word vectors that are projected once for each role.

A sentence's projections have one row per word, after a row for the root, and one block of columns
per role. A move then costs a few row additions (Kiperwasser and Goldberg, 2016).
"""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Floats, Ints
from udlite.kernels.jit import helper
from udlite.kernels.vectors import LANES, fma, load, maximum, splat, store, total
from udlite.parser.transitions import N_MOVES

HIDDEN = 64  # the width of each role
# As a dependent, a word has a query for heads, and a liking for each distance and agreement.
AS_S0, AS_S1, AS_S2, AS_B0, AS_DEPENDENT, AS_HEAD, ARC, LIKING = range(N_ROLES := 8)
QUERY, KEY = ARC * HIDDEN, ARC * HIDDEN + HIDDEN // 2

_BUCKETS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7])
_LOW_BITS = 1 | 1 << 16 | 1 << 32
N_DISTANCES, N_AGREEMENTS = 16, 27
N_TIES = N_DISTANCES + N_AGREEMENTS

# The pairs of words whose ties have vectors.
S0_S1, B0_S0, S0_S2, HEAD_DEPENDENT = range(N_PAIRS := 4)


class Scorers(NamedTuple):
    moves: Floats  # (N_MOVES, HIDDEN + LANES): each move's weights, then its bias
    ties: Floats  # (N_PAIRS * N_TIES, HIDDEN)

    def check(self) -> None:
        require(self.ties.shape == (N_PAIRS * N_TIES, HIDDEN))
        require(self.moves.shape == (N_MOVES, HIDDEN + LANES))


class Sentence(NamedTuple):
    projected: Floats  # (words + 1, N_ROLES * HIDDEN)
    inflection: Ints  # (words + 1,): see `Features`


def with_roots(bounds: Ints) -> Ints:
    """The encoder's rows to project: before each sentence's words, the zeros after them all."""
    shifts = np.arange(1, len(bounds))
    rows = np.arange(bounds[-1] + len(shifts)) - shifts.repeat(bounds[1:] - bounds[:-1] + 1)
    rows[bounds[:-1] + shifts - 1] = bounds[-1]
    return rows


@helper
def ties(inflection: Ints, word: int, other: int) -> tuple[int, int]:
    """Codes for how far apart two words are, and in which of three features they agree."""
    bucket = _BUCKETS[min(abs(word - other), len(_BUCKETS) - 1)] if word and other else 0
    # For all three 16-bit fields at once: 0 if either lacks a value, 1 if they differ, 2 if equal.
    both = inflection[word] & inflection[other] & _LOW_BITS
    differ = (inflection[word] ^ inflection[other]) + 0x7FFF * _LOW_BITS >> 15 & both
    agreement = (2 * both - differ) * (9 << 32 | 3 << 16 | 1) >> 32 & 0xFFFF
    return bucket + N_DISTANCES // 2 * (word < other), N_DISTANCES + agreement


@helper
def tie_rows(inflection: Ints, pair: int, word: int, other: int) -> tuple[int, int]:
    distance, agreement = ties(inflection, word, other)
    return pair * N_TIES + distance, pair * N_TIES + agreement


@helper
def move_ties(inflection: Ints, words: tuple[int, int, int, int]) -> tuple[int, ...]:
    s0, s1, s2, b0 = words
    rows = tie_rows(inflection, S0_S1, s0, s1) + tie_rows(inflection, B0_S0, b0, s0)
    return rows + tie_rows(inflection, S0_S2, s0, s2)


@helper
def score_moves(
    scorers: Scorers, sentence: Sentence, words: tuple[int, int, int, int], legal: int, out: Floats
) -> int:
    """Write each legal move's score to out[0], using out[1] as scratch, and return the best."""
    rows = move_ties(sentence.inflection, words)
    for unit in range(0, HIDDEN, LANES):
        x = y = splat(0)
        for role in range(len(words)):
            x += load(sentence.projected, words[role], role * HIDDEN + unit)
        for row in rows:
            y += load(scorers.ties, row, unit)
        store(out, 1, unit, maximum(x + y, 0))
    best = -1
    for move in range(N_MOVES):
        if legal >> move & 1:
            x = splat(0)
            for unit in range(0, HIDDEN, LANES):
                x = fma(load(out, 1, unit), load(scorers.moves, move, unit), x)
            out[0, move] = total(x) + scorers.moves[move, HIDDEN]
            if best < 0 or out[0, move] > out[0, best]:
                best = move
    return best


@helper
def score_arc(sentence: Sentence, dependent: int, head: int) -> float:
    projected, x = sentence.projected, splat(0)
    for unit in range(0, HIDDEN // 2, LANES):
        x = fma(load(projected, dependent, QUERY + unit), load(projected, head, KEY + unit), x)
    distance, agreement = ties(sentence.inflection, head, dependent)
    liking = projected[dependent, LIKING * HIDDEN :]
    return total(x) + liking[distance] + liking[agreement]


def new_scratch() -> Floats:
    return np.empty((2, HIDDEN), np.float32)
