"""Finite differences."""

import numpy as np
import pytest
from hypothesis import strategies as st

from udlite.nn.optimizer import Optimizer

seeds = st.integers(0, 2**31)


def normal(rng, *shape):
    return rng.normal(0, 0.5, shape).astype(np.float32)


def new_optimizer(seed=0):
    return Optimizer(np.random.default_rng(seed), 0.01, 0.1)


def assert_gradient(loss, value, gradient, rng, step=0.01):
    """Along a random direction, which checks every entry at once."""
    direction = np.sign(gradient) * rng.random(value.shape, np.float32) + normal(rng, *value.shape)
    original, slopes = value.copy(), []
    direction *= step / np.sqrt(np.linalg.norm(direction))
    for sign in 1, -1:
        value[...] = original + sign * direction
        slopes.append(loss())
    value[...] = original
    assert (slopes[0] - slopes[1]) / 2 == pytest.approx((gradient * direction).sum(), rel=0.03)
