"""A bidirectional GRU (Cho et al., 2014) over many sequences abreast."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Floats, Ints, aligned
from udlite.kernels.jit import helper, kernel
from udlite.kernels.vectors import LANES, Vector, fma, load, sigmoid, store, tanh
from udlite.nn.dense import WIDTH_STEP, Dense, multiply

ABREAST = 18
NO_KINDS = np.zeros(0, np.int64)


class Cell(NamedTuple):
    """One direction. Each layer's outputs are the reset, update and new gates, side by side."""

    input: Dense
    recurrent: Dense


class Schedule(NamedTuple):
    """The order in which positions are visited. Step s takes visits steps[s]:steps[s + 1].

    States lie in an array whose row 2 * position + direction is one state, followed by zeros.
    """

    steps: Ints
    positions: Ints  # (directions, visits)
    previous: Ints  # (directions, visits): the row of the state that a visit starts from


class BiGRU(NamedTuple):
    forward: Cell
    backward: Cell

    @property
    def width(self) -> int:
        """Of both directions together."""
        return self.forward.input.width // 3 * 2

    def __call__(self, x: Array, schedule: Schedule, kinds: Ints = NO_KINDS) -> Array:
        """Each position's states, followed by one row of zeros.

        With `kinds`, position i reads x[kinds[i]], and each row of x is multiplied only once.
        """
        states = new_states(schedule, self.width, x.dtype)
        gates = aligned(
            (2, max(ABREAST, len(x) * bool(len(kinds))), self.forward.input.width), np.float32
        )
        for direction, cell in enumerate(self):
            if len(kinds):
                multiply(x, np.arange(len(x)), cell.input, gates[0])
            sweep(x, kinds, cell, schedule, direction, states, gates)
        return states.reshape(-1, self.width)

    def check(self, inputs: int) -> None:
        for cell in self:
            cell.input.check(inputs, 1)
            cell.recurrent.check(self.width // 2, 1)
            require(cell.input.width == cell.recurrent.width == self.width // 2 * 3)
        require(self.width % (2 * WIDTH_STEP) == 0)


def plan(bounds: Ints) -> Schedule:
    """Schedule the non-empty sequences bounds[i]:bounds[i + 1], where bounds[0] is 0."""
    steps = np.empty(bounds[-1] + 1, np.int64)
    visits = np.empty((2, 2, bounds[-1]), np.int64)
    positions, previous = visits[0], visits[1]
    count = _plan(bounds, np.empty((ABREAST, 2), np.int64), steps, positions, previous)
    return Schedule(steps[: count + 1], positions, previous)


def new_states(schedule: Schedule, width: int, dtype: np.dtype) -> Array:
    states = aligned((2 * schedule.positions.shape[1] + 2, width // 2), dtype)
    states[-2:] = 0
    return states


@kernel
def _plan(bounds: Ints, lanes: Ints, steps: Ints, positions: Ints, previous: Ints) -> int:
    """A lane holds a sequence and how far it has come; when it ends, the next one moves in."""
    waiting = active = visit = step = steps[0] = 0
    zeros = 2 * positions.shape[1]
    while visit < positions.shape[1]:
        while active < len(lanes) and waiting < len(bounds) - 1:
            lanes[active, 0], lanes[active, 1] = waiting, 0
            active, waiting = active + 1, waiting + 1
        kept = 0
        for lane in range(active):
            sequence, done = lanes[lane, 0], lanes[lane, 1]
            ahead, behind = bounds[sequence] + done, bounds[sequence + 1] - 1 - done
            positions[0, visit], positions[1, visit] = ahead, behind
            previous[0, visit] = 2 * (ahead - 1) if done else zeros
            previous[1, visit] = 2 * (behind + 1) + 1 if done else zeros
            visit += 1
            if behind > bounds[sequence]:
                lanes[kept, 0], lanes[kept, 1] = sequence, done + 1
                kept += 1
        active, step = kept, step + 1
        steps[step] = visit
    return step


@helper
def open_gates(
    from_input: Floats, kind: int, from_state: Floats, row: int, unit: int
) -> tuple[Vector, Vector, Vector]:
    width = from_input.shape[1] // 3
    reset = sigmoid(load(from_input, kind, unit) + load(from_state, row, unit))
    unit += width
    update = sigmoid(load(from_input, kind, unit) + load(from_state, row, unit))
    unit += width
    return (
        reset,
        update,
        tanh(fma(reset, load(from_state, row, unit), load(from_input, kind, unit))),
    )


@kernel
def sweep(
    x: Array,
    kinds: Ints,  # if not empty, gates[0] already has a row for each kind
    cell: Cell,
    schedule: Schedule,
    direction: int,
    states: Array,
    gates: Floats,  # (2, visits, 3 * width): with a row for every visit, all inputs are kept
) -> None:
    positions, previous = schedule.positions[direction], schedule.previous[direction]
    steps, from_input, from_state = schedule.steps, gates[0], gates[1]
    first = ready = 0
    for step in range(len(steps) - 1):
        start, stop = steps[step], steps[step + 1]
        if len(kinds):
            first = start
        elif step == ready:  # inputs wait for no state, so several steps share one product
            while ready + 1 < len(steps) and steps[ready + 1] <= start + len(from_input):
                ready += 1
            first = start
            multiply(x, positions[start : steps[ready]], cell.input, from_input)
        multiply(states, previous[start:stop], cell.recurrent, from_state[start - first :])
        for visit in range(start, stop):
            row = kinds[positions[visit]] if len(kinds) else visit - first
            for unit in range(0, states.shape[1], LANES):
                _, update, new = open_gates(from_input, row, from_state, visit - first, unit)
                state = fma(update, load(states, previous[visit], unit) - new, new)
                store(states, 2 * positions[visit] + direction, unit, state)
