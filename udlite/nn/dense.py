"""The matrix kernel, on which nearly all of udlite's time is spent."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from udlite.arrays import Array, Floats, Ints, aligned, aligned_copy
from udlite.errors import require
from udlite.jit import address, kernel
from udlite.nn.simd import (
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
TILE_ROWS = 4
BLOCK_ROWS = 48  # the rows that share a pass over the weights
LARGEST_WEIGHT = 1023  # leaves int32 sums room for any input that a trained network makes
SCALE, BIAS = 0, 1


class Dense(NamedTuple):
    """x @ weights * affine[SCALE] + affine[BIAS]

    Integer weights hold two inputs side by side, as the processor multiplies them in pairs.
    """

    weights: Array  # float32 (inputs, outputs), or int16 (inputs / 2, outputs * 2)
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
        paired = weights.reshape(-1, 2, self.width).transpose(0, 2, 1).reshape(-1, 2 * self.width)
        affine = np.stack((self.affine[SCALE] * step / FIXED_ONE, self.affine[BIAS]))
        return Dense(aligned_copy(paired), aligned_copy(affine.astype(np.float32)))

    def check(self, inputs: int, least_outputs: int) -> None:
        require(self.affine.ndim == 2 and len(self.affine) == 2)
        require(self.width >= max(least_outputs, 1) and self.width % WIDTH_STEP == 0)
        require(self.weights.dtype == np.int16)
        require(self.weights.shape == (inputs / 2, 2 * self.width))


def padded(width: int) -> int:
    return -(-width // WIDTH_STEP) * WIDTH_STEP


def _panels(context: Any) -> int:
    """How many vectors wide a tile is: two with AVX-512, else one, to fit the registers."""
    return 2 if "+avx512bw" in context.codegen().magic_tuple()[2] else 1


@intrinsic
def _tile(_: Any, x: Any, rows: Any, weights: Any, affine: Any, out: Any, i: Any, j: Any) -> Any:
    """Compute TILE_ROWS rows of `out` from row i and column j on; return the next column."""
    if x.dtype != weights.dtype:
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

        def length(argument: int) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, args[argument])
            return builder.extract_value(array.shape, 0)

        # Rows past the end repeat the last one, so there is no code for a remainder.
        last = builder.sub(length(1), INT64(1))
        targets = [builder.add(args[5], INT64(row)) for row in range(TILE_ROWS)]
        targets = [builder.select(builder.icmp_signed("<", t, last), t, last) for t in targets]
        sources = [read(1, [target], INT64, 1) for target in targets]
        columns = [builder.add(args[6], INT64(LANES * n)) for n in range(_panels(context))]
        sums = [
            [cgutils.alloca_once_value(builder, sums_type(None)) for _ in columns] for _ in targets
        ]
        with cgutils.for_range(builder, length(2)) as loop:
            panel = [
                read(2, [loop.index, builder.mul(column, INT64(pair))], sums_type, LANES * pair)
                for column in columns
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

    return types.int64(x, rows, weights, affine, out, types.int64, types.int64), generate


@kernel
def multiply(x: Array, rows: Ints, layer: Dense, out: Floats) -> None:
    """out[i] = layer(x[rows[i]]). Integer sums are exact, so no row depends on its batch."""
    for block in range(0, len(rows), BLOCK_ROWS):
        column = following = 0
        while column < layer.affine.shape[1]:
            for row in range(block, min(block + BLOCK_ROWS, len(rows)), TILE_ROWS):
                following = _tile(x, rows, layer.weights, layer.affine, out, row, column)
            column = following
