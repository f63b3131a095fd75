"""The innermost step of a matrix product, in the best instructions that a processor has.

A lane of a sum takes four products of an unsigned and a signed byte at each step. All versions give
the same integers.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from llvmlite import ir
from llvmlite.binding import parse_assembly
from numba.core import cgutils

from udlite.kernels.vectors import BYTE_ZERO, INT32, LANES, broadcast, call, shuffle

DEPTH = 4  # inputs in a step
# AVX2 adds up so many steps in 16 bits, two products at each. So that this cannot overflow, the
# positive weights among those products sum to no more than MOST_WEIGHT, and the negative likewise.
STEPS, MOST_WEIGHT = 4, 128

INT8, INT16 = ir.IntType(8), ir.IntType(16)
Terms = list[tuple[Any, Any]]  # for each step: the inputs as one number, and the weights
_SUM_OF_BYTES = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @sum(<16 x i8> %bytes) {
  %wide = sext <16 x i8> %bytes to <16 x i32>
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %wide)
  ret i32 %sum
}"""


class Products(NamedTuple):
    lanes: int  # in a register
    registers: int  # across a tile; more would not fit
    add: Callable[[Any, Any, Terms], Any]
    steps: int = 1  # that `add` takes at once
    is_centred: bool = False  # it takes BYTE_ZERO off the inputs itself


def features_of(codegen: Any) -> set[str]:
    """LLVM does not list ARM's dot product among a host's features, so see whether it uses it."""
    triple, _, listed = codegen.magic_tuple()
    is_arm = triple.startswith(("aarch64", "arm64"))
    has_dot = is_arm and "sdot" in codegen._tm.emit_assembly(parse_assembly(_SUM_OF_BYTES))
    return {*listed.split(","), *(["+dotprod"] if has_dot else [])}


def choose(features: set[str], is_float: bool) -> Products:
    """`features` are LLVM's names, like `+avx2`."""
    is_wide = "+avx512bw" in features
    if is_float:
        return Products(LANES, 2 if is_wide else 1, _floats)
    if is_wide and "+avx512vnni" in features:
        return Products(16, 2, _vnni)
    if "+avxvnni" in features:
        return Products(8, 2, _vnni)
    if "+avx2" in features:
        return Products(8, 2, _avx2, STEPS)
    if "+dotprod" in features:
        return Products(4, 4, _neon, is_centred=True)
    return Products(4, 4, _portable)


def _floats(builder: Any, sums: Any, terms: Terms) -> Any:
    [(value, weights)] = terms
    return call(builder, "fmuladd", broadcast(builder, value), weights, sums)


def _vnni(builder: Any, sums: Any, terms: Terms) -> Any:
    [(inputs, weights)], lanes = terms, sums.type.count
    name = f"x86.avx512.vpdpbusd.{32 * lanes}"
    return _instruction(builder, name, sums.type, sums, broadcast(builder, inputs, lanes), weights)


def _avx2(builder: Any, sums: Any, terms: Terms) -> Any:
    shorts = ir.VectorType(INT16, 16)
    pairs = (
        _instruction(builder, "x86.avx2.pmadd.ub.sw", shorts, *_as_bytes(builder, *term))
        for term in terms
    )
    short_sums, ones = reduce(builder.add, pairs), shorts([1] * 16)
    return builder.add(
        sums, _instruction(builder, "x86.avx2.pmadd.wd", sums.type, short_sums, ones)
    )


def _neon(builder: Any, sums: Any, terms: Terms) -> Any:
    inputs, weights = _as_bytes(builder, *terms[0])
    signed = builder.xor(inputs, inputs.type([-BYTE_ZERO] * inputs.type.count))
    return _instruction(builder, "aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, signed, weights)


def _portable(builder: Any, sums: Any, terms: Terms) -> Any:
    inputs, weights = _as_bytes(builder, *terms[0])
    wide = ir.VectorType(INT32, inputs.type.count)
    products = builder.mul(builder.zext(inputs, wide), builder.sext(weights, wide))
    while (count := products.type.count) > sums.type.count:
        even, odd = (shuffle(builder, products, range(first, count, 2)) for first in (0, 1))
        products = builder.add(even, odd)
    return builder.add(sums, products)


def _as_bytes(builder: Any, inputs: Any, weights: Any) -> tuple[Any, Any]:
    lanes = weights.type.count
    kind = ir.VectorType(INT8, DEPTH * lanes)
    return builder.bitcast(broadcast(builder, inputs, lanes), kind), builder.bitcast(weights, kind)


def _instruction(builder: Any, name: str, result: Any, *args: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, args)
