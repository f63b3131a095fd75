"""Sixteen floats as one value inside kernels. LLVM maps them to whatever the processor has.

A uint8 array holds numbers from -1 to 1, so one kernel serves floats and bytes alike.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from udlite.kernels.jit import address, helper

LANES = 16
BYTE_ZERO, BYTE_ONE = 128, 127  # a uint8 holds x as BYTE_ZERO + x * BYTE_ONE

Vector = Any
INT32, INT64 = ir.IntType(32), ir.IntType(64)
FLOATS = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("udlite.vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, FLOATS)


VECTOR = _VectorType()


def shuffle(builder: Any, vector: Any, lanes: Any, more: Any = None) -> Any:
    """Some lanes of `vector`, or of `vector` followed by `more`."""
    mask = ir.Constant(ir.VectorType(INT32, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector if more is None else more, mask)


def broadcast(builder: Any, value: Any, lanes: int = LANES) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, 1)(None), value, INT32(0))
    return shuffle(builder, single, [0] * lanes)


def first_true(builder: Any, flags: Any) -> Any:
    """The number of lanes, if none is."""
    bits = builder.bitcast(flags, ir.IntType(flags.type.count))
    return builder.zext(builder.cttz(bits, cgutils.false_bit), INT64)


def call(builder: Any, name: str, *args: Any) -> Any:
    signature = ir.FunctionType(FLOATS, [FLOATS] * len(args))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v16f32")
    return builder.call(function, args)


def vector_pointer(context: Any, builder: Any, kind: Any, array: Any, index: list[Any]) -> Any:
    pointer = address(context, builder, kind, array, index, INT64(LANES))
    item = context.get_data_type(kind.dtype)
    return builder.bitcast(pointer, ir.VectorType(item, LANES).as_pointer())


def emit_load(context: Any, builder: Any, kind: Any, array: Any, index: list[Any]) -> Any:
    vector = builder.load(vector_pointer(context, builder, kind, array, index), align=1)
    if kind.dtype == types.uint8:
        vector = builder.fsub(builder.uitofp(vector, FLOATS), _constant(BYTE_ZERO))
        return builder.fmul(vector, _constant(1 / BYTE_ONE))
    return vector if kind.dtype == types.float32 else builder.sitofp(vector, FLOATS)


def emit_store(
    context: Any, builder: Any, kind: Any, array: Any, index: list[Any], vector: Any
) -> None:
    if kind.dtype == types.uint8:
        # Adding 1.5 * 2**23 rounds to an integer and leaves it in the low bits.
        shift = _constant(1.5 * 2**23 + BYTE_ZERO)
        vector = call(builder, "fmuladd", vector, _constant(BYTE_ONE), shift)
        vector = builder.bitcast(vector, ir.VectorType(INT32, LANES))
        vector = builder.trunc(vector, ir.VectorType(ir.IntType(8), LANES))
    builder.store(vector, vector_pointer(context, builder, kind, array, index), align=1)


def _constant(value: float) -> Any:
    return FLOATS([float(value)] * LANES)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code for an operation on vectors, where a number stands for sixteen of itself."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = [
            arg
            if kind == VECTOR
            else broadcast(builder, context.cast(builder, arg, kind, types.float32))
            for arg, kind in zip(args, signature.args, strict=True)
        ]
        return emit(builder, *vectors)

    return generate


def _overload(operation: Any, emit: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda a, b: VECTOR if VECTOR in (a, b) else None)
    for kinds in (VECTOR, VECTOR), (VECTOR, types.Number), (types.Number, VECTOR):
        lower_builtin(operation, *kinds)(_lanewise(emit))


_overload(operator.add, ir.IRBuilder.fadd)
_overload(operator.iadd, ir.IRBuilder.fadd)
_overload(operator.sub, ir.IRBuilder.fsub)
_overload(operator.mul, ir.IRBuilder.fmul)
_overload(operator.truediv, ir.IRBuilder.fdiv)


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column : column + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit_load(context, builder, array, args[0], list(args[1:]))

    return VECTOR(array, types.int64, types.int64), generate


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        emit_store(context, builder, array, args[0], list(args[1:3]), args[3])

    return types.void(array, types.int64, types.int64, VECTOR), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return VECTOR(value), _lanewise(lambda builder, vector: vector)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return VECTOR(a, b), _lanewise(_smaller)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return VECTOR(a, b), _lanewise(_larger)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""
    return VECTOR(a, b, c), _lanewise(lambda builder, *args: call(builder, "fmuladd", *args))


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return VECTOR(a), _lanewise(lambda builder, vector: call(builder, "sqrt", vector))


def _across_lanes(combine: Callable[..., Any]) -> Callable[..., Any]:
    """Code that folds a vector into a number, in the same order on every processor."""

    def emit(builder: Any, vector: Any) -> Any:
        while (count := vector.type.count) > 1:
            halves = range(count // 2), range(count // 2, count)
            vector = combine(builder, *(shuffle(builder, vector, half) for half in halves))
        return builder.extract_element(vector, INT32(0))

    return _lanewise(emit)


@intrinsic
def total(_: Any, a: Any) -> Any:
    return types.float32(a), _across_lanes(ir.IRBuilder.fadd)


@intrinsic
def largest(_: Any, a: Any) -> Any:
    return types.float32(a), _across_lanes(_larger)


@intrinsic
def first_equal(_: Any, a: Any, b: Any) -> Any:
    """The first lane in which they are equal, or LANES."""

    def emit(builder: Any, first: Any, second: Any) -> Any:
        return first_true(builder, builder.fcmp_ordered("==", first, second))

    return types.int64(a, b), _lanewise(emit)


@helper
def tanh(x: Vector) -> Vector:
    """The [5/4] Padé approximant, cut off where it reaches one. Within 0.002."""
    x = maximum(minimum(x, 3.6467), -3.6467)
    square = x * x
    return x * fma(square + 105.0, square, 945.0) / fma(fma(square, 15.0, 420.0), square, 945.0)


@helper
def sigmoid(x: Vector) -> Vector:
    return fma(tanh(x * 0.5), 0.5, 0.5)
