"""Trainable layers. Each `forward` remembers what its `backward` needs; d is for gradient."""

from functools import cache

import numpy as np

from udlite.kernels.arrays import Array, Bools, Floats, Ints, aligned, aligned_copy
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, fma, load, store
from udlite.kernels.workspace import Workspace, copied, empty, entry
from udlite.nn.dense import Dense, Rows, multiply, padded
from udlite.nn.embedding import Embedding, sum_rows
from udlite.nn.gru import (
    ABREAST,
    BiGRU,
    Cell,
    Gates,
    Inputs,
    Schedule,
    Sweep,
    open_gates,
    run_cell,
    schedule_of,
)
from udlite.nn.optimizer import Optimizer
from udlite.nn.tile import BIAS, SCALE
from udlite.text.hashing import ABSENT, Index, key_counts

PRUNING_POWER = 0.5
OFTEN = 50  # the count that is assumed for a trained model's features
NEVER = -1e4  # the score of a column that only pads the width


class Linear:
    def __init__(self, optimizer: Optimizer, inputs: int, outputs: int) -> None:
        self.outputs, width = outputs, padded(outputs)
        self.weights = optimizer.add(optimizer.rng.uniform(-1, 1, (inputs, width)) / inputs**0.5)
        self.affine = optimizer.add(_identity(width), decays=False)
        self.affine.rows = np.array([BIAS])
        self.dense = Dense(self.weights.value, self.affine.value)  # type: ignore[arg-type]

    def take_over(self, layer: Dense) -> None:
        """Start from a trained layer, which may have fewer outputs. New ones start as its mean."""
        weights, bias = layer.in_floats()
        used = (bias > NEVER).nonzero()[0]
        self.weights.value[:, : self.outputs] = weights[:, used].mean(1, keepdims=True)
        self.affine.value[BIAS, : self.outputs] = bias[used].mean()
        self.weights.value[:, used], self.affine.value[BIAS, used] = weights[:, used], bias[used]

    def forward(self, x: Floats) -> Floats:
        self.x = x
        return self.dense(Rows.of(x))

    def backward(self, dy: Floats) -> Floats:
        self.learn(self.x, dy)
        return self.transposed()(Rows.of(dy))

    def learn(self, x: Floats, dy: Floats) -> None:
        self.weights.gradient += _plain(dy)(Rows.of(x.T))
        self.affine.gradient[BIAS] += dy.sum(0)

    def export(self) -> Dense:
        is_used = np.arange(self.dense.width) < self.outputs
        return Dense.of(self.weights.value, np.where(is_used, self.affine.value[BIAS], NEVER))

    def transposed(self) -> Dense:
        return _plain(aligned_copy(self.weights.value.T))

    def classify(
        self, x: Floats, targets: Ints, weight: Floats | float = 1.0, allowed: Ints | None = None
    ) -> Floats:
        """Learn the targets by cross-entropy, skipping negative ones, and return dx."""
        slopes = self.chances(x, allowed)
        slopes[np.arange(len(x)), targets] -= 1
        slopes *= ((targets >= 0) * weight).astype(np.float32)[:, None]
        return self.backward(slopes)

    def confine(self, x: Floats, right: Ints) -> Floats:
        """Learn to choose some output whose bit is set in `right`, and return dx."""
        slopes = self.chances(x)
        wanted = slopes[:, : self.outputs] * _unpack(right, self.outputs)
        slopes[:, : self.outputs] -= wanted / wanted.sum(1, keepdims=True)
        return self.backward(slopes)

    def chances(self, x: Floats, allowed: Ints | None = None) -> Floats:
        """The softmax over the outputs, or over those whose bits are set in `allowed`."""
        scores = self.forward(x)
        used = scores[:, : self.outputs]
        if allowed is not None:
            used[~_unpack(allowed, self.outputs)] = -np.inf
        used -= used.max(1, keepdims=True)
        scores[:, self.outputs :] = -np.inf
        np.exp(np.maximum(scores, -40, out=scores), out=scores)
        scores /= scores.sum(1, keepdims=True)
        return scores


