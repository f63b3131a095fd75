"""Trainable layers. Each `forward` remembers what its `backward` needs; d is for gradient."""

from functools import cache

import numpy as np

from udlite.kernels.arrays import Bools, Floats, Ints, aligned, aligned_copy
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, fma, load, store
from udlite.nn.dense import BIAS, SCALE, Dense, multiply, padded
from udlite.nn.embedding import Embedding, sum_rows
from udlite.nn.gru import ABREAST, NO_KINDS, BiGRU, Cell, Schedule, new_states, open_gates, sweep
from udlite.nn.optimizer import Optimizer
from udlite.text.hashing import ABSENT, Index


class Linear:
    def __init__(self, optimizer: Optimizer, inputs: int, outputs: int) -> None:
        self.outputs, width = outputs, padded(outputs)
        self.weights = optimizer.add(optimizer.rng.uniform(-1, 1, (inputs, width)) / inputs**0.5)
        self.affine = optimizer.add(_identity(width), decays=False)
        self.affine.rows = np.array([BIAS])
        self.dense = Dense(self.weights.value, self.affine.value)

    def forward(self, x: Floats) -> Floats:
        self.x = x
        return self.dense(x)

    def backward(self, dy: Floats) -> Floats:
        self.learn(self.x, dy)
        return self.transposed()(dy)

    def learn(self, x: Floats, dy: Floats) -> None:
        self.weights.gradient += _plain(dy)(x.T)
        self.affine.gradient[BIAS] += dy.sum(0)

    def export(self) -> Dense:
        """The columns that only pad the width never win."""
        self.affine.value[BIAS, self.outputs :] = -1e4
        return self.dense.quantize()

    def transposed(self) -> Dense:
        return _plain(aligned_copy(self.weights.value.T))

    def classify(
        self, x: Floats, targets: Ints, weight: float = 1.0, allowed: Ints | None = None
    ) -> Floats:
        """Learn the targets by cross-entropy, skipping negative ones, and return dx."""
        scores = self.forward(x)
        used = scores[:, : self.outputs]
        if allowed is not None:
            used[allowed == 0] = -np.inf
        used -= used.max(1, keepdims=True)
        scores[:, self.outputs :] = -np.inf
        np.exp(np.maximum(scores, -40, out=scores), out=scores)
        scores /= scores.sum(1, keepdims=True)
        scores[np.arange(len(x)), targets] -= 1
        scores *= (targets >= 0)[:, None] * np.float32(weight)
        return self.backward(scores)


