"""Kernels against plain NumPy, and gradients against finite differences."""

import itertools

import numpy as np
from gradients import assert_gradient, new_optimizer, normal
from hypothesis import given
from hypothesis import strategies as st

from udlite.kernels.arrays import bounds_of
from udlite.kernels.vectors import FIXED_ONE
from udlite.nn.dense import Dense
from udlite.nn.embedding import sum_rows
from udlite.nn.gru import plan
from udlite.nn.layers import Linear, Lookup, Recurrent
from udlite.nn.optimizer import BETA_1, BETA_2, WARM_UP

seeds = st.integers(0, 2**31)


def fixed(x):
    return np.rint(x * FIXED_ONE).astype(np.int16)


@given(seeds, st.integers(0, 110), st.integers(1, 40), st.sampled_from([32, 64, 96]))
def test_dense_is_a_matrix_product(seed, n_rows, half_inputs, width):
    rng = np.random.default_rng(seed)
    x, weights = normal(rng, 9, 2 * half_inputs), normal(rng, 2 * half_inputs, width)
    layer, rows = Dense(weights, normal(rng, 2, width)), rng.integers(0, 9, n_rows)
    expected = x[rows] @ weights * layer.affine[0] + layer.affine[1]
    np.testing.assert_allclose(layer(x, rows), expected, atol=1e-4)
    np.testing.assert_allclose(layer.quantize()(fixed(x), rows), expected, atol=0.03)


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
    np.testing.assert_allclose(layer.forward(x, plan(bounds)), expected, atol=0.005)
    together = layer.export()(fixed(x), plan(bounds))[:-1]
    np.testing.assert_allclose(together / FIXED_ONE, expected, atol=0.01)
    alone = layer.export()(fixed(x), plan(bounds[:2]))[:-1]
    assert (alone == together[: len(alone)]).all()


def test_gradients_through_embedding_gru_and_softmax():
    optimizer = new_optimizer()
    rng, bounds = optimizer.rng, bounds_of(np.arange(25) % 5 + 1)
    keys = rng.integers(1, 12, (bounds[-1], 3)) << 30
    lookup = Lookup(optimizer, keys, 32, most=100, rarity=0.0)
    lookup.vectors.value *= 20
    gru, output = Recurrent(optimizer, 32, 32), Linear(optimizer, 64, 5)
    rows, targets = lookup.index.rows(keys), rng.integers(-1, 5, bounds[-1])

    def states():
        return gru.forward(lookup.forward(rows), plan(bounds))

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
    assert (sum_rows(vectors, rows) == (vectors[rows] * (rows >= 0)[..., None]).sum(1)).all()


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
