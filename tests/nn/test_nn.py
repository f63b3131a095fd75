"""Kernels against plain NumPy, and gradients against finite differences."""

import itertools

import numpy as np
from gradients import assert_gradient, new_optimizer, normal
from hypothesis import given
from hypothesis import strategies as st

from udlite.kernels.arrays import bounds_of
from udlite.kernels.sums import MOST_TERMS
from udlite.kernels.vectors import BYTE_ONE, BYTE_ZERO
from udlite.kernels.workspace import copied, entry
from udlite.nn.dense import Dense, Rows, multiply, set_row
from udlite.nn.gru import Inputs, each_its_own, encode, schedule_of
from udlite.nn.layers import Linear, Lookup, Recurrent, choose_features, gather_rows, make_schedule
from udlite.nn.optimizer import BETA_1, BETA_2, WARM_UP
from udlite.nn.products import MOST_WEIGHT, STEPS

seeds = st.integers(0, 2**31)


def in_bytes(x):
    rows = Rows(np.empty(x.shape, np.uint8), np.empty(len(x), np.float32))
    for row in range(len(x)):
        set_row(rows, row, x, row)
    return rows


def in_floats(rows):
    return (
        (rows.values.astype(float) - BYTE_ZERO) / BYTE_ONE * rows.scales[: len(rows.values), None]
    )


@entry
def run(work, layer, x, bounds):
    return copied(encode(work, layer, each_its_own(work, x), schedule_of(work, bounds)))


@entry
def run_shared(work, layer, inputs, bounds):
    return copied(encode(work, layer, inputs, schedule_of(work, bounds)))


@given(seeds, st.lists(st.integers(1, 9), min_size=1, max_size=30))
def test_sharing_the_products_of_equal_inputs_changes_nothing(seed, lengths):
    rng, bounds = np.random.default_rng(seed), np.cumsum([0, *lengths])
    layer, x = Recurrent(new_optimizer(), 32, 32).export(), normal(rng, 40, 32)
    distinct, which = rng.permutation(40)[:25], rng.integers(0, 25, bounds[-1])
    shared = run_shared(layer, Inputs(in_bytes(x), which, distinct), bounds)
    assert (shared.values == run(layer, in_bytes(x[distinct[which]]), bounds).values).all()


@given(seeds, st.integers(0, 110), st.integers(1, 4), st.sampled_from([32, 64, 96]))
def test_dense_is_a_matrix_product(seed, n_rows, blocks, width):
    rng = np.random.default_rng(seed)
    x, weights = normal(rng, 9, 32 * blocks), normal(rng, 32 * blocks, width)
    affine, rows = normal(rng, 3, width), rng.integers(0, 9, n_rows)
    out = np.empty((n_rows, width), np.float32)
    multiply(Rows.of(x), rows, Dense(weights, affine), out)
    np.testing.assert_allclose(out, x[rows] @ weights * affine[0] + affine[1], atol=1e-4)

    layer = Dense.of(weights, affine[1])
    rounded, bias = layer.in_floats()
    multiply(in_bytes(x), rows, layer, out)
    np.testing.assert_allclose(out, in_floats(in_bytes(x))[rows] @ rounded + bias, atol=1e-4)
    np.testing.assert_allclose(rounded, weights, atol=0.03)


@given(seeds)
def test_the_largest_inputs_do_not_overflow(seed):
    rng = np.random.default_rng(seed)
    weights = np.abs(normal(rng, 64, 32)) * rng.choice([-1, 1], 32).astype(np.float32)
    layer = Dense.of(weights, np.zeros(32, np.float32))
    groups = layer.weights.reshape(-1, STEPS, 32, 2, 2).astype(int).sum((1, 4))
    assert np.abs(groups).max() <= MOST_WEIGHT
    ones = np.ones((7, 64), np.float32)
    np.testing.assert_allclose(layer(in_bytes(ones)), ones @ layer.in_floats()[0], atol=1e-3)


