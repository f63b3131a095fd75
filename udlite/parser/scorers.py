"""Score moves and arcs from word vectors that are projected once for each role.

A sentence's projections have one row per word, after a row for the root, and one block of columns
per role. A move then costs a few row additions (Kiperwasser and Goldberg, 2016).
"""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Floats, Ints
from udlite.kernels.jit import helper
from udlite.kernels.vectors import LANES, Vector, fma, load, maximum, splat, total
from udlite.parser.transitions import N_MOVES, Focus, first_move

# The ARC block holds a word's query for heads, then its key as a head. PAIR_SCORES holds its score,
# as a dependent, for each distance and each agreement.
AS_S0, AS_S1, AS_S2, AS_B0, AS_DEPENDENT, AS_HEAD, ARC, PAIR_SCORES = range(N_ROLES := 8)

_BUCKETS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7])
_LOW_BITS = 1 | 1 << 16 | 1 << 32  # of the three fields of an inflection
N_DISTANCES, N_AGREEMENTS = 16, 27
N_PAIR_CODES = N_DISTANCES + N_AGREEMENTS

# The pairs of words whose distance and agreement have vectors.
S0_S1, B0_S0, S0_S2, HEAD_DEPENDENT = range(N_PAIRS := 4)
N_MOVE_VECTORS = 6  # two for each pair of the first three


class Scorers(NamedTuple):
    moves: Floats  # (N_MOVES, hidden + LANES): each move's weights, then its bias
    pairs: Floats  # (N_PAIRS * N_PAIR_CODES, hidden)

    @property
    def hidden(self) -> int:
        """The width of each role."""
        return self.pairs.shape[1]

    def check(self) -> None:
        require(self.hidden >= N_PAIR_CODES and self.hidden % (4 * LANES) == 0)
        require(self.pairs.shape == (N_PAIRS * N_PAIR_CODES, self.hidden))
        require(self.moves.shape == (N_MOVES, self.hidden + LANES))


class Projected(NamedTuple):
    """The root and the words of a sentence."""

    roles: Floats  # (words + 1, N_ROLES * hidden)
    inflection: Ints  # (words + 1,): see `features.TAG`


@helper
def pair_codes(inflection: Ints, word: int, other: int) -> tuple[int, int]:
    """Codes for how far apart two words are, and in which of three features they agree."""
    distance, has_root = min(abs(word - other), len(_BUCKETS) - 1), word * other == 0
    bucket = _BUCKETS[np.uint64(distance)] * (not has_root)
    first, second = inflection[np.uint64(word)], inflection[np.uint64(other)]
    # These work on the three 16-bit fields at once. Values are odd, and below 2**15.
    both_have = first & second & _LOW_BITS
    carries = (first ^ second) + 0x7FFF * _LOW_BITS  # into bit 15 of each field that differs
    differ = (carries >> 15) & both_have
    digits = 2 * both_have - differ  # 0 if either lacks a value, 1 if they differ, 2 if equal
    agreement = 9 * (digits & 3) + 3 * (digits >> 16 & 3) + (digits >> 32)
    return bucket + N_DISTANCES // 2 * (word < other), N_DISTANCES + agreement


@helper
def pair_rows(inflection: Ints, pair: int, word: int, other: int) -> tuple[int, int]:
    distance, agreement = pair_codes(inflection, word, other)
    return pair * N_PAIR_CODES + distance, pair * N_PAIR_CODES + agreement


@helper
def move_rows(inflection: Ints, words: Focus) -> tuple[int, ...]:
    s0, s1, s2, b0 = words
    rows = pair_rows(inflection, S0_S1, s0, s1) + pair_rows(inflection, B0_S0, b0, s0)
    return rows + pair_rows(inflection, S0_S2, s0, s2)


@helper
def _hidden_units(pairs: Floats, roles: Floats, words: Focus, rows: tuple, unit: int) -> Vector:
    (s0, s1, s2, b0), (a, b, c, d, e, f), hidden = words, rows, pairs.shape[1]
    x = load(roles, s0, AS_S0 * hidden + unit) + load(roles, s1, AS_S1 * hidden + unit)
    x += load(roles, s2, AS_S2 * hidden + unit) + load(roles, b0, AS_B0 * hidden + unit)
    y = load(pairs, a, unit) + load(pairs, b, unit) + load(pairs, c, unit)
    z = load(pairs, d, unit) + load(pairs, e, unit) + load(pairs, f, unit)
    return maximum(x + (y + z), 0)


@helper
def score_moves(
    scorers: Scorers, sentence: Projected, words: Focus, legal: int, out: Floats
) -> int:
    """Write each legal move's score to out[0], and return the best."""
    (moves, pairs), roles = scorers, sentence.roles
    rows, hidden = move_rows(sentence.inflection, words), pairs.shape[1]
    best, top = -1, np.float32(0)
    for unit in range(0, hidden, 4 * LANES):  # so many stay in registers
        a = _hidden_units(pairs, roles, words, rows, unit)
        b = _hidden_units(pairs, roles, words, rows, unit + LANES)
        c = _hidden_units(pairs, roles, words, rows, unit + 2 * LANES)
        d = _hidden_units(pairs, roles, words, rows, unit + 3 * LANES)
        best, rest = -1, legal
        while rest:
            move = first_move(rest)
            rest ^= 1 << move
            x = fma(b, load(moves, move, unit + LANES), a * load(moves, move, unit))
            x = fma(c, load(moves, move, unit + 2 * LANES), x)
            x = fma(d, load(moves, move, unit + 3 * LANES), x)
            out[0, move] = score = total(x) + (out[0, move] if unit else moves[move, hidden])
            if best < 0 or score > top:
                best, top = move, score
    return best


@helper
def score_arc(sentence: Projected, dependent: int, head: int) -> float:
    roles, x = sentence.roles, splat(0)
    hidden = roles.shape[1] // N_ROLES
    query, key = ARC * hidden, ARC * hidden + hidden // 2
    for block in range(0, hidden // 2, 2 * LANES):
        x = fma(load(roles, dependent, query + block), load(roles, head, key + block), x)
        block += LANES
        x = fma(load(roles, dependent, query + block), load(roles, head, key + block), x)
    distance, agreement = pair_codes(sentence.inflection, head, dependent)
    row, first = np.uint64(dependent), PAIR_SCORES * hidden
    return (
        total(x)
        + roles[row, np.uint64(first + distance)]
        + roles[row, np.uint64(first + agreement)]
    )
