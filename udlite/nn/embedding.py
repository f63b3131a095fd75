"""A position's input is the sum of its features' vectors."""

from typing import NamedTuple

from udlite.errors import require
from udlite.kernels.arrays import Array, Floats, Int8s, Ints
from udlite.kernels.jit import helper, kernel
from udlite.kernels.sums import sum_stretches
from udlite.kernels.vectors import LANES, store
from udlite.nn.dense import WIDTH_STEP
from udlite.text.hashing import Index, find


class Embedding(NamedTuple):
    features: Index
    vectors: Int8s  # (features, width)
    scale: float

    @property
    def width(self) -> int:
        return self.vectors.shape[1]

    def check(self) -> None:
        require(self.vectors.ndim == 2 and self.vectors.size and self.width % WIDTH_STEP == 0)
        self.features.check(len(self.vectors))


@kernel
def embed(embedding: Embedding, keys: Ints, out: Floats) -> None:
    """Sum the vectors of each row of keys, in units of `scale`. Keys are overwritten."""
    for item in range(len(keys)):  # a loop of its own, in which cache misses overlap
        for feature in range(keys.shape[1]):
            keys[item, feature] = find(embedding.features, keys[item, feature])
    sum_rows(embedding.vectors, keys, out)


@helper
def sum_rows(vectors: Array, rows: Ints, out: Floats) -> None:
    """out[i] is the sum of vectors[rows[i]], without the negative rows."""
    for item in range(len(rows)):
        for column in range(0, out.shape[1], 2 * LANES):
            low, high = sum_stretches(vectors, rows[item], vectors.shape[1], column, 2)
            store(out, item, column, low)
            store(out, item, column + LANES, high)
