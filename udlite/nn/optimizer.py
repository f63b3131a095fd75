"""Parameters, dropout and AdamW (Loshchilov and Hutter, 2019)."""

import numpy as np

from udlite.kernels.arrays import Floats, Ints, aligned, aligned_copy
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, fma, load, splat, sqrt, store

BETA_1, BETA_2, EPSILON = 0.9, 0.95, 1e-6
WARM_UP = 0.04  # of training


def share_of_rate(progress: float) -> float:
    """The rate warms up, then falls to zero at progress 1."""
    return min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))


class Parameter:
    """A matrix with its gradient. `rows` are those that the next step updates."""

    def __init__(self, value: np.ndarray, decays: bool = True) -> None:
        self.value: Floats = aligned_copy(value.astype(np.float32))
        state = aligned((3, *value.shape), np.float32)
        state[...] = 0
        self.gradient, self.mean, self.variance = state
        self.rows: Ints = np.arange(len(value))
        self.decays, self.pace = decays, 1.0  # the latter multiplies the rate


class Optimizer:
    """Owns a network's parameters and its randomness."""

    def __init__(self, rng: np.random.Generator, rate: float, decay: float) -> None:
        self.rng, self.rate, self.decay = rng, rate, decay
        self.parameters: list[Parameter] = []
        self._masks: dict[float, Floats] = {}

    def add(self, value: np.ndarray, decays: bool = True) -> Parameter:
        self.parameters.append(Parameter(value, decays))
        return self.parameters[-1]

    def mask(self, shape: tuple[int, ...], dropout: float) -> Floats:
        """A dropout mask, cut from a pool, as drawing each would take a tenth of the time."""
        size = shape[0] * shape[1]
        if len(self._masks.get(dropout, ())) < 2 * size:
            kept = self.rng.random(max(1 << 19, 2 * size), np.float32) >= dropout
            self._masks[dropout] = (kept / (1 - dropout)).astype(np.float32)
        pool = self._masks[dropout]
        start = self.rng.integers(len(pool) - size)
        return pool[start : start + size].reshape(shape)

    def step(self, progress: float) -> None:
        """Apply and clear the gradients."""
        rate = self.rate * share_of_rate(progress)
        for p in self.parameters:
            kept = 1 - rate * self.decay * p.decays
            _adam(p.value, p.gradient, p.mean, p.variance, p.rows, rate * p.pace, kept)


@kernel
def _adam(
    value: Floats,
    gradient: Floats,
    mean: Floats,
    variance: Floats,
    rows: Ints,
    rate: float,
    kept: float,
) -> None:
    for row in rows:
        for column in range(0, value.shape[1], LANES):
            slope = load(gradient, row, column)
            # The tiny terms keep idle moments from turning denormal, which is slow.
            first = fma(load(mean, row, column), BETA_1, fma(slope, 1 - BETA_1, 1e-20))
            second = fma(load(variance, row, column), BETA_2, fma(slope * slope, 1 - BETA_2, 1e-20))
            change = first * -rate / (sqrt(second) + EPSILON)
            store(value, row, column, fma(load(value, row, column), kept, change))
            store(mean, row, column, first)
            store(variance, row, column, second)
            store(gradient, row, column, splat(0))
