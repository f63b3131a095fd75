"""Look at 64 bytes at once, with a bit for each."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from udlite.kernels.arrays import Bytes
from udlite.kernels.jit import address, kernel
from udlite.kernels.vectors import INT64, broadcast
from udlite.text.strings import NEWLINE

GROUP = 64  # bytes


@intrinsic
def places_of(_: Any, data: Any, at: Any, byte: Any) -> Any:
    """Bit i says whether data[at + i] is this byte."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(ir.IntType(8), GROUP)
        pointer = address(context, builder, data, args[0], [args[1]], INT64(GROUP))
        group = builder.load(builder.bitcast(pointer, kind.as_pointer()), align=1)
        wanted = broadcast(builder, builder.trunc(args[2], kind.element), GROUP)
        return builder.bitcast(builder.icmp_unsigned("==", group, wanted), INT64)

    return types.int64(data, types.int64, types.int64), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), generate


@intrinsic
def _count_bits(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), generate


@kernel
def count_lines(data: Bytes) -> int:
    count, rest = 0, len(data) - len(data) % GROUP
    for at in range(0, rest, GROUP):
        count += _count_bits(places_of(data, at, NEWLINE))
    for at in range(rest, len(data)):
        count += data[at] == NEWLINE
    return count
