"""Add up scattered stretches of an array, as embeddings and the tagger's weights need."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple
from numba.extending import intrinsic

from udlite.kernels.vectors import FLOATS, INT64, LANES, VECTOR, broadcast, shuffle

MOST_TERMS = 256  # bytes are added in 16 bits


@intrinsic(prefer_literal=True)
def sum_stretches(_: Any, array: Any, starts: Any, step: Any, column: Any, count: Any) -> Any:
    """`count` vectors: the sum of array.flat[start * step + column :] over all starts from 0 up."""
    if not isinstance(count, types.IntegerLiteral):
        return None
    size, is_float = count.literal_value * LANES, array.dtype == types.float32
    result = UniTuple(VECTOR, count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        places = context.make_array(starts)(context, builder, args[1])
        bits = ir.VectorType(ir.IntType(array.dtype.bitwidth), size)
        wide = ir.VectorType(ir.FloatType() if is_float else ir.IntType(16), size)
        widen, add = (builder.bitcast, builder.fadd) if is_float else (builder.sext, builder.add)

        cell = cgutils.alloca_once_value(builder, wide(None))
        with cgutils.for_range(builder, places.nitems) as loop:
            start = builder.load(builder.gep(places.data, [loop.index]))
            # A mask beats a branch that cannot be predicted.
            is_present = builder.icmp_signed(">=", start, INT64(0))
            mask = broadcast(builder, builder.sext(is_present, bits.element), size)
            start = builder.select(is_present, start, INT64(0))
            at = builder.add(builder.mul(start, args[2]), args[3])
            if context.enable_boundscheck:
                last = builder.add(at, INT64(size - 1))
                cgutils.do_boundscheck(context, builder, last, source.nitems)
            pointer = builder.bitcast(builder.gep(source.data, [at]), bits.as_pointer())
            term = widen(builder.and_(builder.load(pointer, align=1), mask), wide)
            builder.store(add(builder.load(cell), term), cell)

        sums = builder.load(cell)
        parts = [shuffle(builder, sums, range(at, at + LANES)) for at in range(0, size, LANES)]
        parts = parts if is_float else [builder.sitofp(part, FLOATS) for part in parts]
        return context.make_tuple(builder, result, parts)

    return result(array, starts, types.int64, types.int64, count), generate
