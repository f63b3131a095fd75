"""A layer of weights, and its product with rows of inputs."""

from typing import NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Floats, Int8s, Ints, aligned, aligned_copy
from udlite.kernels.jit import helper, kernel
from udlite.kernels.vectors import BYTE_ONE, BYTE_ZERO, LANES, largest, load, maximum, splat, store
from udlite.nn.products import DEPTH, MOST_WEIGHT, STEPS
from udlite.nn.tile import BIAS, PANEL, SCALE, TILE_ROWS, tile

WIDTH_STEP = PANEL  # every layer's width is a multiple of this
BLOCK_ROWS = 48  # the rows that share a pass over the weights


class Rows(NamedTuple):
    """A layer's inputs. Row i is values[i] * scales[i]."""

    values: Array  # uint8, or float32 in training
    scales: Floats

    @staticmethod
    def of(values: Array) -> "Rows":
        return Rows(values, np.ones(len(values), np.float32))


class Dense(NamedTuple):
    """x @ weights * affine[SCALE] + affine[BIAS]

    Byte weights are stored panel by panel, so that they are read in order, and with DEPTH inputs
    side by side, as the processor multiplies them. Their sums begin at affine[START], which makes
    up for the inputs' BYTE_ZERO.
    """

    weights: Int8s  # (outputs / PANEL, inputs / DEPTH, PANEL * DEPTH); floats are (inputs, outputs)
    affine: Floats  # (3, outputs)

    @property
    def width(self) -> int:
        return self.affine.shape[1]

    @staticmethod
    def of(weights: Floats, bias: Floats) -> "Dense":
        """In bytes."""
        n_inputs, width = weights.shape
        groups = weights.reshape(-1, STEPS, 2, 2, width)
        sums = [side.clip(0).sum((1, 3)).max((0, 1)) for side in (groups, -groups)]
        # Rounding adds up to a half to each of a group's weights.
        step = np.maximum(np.maximum(*sums), 1e-6) / (MOST_WEIGHT - STEPS)
        rounded = np.rint(weights / step)
        affine = np.stack((step / BYTE_ONE, bias, -BYTE_ZERO * rounded.sum(0)))
        panels = rounded.reshape(-1, DEPTH, width // PANEL, PANEL).transpose(2, 0, 3, 1)
        panels = panels.reshape(width // PANEL, n_inputs // DEPTH, -1).astype(np.int8)
        return Dense(aligned_copy(panels), aligned_copy(affine.astype(np.float32)))

    def in_floats(self) -> tuple[Floats, Floats]:
        """The weights and bias that `of` was given, nearly."""
        panels = self.weights.reshape(len(self.weights), -1, PANEL, DEPTH)
        weights = panels.transpose(1, 3, 0, 2).reshape(-1, self.width)
        return weights * self.affine[SCALE] * BYTE_ONE, self.affine[BIAS]

    def __call__(self, x: Rows) -> Floats:
        out = aligned((len(x.values), self.width), np.float32)
        multiply(x, np.arange(len(out)), self, out)
        return out

    def check(self, inputs: int, least_outputs: int) -> None:
        require(self.affine.ndim == 2 and len(self.affine) == 3 and inputs % WIDTH_STEP == 0)
        require(self.width >= max(least_outputs, 1) and self.width % WIDTH_STEP == 0)
        require(self.weights.shape == (self.width // PANEL, inputs // DEPTH, PANEL * DEPTH))


def padded(width: int) -> int:
    return -(-width // WIDTH_STEP) * WIDTH_STEP


@helper
def set_row(x: Rows, row: int, source: Floats, source_row: int) -> None:
    """Round a row of floats to bytes."""
    top = splat(1e-6)
    for column in range(0, source.shape[1], LANES):
        values = load(source, source_row, column)
        top = maximum(top, maximum(values, 0 - values))
    x.scales[row] = scale = largest(top)
    for column in range(0, source.shape[1], LANES):
        store(x.values, row, column, load(source, source_row, column) * (np.float32(1) / scale))


@kernel
def multiply(x: Rows, rows: Ints, layer: Dense, out: Floats) -> None:
    """out[i] = layer(x[rows[i]]). Integer sums are exact, so no row depends on its batch."""
    arrays, width = (x.values, x.scales, rows, layer.weights, layer.affine, out), out.shape[1]
    # A few rows left over are quicker one by one than as part of an idle tile.
    left_over = len(rows) % TILE_ROWS
    tiled = len(rows) - (left_over if left_over <= TILE_ROWS // 2 else 0)
    for block in range(0, tiled, BLOCK_ROWS):
        column = following = 0
        while column < width:
            for row in range(block, min(block + BLOCK_ROWS, tiled), TILE_ROWS):
                following = tile(arrays, row, column, TILE_ROWS)
            column = following
    for row in range(tiled, len(rows)):
        column = 0
        while column < width:
            column = tile(arrays, row, column, 1)
