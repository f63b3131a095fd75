"""A bidirectional GRU (Cho et al., 2014) over many sequences abreast."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Floats, Ints, record
from udlite.kernels.jit import helper, kernel
from udlite.kernels.vectors import BYTE_ZERO, LANES, Vector, fma, load, sigmoid, store, tanh
from udlite.kernels.workspace import Workspace, empty
from udlite.nn.dense import WIDTH_STEP, Dense, Rows, multiply

ABREAST = 18
_LANE = record(sequence="i8", done="i8")


class Cell(NamedTuple):
    """One direction. Each layer's outputs are the reset, update and new gates, side by side."""

    input: Dense
    recurrent: Dense


class BiGRU(NamedTuple):
    forward: Cell
    backward: Cell

    @property
    def width(self) -> int:
        """Of both directions together."""
        return self.forward.input.width // 3 * 2

    def check(self, inputs: int) -> None:
        for cell in self:
            cell.input.check(inputs, 1)
            cell.recurrent.check(self.width // 2, 1)
            require(cell.input.width == cell.recurrent.width == self.width // 2 * 3)
        require(self.width % (2 * WIDTH_STEP) == 0)


class Sweep(NamedTuple):
    """The order of one direction's visits to positions. Step s takes visits steps[s]:steps[s + 1].

    States lie in an array whose row 2 * position + direction is one state, followed by zeros.
    """

    direction: int
    steps: Ints
    positions: Ints  # (visits,)
    previous: Ints  # (visits,) the row of the state that a visit starts from


class Schedule(NamedTuple):
    forward: Sweep
    backward: Sweep


class Inputs(NamedTuple):
    """Position i reads rows[distinct[which[i]]], or rows[i] if `distinct` is empty."""

    rows: Rows
    which: Ints
    distinct: Ints


@helper
def each_its_own(work: Workspace, rows: Rows) -> Inputs:
    none = empty(work, 0, np.int64)
    return Inputs(rows, none, none)


class Gates(NamedTuple):
    """Both are (visits, 3 * width). With a row for every visit, all are kept for training."""

    from_input: Floats
    from_state: Floats


@kernel
def schedule_of(work: Workspace, bounds: Ints) -> Schedule:
    """For the non-empty sequences bounds[i]:bounds[i + 1], with positions counted from bounds[0].

    A lane holds what is left of a sequence; when that ends, the next sequence moves in.
    """
    n_visits = bounds[-1] - bounds[0]
    steps, lanes = empty(work, n_visits + 1, np.int64), empty(work, ABREAST, _LANE)
    positions, previous = empty(work, (2, n_visits), np.int64), empty(work, (2, n_visits), np.int64)
    waiting = active = visit = step = steps[0] = 0
    while visit < n_visits:
        while active < ABREAST and waiting < len(bounds) - 1:
            lanes[active].sequence, lanes[active].done = waiting, 0
            active, waiting = active + 1, waiting + 1
        kept = 0
        for lane in range(active):
            sequence, done = lanes[lane].sequence, lanes[lane].done
            first, last = bounds[sequence] - bounds[0], bounds[sequence + 1] - 1 - bounds[0]
            positions[0, visit], positions[1, visit] = first + done, last - done
            previous[0, visit] = 2 * (first + done - 1) if done else 2 * n_visits
            previous[1, visit] = 2 * (last - done + 1) + 1 if done else 2 * n_visits
            visit += 1
            if first + done < last:
                lanes[kept].sequence, lanes[kept].done = sequence, done + 1
                kept += 1
        active, step = kept, step + 1
        steps[step] = visit
    steps = steps[: step + 1]
    return Schedule(
        Sweep(0, steps, positions[0], previous[0]), Sweep(1, steps, positions[1], previous[1])
    )


@kernel
def encode(work: Workspace, layer: BiGRU, x: Inputs, schedule: Schedule) -> Rows:
    """Each position's two states side by side, followed by one row of zeros."""
    n_rows, gate_width = len(schedule.forward.positions) + 1, layer.forward.input.affine.shape[1]
    start, width = work.used[0], gate_width // 3
    joined = empty(work, (n_rows, 2 * width), np.uint8)
    work.used[0] = start  # so these are the same bytes
    states = Rows(empty(work, (2 * n_rows, width), np.uint8), empty(work, 2 * n_rows, np.float32))
    for row in range(2 * n_rows):
        states.scales[row] = 1
    for unit in range(2 * width):
        joined[n_rows - 1, unit] = BYTE_ZERO
    from_input = empty(work, (len(x.distinct) or ABREAST, gate_width), np.float32)
    gates = Gates(from_input, empty(work, (ABREAST, gate_width), np.float32))
    for direction in range(2):
        run_cell(layer[direction], x, schedule[direction], states, gates)
    return Rows(joined, states.scales)


@helper
def open_gates(gates: Gates, source: int, row: int, unit: int) -> tuple[Vector, Vector, Vector]:
    from_input, from_state = gates
    width = from_input.shape[1] // 3
    reset = sigmoid(load(from_input, source, unit) + load(from_state, row, unit))
    unit += width
    update = sigmoid(load(from_input, source, unit) + load(from_state, row, unit))
    unit += width
    new = tanh(fma(reset, load(from_state, row, unit), load(from_input, source, unit)))
    return reset, update, new


@helper
def run_cell(cell: Cell, x: Inputs, sweep: Sweep, states: Rows, gates: Gates) -> None:
    direction, steps, positions, previous = sweep
    first = ready = 0
    if len(x.distinct):
        multiply(x.rows, x.distinct, cell.input, gates.from_input)
    for step in range(len(steps) - 1):
        start, stop = steps[step], steps[step + 1]
        if step == ready:  # inputs wait for no state, so several steps share one product
            while ready + 1 < len(steps) and steps[ready + 1] <= start + len(gates.from_state):
                ready += 1
            first = start
            if not len(x.distinct):
                multiply(x.rows, positions[start : steps[ready]], cell.input, gates.from_input)
        multiply(states, previous[start:stop], cell.recurrent, gates.from_state[start - first :])
        for visit in range(start, stop):
            before, after = previous[visit], 2 * positions[visit] + direction
            source = x.which[positions[visit]] if len(x.distinct) else visit - first
            for unit in range(0, states.values.shape[1], LANES):
                _, update, new = open_gates(gates, source, visit - first, unit)
                state = fma(update, load(states.values, before, unit) - new, new)
                store(states.values, after, unit, state)
