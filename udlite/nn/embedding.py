"""A position's input is the sum of its features' vectors."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Floats, Int8s, Int16s, Ints, aligned
from udlite.kernels.jit import kernel
from udlite.kernels.vectors import LANES, load, splat, store
from udlite.nn.dense import WIDTH_STEP
from udlite.text.hashing import Index


class Embedding(NamedTuple):
    features: Index
    vectors: Int8s  # (features, width)
    scale: float

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def sums(self, keys: Ints) -> Floats:
        """The summed vectors of each row of keys, in units of `scale`."""
        return sum_rows(self.vectors, self.features.rows(keys))

    def add(self, first: Floats, rows: Ints, second: Floats, second_rows: Ints) -> Int16s:
        """first[rows] + second[second_rows], two results of `sums`, as a network's input."""
        out = aligned((len(rows), self.width), np.int16)
        _add(first, rows, second, second_rows, self.scale, out)
        return out

    def check(self) -> None:
        require(self.vectors.ndim == 2 and self.vectors.size and self.width % WIDTH_STEP == 0)
        self.features.check(len(self.vectors))


def sum_rows(vectors: Array, rows: Ints) -> Floats:
    """Sum vectors[rows[i]] for each i, skipping negative rows."""
    out = aligned((len(rows), vectors.shape[1]), np.float32)
    _sum_rows(vectors, rows, out)
    return out


@kernel
def _sum_rows(vectors: Array, rows: Ints, out: Floats) -> None:
    for item in range(len(rows)):
        for column in range(0, out.shape[1], 2 * LANES):
            low = high = splat(0)
            for feature in range(rows.shape[1]):
                row = rows[item, feature]
                # Multiplying beats a branch that cannot be predicted.
                present, row = np.float32(row >= 0), max(row, 0)
                low += load(vectors, row, column) * present
                high += load(vectors, row, column + LANES) * present
            store(out, item, column, low)
            store(out, item, column + LANES, high)


@kernel
def _add(
    first: Floats, rows: Ints, second: Floats, second_rows: Ints, scale: float, out: Int16s
) -> None:
    for item in range(len(out)):
        for column in range(0, out.shape[1], LANES):
            both = load(first, rows[item], column) + load(second, second_rows[item], column)
            store(out, item, column, both * scale)
