"""The matrix kernel, on which nearly all of udlite's time is spent."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from udlite.errors import require
from udlite.kernels.arrays import Array, Floats, Ints, aligned, aligned_copy
from udlite.kernels.jit import address, kernel
from udlite.kernels.vectors import (
    FIXED_ONE,
    FLOATS,
    INT32,
    INT64,
    LANES,
    broadcast,
    call,
    emit_load,
    emit_store,
    shuffle,
)

WIDTH_STEP = 2 * LANES  # every layer's width is a multiple of this
TILE_ROWS = 6
BLOCK_ROWS = 48  # the rows that share a pass over the weights
LARGEST_WEIGHT = 1023  # leaves int32 sums room for any input that a trained network makes
SCALE, BIAS = 0, 1


class Dense(NamedTuple):
    """x @ weights * affine[SCALE] + affine[BIAS]

    Integer weights are stored panel by panel, so that they are read in order, and with two inputs
    side by side, as the processor multiplies them in pairs.
    """

    weights: Array  # float32 (inputs, outputs), or int16 (outputs / 32, inputs / 2, 32 * 2)
    affine: Floats  # (2, outputs)

    @property
    def width(self) -> int:
        return self.affine.shape[1]

    def __call__(self, x: Array, rows: Ints | None = None) -> Floats:
        rows = np.arange(len(x)) if rows is None else rows
        out = aligned((len(rows), self.width), np.float32)
        multiply(x, rows, self, out)
        return out

    def quantize(self) -> "Dense":
        step = np.maximum(np.abs(self.weights).max(0), 1e-6) / LARGEST_WEIGHT
        weights = np.rint(self.weights / step).astype(np.int16)
        panels = weights.reshape(-1, 2, self.width // WIDTH_STEP, WIDTH_STEP).transpose(2, 0, 3, 1)
        paired = panels.reshape(len(panels), -1, 2 * WIDTH_STEP)
        affine = np.stack((self.affine[SCALE] * step / FIXED_ONE, self.affine[BIAS]))
        return Dense(aligned_copy(paired), aligned_copy(affine.astype(np.float32)))

    def check(self, inputs: int, least_outputs: int) -> None:
        require(self.affine.ndim == 2 and len(self.affine) == 2)
        require(self.width >= max(least_outputs, 1) and self.width % WIDTH_STEP == 0)
        require(self.weights.dtype == np.int16)
        require(self.weights.shape == (self.width // WIDTH_STEP, inputs / 2, 2 * WIDTH_STEP))


def padded(width: int) -> int:
    return -(-width // WIDTH_STEP) * WIDTH_STEP


def _tile_vectors(context: Any, height: int) -> int:
    """How many vectors wide a tile is: enough to keep the processor busy, and fit its registers."""
    if height == 1:
        return 6
    return 2 if "+avx512bw" in context.codegen().magic_tuple()[2] else 1


@intrinsic(prefer_literal=True)
def _tile(
    _: Any, x: Any, rows: Any, weights: Any, affine: Any, out: Any, i: Any, j: Any, height: Any
) -> Any:
    """Compute `height` rows of `out` from row i and column j on; return the next column."""
    if x.dtype != weights.dtype or not isinstance(height, types.IntegerLiteral):
        return None
    pair = 2 if weights.dtype == types.int16 else 1
    sums_type = ir.VectorType(INT32, LANES) if pair == 2 else FLOATS
    shorts, wide = (ir.VectorType(item, 2 * LANES) for item in (ir.IntType(16), INT32))

    def accumulate(builder: Any, sums: Any, value: Any, weight: Any) -> Any:
        if pair == 1:
            return call(builder, "fmuladd", value, weight, sums)
        # LLVM knows this shape as one instruction (pmaddwd, vpdpwssd) where there is one.
        products = builder.mul(
            *(builder.sext(builder.bitcast(v, shorts), wide) for v in (value, weight))
        )
        even, odd = (shuffle(builder, products, range(first, 2 * LANES, 2)) for first in (0, 1))
        return builder.add(sums, builder.add(even, odd))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(argument: int, index: list[Any], kind: Any, count: int) -> Any:
            array = signature.args[argument], args[argument]
            pointer = address(context, builder, *array, index, INT64(count))
            return builder.load(builder.bitcast(pointer, kind.as_pointer()), align=1)

        def length(argument: int, axis: int = 0) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, args[argument])
            return builder.extract_value(array.shape, axis)

        def place(step: Any, column: Any) -> list[Any]:
            if pair == 1:
                return [step, column]
            within = builder.mul(builder.urem(column, INT64(WIDTH_STEP)), INT64(pair))
            return [builder.udiv(column, INT64(WIDTH_STEP)), step, within]

        def count_up(first: Any, count: int, step: int, end: Any) -> list[Any]:
            """Places past the end repeat the last one, so there is no code for a remainder."""
            last = builder.sub(end, INT64(step))
            places = (builder.add(first, INT64(step * n)) for n in range(count))
            return [builder.select(builder.icmp_signed("<", at, last), at, last) for at in places]

        targets = count_up(args[5], height.literal_value, 1, length(1))
        sources = [read(1, [target], INT64, 1) for target in targets]
        columns = count_up(args[6], _tile_vectors(context, len(targets)), LANES, length(3, 1))
        sums = [
            [cgutils.alloca_once_value(builder, sums_type(None)) for _ in columns] for _ in targets
        ]
        with cgutils.for_range(builder, length(2, pair - 1)) as loop:
            panel = [
                read(2, place(loop.index, column), sums_type, LANES * pair) for column in columns
            ]
            for source, row_sums in zip(sources, sums, strict=True):
                index = [source, builder.mul(loop.index, INT64(pair))]
                value = broadcast(builder, read(0, index, sums_type.element, pair))
                for weight, cell in zip(panel, row_sums, strict=True):
                    builder.store(accumulate(builder, builder.load(cell), value, weight), cell)
        for n, column in enumerate(columns):
            scale, bias = (
                emit_load(context, builder, affine, args[3], [INT64(row), column])
                for row in (SCALE, BIAS)
            )
            for target, row_sums in zip(targets, sums, strict=True):
                result = builder.load(row_sums[n])
                result = builder.sitofp(result, FLOATS) if pair == 2 else result
                result = call(builder, "fmuladd", result, scale, bias)
                emit_store(context, builder, out, args[4], [target, column], result)
        return builder.add(columns[-1], INT64(LANES))

    return types.int64(x, rows, weights, affine, out, types.int64, types.int64, height), generate


@kernel
def multiply(x: Array, rows: Ints, layer: Dense, out: Floats) -> None:
    """out[i] = layer(x[rows[i]]). Integer sums are exact, so no row depends on its batch."""
    weights, affine = layer
    # A few rows left over are quicker one by one than as part of an idle tile.
    tiled = len(rows) - (len(rows) % TILE_ROWS if len(rows) % TILE_ROWS <= TILE_ROWS // 2 else 0)
    for block in range(0, tiled, BLOCK_ROWS):
        column = following = 0
        while column < affine.shape[1]:
            for row in range(block, min(block + BLOCK_ROWS, tiled), TILE_ROWS):
                following = _tile(x, rows, weights, affine, out, row, column, TILE_ROWS)
            column = following
    for row in range(tiled, len(rows)):
        column = 0
        while column < affine.shape[1]:
            column = _tile(x, rows, weights, affine, out, row, column, 1)