class Recurrent:
    """A bidirectional GRU."""

    def __init__(self, optimizer: Optimizer, inputs: int, width: int) -> None:
        self.width = 2 * width
        self.cells = [
            (Linear(optimizer, inputs, 3 * width), Linear(optimizer, width, 3 * width))
            for _ in range(2)
        ]

    def take_over(self, layer: BiGRU) -> None:
        for linears, cell in zip(self.cells, layer, strict=True):
            for linear, dense in zip(linears, cell, strict=True):
                linear.take_over(dense)

    def forward(self, x: Floats, schedule: Schedule) -> Floats:
        self.x, self.schedule, self.states = x, schedule, self._new_states(len(x))
        shape = 2, 2, len(x), self.width // 2 * 3
        self.gates = [Gates(*pair) for pair in aligned(shape, np.float32)]
        inputs = Inputs(Rows.of(x), *np.zeros((2, 0), np.int64))
        for (from_input, from_state), sweep, gates in zip(
            self.cells, schedule, self.gates, strict=True
        ):
            cell = Cell(from_input.dense, from_state.dense)
            run_cell(cell, inputs, sweep, Rows.of(self.states), gates)
        return self.states.reshape(-1, self.width)[:-1]

    def backward(self, dy: Floats) -> Floats:
        d_states, dx = self._new_states(len(dy)), np.zeros_like(self.x)
        d_states[:-2] = dy.reshape(-1, self.width // 2)
        for (from_input, from_state), sweep, gates in zip(
            self.cells, self.schedule, self.gates, strict=True
        ):
            _run_cell_back(from_state.transposed(), sweep, self.states, d_states, gates)
            from_input.learn(self.x.take(sweep.positions, 0), gates.from_input)
            from_state.learn(self.states.take(sweep.previous, 0), gates.from_state)
            d_visits = from_input.transposed()(Rows.of(gates.from_input))
            scatter_rows(d_visits, sweep.positions[:, None], dx)
        return dx

    def export(self) -> BiGRU:
        return BiGRU(*(Cell(a.export(), b.export()) for a, b in self.cells))

    def _new_states(self, n_positions: int) -> Floats:
        states = aligned((2 * n_positions + 2, self.width // 2), np.float32)
        states[-2:] = 0
        return states


class Lookup:
    """An embedding of some features."""

    def __init__(
        self, optimizer: Optimizer, keys: Ints, counts: Array, width: int, rarity: float
    ) -> None:
        """A feature seen n times hides with chance rarity / (rarity + n), to mimic new words."""
        self.index, self.rng = Index.of(keys), optimizer.rng
        self.counts, self.is_kept = counts, np.ones(len(keys), np.bool_)
        self.hiding = (rarity / (rarity + counts)).astype(np.float32)
        self.vectors = optimizer.add(self.rng.normal(0, 0.02, (len(keys), width)))

    def take_over(self, embedding: Embedding) -> None:
        keys, rows = embedding.features.items()
        self.vectors.value[self.index.rows(keys)] = embedding.vectors[rows] * embedding.scale

    def prune(self, most: int) -> None:
        """Hide for good all but the features that have the most effect on all the data."""
        effects = (self.vectors.value**2).sum(1) * self.counts**PRUNING_POWER
        self.is_kept[np.argsort(-effects, kind="stable")[most:]] = False
        self.hiding[~self.is_kept] = 1

    def forward(self, rows: Ints, hidden: Bools | bool = False) -> Floats:
        hidden = hidden | (self.rng.random(rows.shape, np.float32) < self.hiding[rows])
        self.rows = np.where(hidden, -1, rows)
        return gather_rows(self.vectors.value, self.rows)

    def backward(self, dy: Floats) -> None:
        scatter_rows(dy, self.rows, self.vectors.gradient)
        touched = np.zeros(len(self.hiding) + 1, np.bool_)
        touched[self.rows] = True
        self.vectors.rows = touched[:-1].nonzero()[0]

    def export(self, steps: float) -> Embedding:
        """With so many steps to a standard deviation. Coarse ones compress well."""
        keys, rows = self.index.items()  # in this order, the rows take no room in a file
        keys, values = keys[self.is_kept[rows]], self.vectors.value[rows[self.is_kept[rows]]]
        scale = max(float(np.abs(values).max()) / 127, float(values.std()) / steps)
        vectors = aligned_copy(np.rint(values / scale).astype(np.int8))
        return Embedding(Index.of(keys), vectors, scale)


def choose_features(
    keys: Ints, counts: Array | int, most: int, base: Embedding | None = None
) -> tuple[Ints, Array]:
    """All of the base's, and up to `most` of the commonest others, with how often each was seen.

    The commonest come first, so that their rows share the cache.
    """
    keys, counts = key_counts(keys, counts)
    order = np.argsort(-counts, kind="stable")
    order = order[keys[order] != ABSENT]
    if len(order) > most:  # equally frequent features stay or go together
        order = order[: max((counts[order] > counts[order[most]]).sum(), most // 4)]
    if base is None:
        return keys[order], counts[order]
    known, order = base.features.items()[0], order[base.features.rows(keys[order]) < 0]
    return np.append(known, keys[order]), np.append(np.full(len(known), OFTEN), counts[order])


@entry
def make_schedule(work: Workspace, bounds: Ints) -> Schedule:
    return copied(schedule_of(work, bounds))


def gather_rows(vectors: Floats, rows: Ints) -> Floats:
    """Sum vectors[rows[i]] for each i, skipping negative rows."""
    out = aligned((len(rows), vectors.shape[1]), np.float32)
    sum_rows(vectors, rows, out)
    return out


def _unpack(bits: Ints, count: int) -> Bools:
    return bits[:, None] >> np.arange(count) & 1 == 1


@cache
def _identity(width: int) -> Floats:
    affine = np.zeros((3, width), np.float32)
    affine[SCALE] = 1
    return affine


def _plain(weights: Array) -> Dense:
    return Dense(weights, _identity(weights.shape[1]))


@kernel
def scatter_rows(dy: Floats, rows: Ints, gradient: Floats) -> None:
    """The backward pass of `gather_rows`."""
    for item in range(len(rows)):
        for row in rows[item]:
            if row >= 0:
                for column in range(0, dy.shape[1], LANES):
                    store(
                        gradient, row, column, load(gradient, row, column) + load(dy, item, column)
                    )


@entry
def _run_cell_back(
    work: Workspace, back: Dense, sweep: Sweep, states: Floats, d_states: Floats, gates: Gates
) -> None:
    """`run_cell` in reverse, which replaces the gates' inputs by their gradients."""
    (direction, steps, positions, previous), (from_input, from_state) = sweep, gates
    width = states.shape[1]
    visits, d_before = empty(work, ABREAST, np.int64), empty(work, (ABREAST, width), np.float32)
    ones = empty(work, ABREAST, np.float32)
    for lane in range(ABREAST):
        visits[lane], ones[lane] = lane, 1
    for step in range(len(steps) - 2, -1, -1):
        start, stop = steps[step], steps[step + 1]
        for visit in range(start, stop):
            before = previous[visit]
            for unit in range(0, width, LANES):
                reset, update, new = open_gates(gates, visit, visit, unit)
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
        multiply(Rows(from_state[start:stop], ones), visits[: stop - start], back, d_before)
        for visit in range(start, stop):
            for unit in range(0, width, LANES):
                both = load(d_states, previous[visit], unit) + load(d_before, visit - start, unit)
                store(d_states, previous[visit], unit, both)
