"""Transition systems: arc-standard, and its extensions for crossing arcs.

Words count from 1, and 0 is both the root and "no word". s0 is the top of the stack and b0 the
front of the buffer. A state is a row that points at older rows for the rest of its stack and
buffer, so a move takes constant time and hypotheses share their past.
"""

from udlite.kernels.arrays import Ints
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

# The columns of a state. The stack is TOP on the stack of state BELOW. The buffer is FRONT before
# the buffer of state AFTER or, if that is negative, before the rest of the sentence. DEPENDENT and
# HEAD are the arc that led here from state PARENT. The keys are hashes of stack and buffer.
TOP, BELOW, FRONT, AFTER, PARENT, DEPENDENT, HEAD, STACK_KEY, BUFFER_KEY = range(N_COLUMNS := 9)
ROWS_PER_MOVE = 2

# Swaps could take quadratic time, so they stop after so many moves a word.
SWAPPING_MOVES = 5
MOST_MOVES = SWAPPING_MOVES + 2


@helper
def start(states: Ints) -> None:
    for column in range(N_COLUMNS):
        states[0, column] = 0
    states[0, FRONT], states[0, AFTER] = 1, -1


@helper
def focus(states: Ints, state: int, n_words: int) -> tuple[int, int, int, int]:
    """s0, s1, s2 and b0."""
    below, front = states[state, BELOW], states[state, FRONT]
    s2 = states[states[below, BELOW], TOP]
    return states[state, TOP], states[below, TOP], s2, front if front <= n_words else 0


@helper
def legal_moves(system: int, words: tuple[int, int, int, int], step: int, n_words: int) -> int:
    """None, once the tree is complete."""
    s0, s1, s2, b0 = words
    moves = (b0 > 0) << SHIFT | (s1 > 0) << LEFT | (s1 > 0 or (s0 > 0 and b0 == 0)) << RIGHT
    moves |= (0 < s1 < s0 and step < SWAPPING_MOVES * n_words) << SWAP
    return (moves | (s2 > 0) << LONG_LEFT | (s2 > 0) << LONG_RIGHT) & system


@helper
def arc_of(move: int, words: tuple[int, int, int, int]) -> tuple[int, int]:
    """The dependent and the head that a move joins; the dependent is 0 if it joins none."""
    s0, s1, s2, _ = words
    other = s2 if move >= LONG_LEFT else s1
    if move == LEFT or move == LONG_LEFT:
        return other, s0
    return (0, 0) if move == SHIFT or move == SWAP else (s0, other)


@helper
def apply(states: Ints, state: int, move: int, words: tuple[int, int, int, int], new: int) -> None:
    """Write the state after a legal move to row `new`; the next row may be used as well."""
    s0, s1, s2, b0 = words
    top, below = s1 if move == RIGHT else s0, states[states[state, BELOW], BELOW]
    front, after, key = states[state, FRONT], states[state, AFTER], states[state, BUFFER_KEY]
    if move == SHIFT:
        top, below = b0, state
        if after < 0:
            front = key = front + 1
        else:
            front, after, key = (
                states[after, FRONT],
                states[after, AFTER],
                states[after, BUFFER_KEY],
            )
    elif move == LONG_LEFT:
        _push(states, s1, states[below, BELOW], new + 1)
        below = new + 1
    elif move >= SWAP:
        front, after, key = s1, state, mix(key, s1)
        if move == LONG_RIGHT:
            top, below = s2, states[below, BELOW]
    _push(states, top, below, new)
    states[new, FRONT], states[new, AFTER], states[new, BUFFER_KEY] = front, after, key
    states[new, DEPENDENT], states[new, HEAD] = arc_of(move, words)
    states[new, PARENT] = state


@helper
def _push(states: Ints, top: int, below: int, new: int) -> None:
    states[new, TOP], states[new, BELOW] = top, below
    states[new, STACK_KEY] = mix(states[below, STACK_KEY], top)


@helper
def have_one_future(states: Ints, first: int, second: int) -> bool:
    """Scores depend on stack and buffer alone, not on the arcs that were made."""
    stacks = states[first, STACK_KEY] ^ states[second, STACK_KEY]
    return stacks | (states[first, BUFFER_KEY] ^ states[second, BUFFER_KEY]) == 0