class Recurrent:
    """A bidirectional GRU."""

    def __init__(self, optimizer: Optimizer, inputs: int, width: int) -> None:
        self.width = 2 * width
        self.cells = [
            (Linear(optimizer, inputs, 3 * width), Linear(optimizer, width, 3 * width))
            for _ in range(2)
        ]

    def forward(self, x: Floats, schedule: Schedule) -> Floats:
        self.x, self.schedule = x, schedule
        self.states = new_states(schedule, self.width, x.dtype)
        self.gates = aligned((2, 2, len(x), self.width // 2 * 3), np.float32)
        for direction, (from_input, from_state) in enumerate(self.cells):
            cell = Cell(from_input.dense, from_state.dense)
            sweep(x, NO_KINDS, cell, schedule, direction, self.states, self.gates[direction])
        return self.states.reshape(-1, self.width)[:-1]

    def backward(self, dy: Floats) -> Floats:
        d_states = new_states(self.schedule, self.width, dy.dtype)
        d_states[:-2] = dy.reshape(-1, self.width // 2)
        dx = np.zeros_like(self.x)
        scratch = aligned((ABREAST, self.width // 2), np.float32)
        for direction, (from_input, from_state) in enumerate(self.cells):
            d_input, d_state = self.gates[direction]
            back, visits = from_state.transposed(), np.arange(len(dy))
            _sweep_back(
                *(back, self.schedule, direction, self.states, d_states),
                *(d_input, d_state, visits, scratch),
            )
            positions = self.schedule.positions[direction]
            from_input.learn(self.x.take(positions, 0), d_input)
            from_state.learn(self.states.take(self.schedule.previous[direction], 0), d_state)
            scatter_rows(from_input.transposed()(d_input), positions[:, None], dx)
        return dx

    def export(self) -> BiGRU:
        return BiGRU(*(Cell(a.export(), b.export()) for a, b in self.cells))


class Lookup:
    """An embedding of the features that training data shows often enough."""

    def __init__(
        self,
        optimizer: Optimizer,
        keys: Ints,
        width: int,
        most: int,
        rarity: float,
    ) -> None:
        """A feature seen n times hides with chance rarity / (rarity + n), to mimic new words."""
        known, counts = np.unique(keys[keys != ABSENT], return_counts=True)
        order = np.argsort(-counts, kind="stable")  # frequent rows share the cache
        if len(order) > most:  # equally frequent features stay or go together
            order = order[: max((counts > counts[order[most]]).sum(), most // 4)]
        self.index = Index.of(known[order])
        self.hiding = (rarity / (rarity + counts[order])).astype(np.float32)
        self.rng = optimizer.rng
        self.vectors = optimizer.add(self.rng.normal(0, 0.02, (len(order), width)))

    def forward(self, rows: Ints, hidden: Bools | bool = False) -> Floats:
        hidden = hidden | (self.rng.random(rows.shape, np.float32) < self.hiding[rows])
        self.rows = np.where(hidden, -1, rows)
        return sum_rows(self.vectors.value, self.rows)

    def backward(self, dy: Floats) -> None:
        scatter_rows(dy, self.rows, self.vectors.gradient)
        touched = np.zeros(len(self.hiding) + 1, np.bool_)
        touched[self.rows] = True
        self.vectors.rows = touched[:-1].nonzero()[0]

    def export(self) -> Embedding:
        # Coarse steps lose nothing, and compress well.
        scale = max(
            float(np.abs(self.vectors.value).max()) / 127, float(self.vectors.value.std()) / 2.5
        )
        vectors = np.rint(self.vectors.value / scale).astype(np.int8)
        return Embedding(self.index, aligned_copy(vectors), scale)


@cache
def _identity(width: int) -> Floats:
    affine = np.zeros((2, width), np.float32)
    affine[SCALE] = 1
    return affine


def _plain(weights: Floats) -> Dense:
    return Dense(weights, _identity(weights.shape[1]))


@kernel
def scatter_rows(dy: Floats, rows: Ints, gradient: Floats) -> None:
    """The backward pass of `sum_rows`."""
    for item in range(len(rows)):
        for row in rows[item]:
            if row >= 0:
                for column in range(0, dy.shape[1], LANES):
                    store(
                        gradient, row, column, load(gradient, row, column) + load(dy, item, column)
                    )


@kernel
def _sweep_back(
    back: Dense,
    schedule: Schedule,
    direction: int,
    states: Floats,
    d_states: Floats,
    from_input: Floats,
    from_state: Floats,
    visits: Ints,
    scratch: Floats,
) -> None:
    """Run `sweep` in reverse, replacing the gates' inputs by their gradients."""
    positions, previous = schedule.positions[direction], schedule.previous[direction]
    width = states.shape[1]
    for step in range(len(schedule.steps) - 2, -1, -1):
        start, stop = schedule.steps[step], schedule.steps[step + 1]
        for visit in range(start, stop):
            before = previous[visit]
            for unit in range(0, width, LANES):
                reset, update, new = open_gates(from_input, visit, from_state, visit, unit)
                d_state = load(d_states, 2 * positions[visit] + direction, unit)
                d_new = d_state * (1.0 - update) * (1.0 - new * new)
                d_update = d_state * (load(states, before, unit) - new) * update * (1.0 - update)
                d_reset = d_new * load(from_state, visit, 2 * width + unit) * reset * (1.0 - reset)
                store(d_states, before, unit, fma(d_state, update, load(d_states, before, unit)))
                store(from_input, visit, unit, d_reset)
                store(from_state, visit, unit, d_reset)
                store(from_input, visit, width + unit, d_update)
                store(from_state, visit, width + unit, d_update)
                store(from_input, visit, 2 * width + unit, d_new)
                store(from_state, visit, 2 * width + unit, d_new * reset)
        multiply(from_state, visits[start:stop], back, scratch)
        for visit in range(start, stop):
            for unit in range(0, width, LANES):
                both = load(d_states, previous[visit], unit) + load(scratch, visit - start, unit)
                store(d_states, previous[visit], unit, both)