def plain_gru(layer, x, bounds):
    def sigmoid(value):
        return 1 / (1 + np.exp(-value))

    out = np.zeros((len(x), 2, layer.width // 2))
    for direction, (from_input, from_state) in enumerate(layer.cells):
        for start, end in itertools.pairwise(bounds):
            state = np.zeros(layer.width // 2)
            for at in range(start, end)[:: -1 if direction else 1]:
                a = np.split(x[at] @ from_input.weights.value + from_input.affine.value[1], 3)
                b = np.split(state @ from_state.weights.value + from_state.affine.value[1], 3)
                reset, update = sigmoid(a[0] + b[0]), sigmoid(a[1] + b[1])
                state = out[at, direction] = update * state + (1 - update) * np.tanh(
                    a[2] + reset * b[2]
                )
    return out.reshape(len(x), -1)


@given(seeds, st.lists(st.integers(1, 6), min_size=1, max_size=25))
def test_gru_in_floats_and_in_integers(seed, lengths):
    optimizer, bounds = new_optimizer(seed), bounds_of(np.array(lengths))
    layer, x = Recurrent(optimizer, 32, 32), normal(optimizer.rng, bounds[-1], 32)
    for parameter in optimizer.parameters:
        parameter.value[-1] += normal(optimizer.rng, parameter.value.shape[1])
    expected = plain_gru(layer, x, bounds)
    np.testing.assert_allclose(layer.forward(x, make_schedule(bounds)), expected, atol=0.005)
    together = run(layer.export(), in_bytes(x), bounds)
    np.testing.assert_allclose(in_floats(together)[:-1], expected, atol=0.04)
    alone = run(layer.export(), in_bytes(x), bounds[:2]).values[:-1]
    assert (alone == together.values[: len(alone)]).all()


def test_gradients_through_embedding_gru_and_softmax():
    optimizer = new_optimizer()
    rng, bounds = optimizer.rng, bounds_of(np.arange(25) % 5 + 1)
    keys = rng.integers(1, 12, (bounds[-1], 3)) << 32
    lookup = Lookup(optimizer, *choose_features(keys, 1, 100), 32, rarity=0.0)
    lookup.vectors.value *= 20
    gru, output = Recurrent(optimizer, 32, 32), Linear(optimizer, 64, 5)
    rows, targets = lookup.index.rows(keys), rng.integers(-1, 5, bounds[-1])

    def states():
        return gru.forward(lookup.forward(rows), make_schedule(bounds))

    def loss():
        scores = output.forward(states())[:, :5].astype(float)
        losses = np.log(np.exp(scores).sum(1)) - scores[np.arange(len(scores)), targets]
        return losses[targets >= 0].sum()

    lookup.backward(gru.backward(output.classify(states(), targets)))
    for parameter in optimizer.parameters:
        rows_learnt = slice(None) if len(parameter.rows) > 1 else slice(1, 2)
        assert_gradient(loss, parameter.value[rows_learnt], parameter.gradient[rows_learnt], rng)


@given(seeds)
def test_sum_rows_skips_negative_rows(seed):
    rng = np.random.default_rng(seed)
    vectors, rows = rng.integers(-127, 128, (7, 64), np.int8), rng.integers(-1, 7, (5, 4))
    assert (gather_rows(vectors, rows) == (vectors[rows] * (rows >= 0)[..., None]).sum(1)).all()


def test_the_largest_sums_of_bytes_are_exact():
    vectors, rows = np.array([[-128, 127] * 16], np.int8), np.zeros((1, MOST_TERMS), np.int64)
    assert (gather_rows(vectors, rows) == vectors.astype(int) * MOST_TERMS).all()


def test_adam_step():
    optimizer = new_optimizer()
    parameter = optimizer.add(normal(optimizer.rng, 3, 32))
    before, gradient = parameter.value.copy(), normal(optimizer.rng, 3, 32)
    parameter.gradient[...], parameter.rows = gradient, np.array([0, 2])
    optimizer.step(WARM_UP)
    expected = (
        before * (1 - 0.01 * 0.1) - 0.01 * np.sign(gradient) * (1 - BETA_1) / (1 - BETA_2) ** 0.5
    )
    expected[1] = before[1]
    np.testing.assert_allclose(parameter.value, expected, atol=1e-4)
    assert not parameter.gradient[[0, 2]].any()


def test_gradient_of_a_set_of_right_answers():
    optimizer = new_optimizer()
    output, x = Linear(optimizer, 32, 5), normal(optimizer.rng, 9, 32)
    right = optimizer.rng.integers(1, 32, 9)

    def loss():
        chances = output.chances(x)[:, :5].astype(float)
        return -np.log((chances * (right[:, None] >> np.arange(5) & 1)).sum(1)).sum()

    assert_gradient(loss, x, output.confine(x, right), optimizer.rng)
