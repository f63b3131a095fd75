"""Transition systems: arc-standard, and its extensions for crossing arcs.

Words count from 1, and 0 is both the root and "no word". s0 is the top of the stack and b0 the
front of the buffer. A state is a row that points at older rows for the rest of its stack and
buffer, so a move takes constant time and hypotheses share their past.
"""

from typing import Any

import numpy as np

from udlite.kernels.arrays import Array, as_int, record
from udlite.kernels.jit import helper
from udlite.text.hashing import mix

# SHIFT       moves b0 onto the stack.
# LEFT        makes s1 a dependent of s0.
# RIGHT       makes s0 a dependent of s1; of the root only as the last move.
# SWAP        returns s1 to the buffer, if it precedes s0 in the sentence (Nivre, 2009).
# LONG_LEFT   makes s2 a dependent of s0.
# LONG_RIGHT  makes s0 a dependent of s2, and returns s1 to the buffer.
SHIFT, LEFT, RIGHT, SWAP, LONG_LEFT, LONG_RIGHT = range(N_MOVES := 6)

# A system is a set of moves, as bits.
STANDARD = 1 << SHIFT | 1 << LEFT | 1 << RIGHT
SYSTEMS = {
    "standard": STANDARD,
    "swap": STANDARD | 1 << SWAP,
    "link2": STANDARD | 1 << LONG_LEFT | 1 << LONG_RIGHT,
}
_LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(2 << N_MOVES)])

STATE = record(
    stack_key="i8",  # hashes of the whole stack and buffer
    buffer_key="i8",
    top="i4",  # the stack is this word on the stack of the state `below`
    below="i4",
    front="i4",  # the buffer is this word before the buffer of the state `after`,
    after="i4",  # or if that is negative, before the rest of the sentence
    parent="i4",  # the state that this one came from,
    dependent="i4",  # the arc that the move made,
    head="i4",
    gain="f4",  # and the move's log-probability
)
ROWS_PER_MOVE = 2
Focus = tuple[int, int, int, int]  # s0, s1, s2 and b0

# Swaps could take quadratic time, so they stop after so many moves a word.
SWAPPING_MOVES = 5
MOST_MOVES = SWAPPING_MOVES + 2


@helper
def start(states: Array) -> None:
    first = states[0]
    first.stack_key = first.buffer_key = first.top = first.below = first.parent = (
        first.dependent
    ) = 0
    first.front, first.after = 1, -1


@helper
def state_at(states: Array, row: int) -> Any:
    return states[np.uint64(row)]  # unsigned, so that there is no test for a negative index


@helper
def focus(states: Array, state: int, n_words: int) -> Focus:
    own = state_at(states, state)
    below = state_at(states, own.below)
    s0, s1, s2 = as_int(own.top), as_int(below.top), as_int(state_at(states, below.below).top)
    return s0, s1, s2, as_int(own.front if own.front <= n_words else 0)


@helper
def legal_moves(system: int, words: Focus, step: int, n_words: int) -> int:
    """None, once the tree is complete."""
    s0, s1, s2, b0 = words
    moves = (b0 > 0) << SHIFT | (s1 > 0) << LEFT | (s1 > 0 or (s0 > 0 and b0 == 0)) << RIGHT
    moves |= (0 < s1 < s0 and step < SWAPPING_MOVES * n_words) << SWAP
    return (moves | (s2 > 0) << LONG_LEFT | (s2 > 0) << LONG_RIGHT) & system


@helper
def first_move(moves: int) -> int:
    return _LOWEST_BIT[np.uint64(moves)]


@helper
def arc_of(move: int, words: Focus) -> tuple[int, int]:
    """The dependent and the head that a move joins; the dependent is 0 if it joins none."""
    s0, s1, s2, _ = words
    other = s2 if move >= LONG_LEFT else s1
    if move == LEFT or move == LONG_LEFT:
        return other, s0
    return (0, 0) if move == SHIFT or move == SWAP else (s0, other)


@helper
def apply(states: Array, state: int, move: int, words: Focus, new: int) -> None:
    """Write the state after a legal move to row `new`; the next row may be used as well."""
    (s0, s1, s2, b0), old = words, state_at(states, state)
    top, below = s1 if move == RIGHT else s0, as_int(state_at(states, old.below).below)
    front, after, key = as_int(old.front), as_int(old.after), old.buffer_key
    if move == SHIFT:
        top, below = b0, state
        if after < 0:
            front = key = front + 1
        else:
            rest = state_at(states, after)
            front, after, key = rest.front, rest.after, rest.buffer_key
    elif move == LONG_LEFT:
        _push(states, s1, as_int(state_at(states, below).below), new + 1)
        below = new + 1
    elif move >= SWAP:
        front, after, key = s1, state, mix(key, s1)
        if move == LONG_RIGHT:
            top, below = s2, state_at(states, below).below
    own = _push(states, top, below, new)
    own.front, own.after, own.buffer_key, own.parent = front, after, key, state
    own.dependent, own.head = arc_of(move, words)


@helper
def _push(states: Array, top: int, below: int, new: int) -> Any:
    own = state_at(states, new)
    own.top, own.below, own.stack_key = top, below, mix(state_at(states, below).stack_key, top)
    return own


@helper
def have_one_future(states: Array, first: int, second: int) -> bool:
    """Scores depend on stack and buffer alone, not on the arcs that were made."""
    a, b = state_at(states, first), state_at(states, second)
    return (a.stack_key ^ b.stack_key) | (a.buffer_key ^ b.buffer_key) == 0
