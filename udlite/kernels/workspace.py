"""Memory for kernels, so that one call from Python can run a whole stage.

Each thread has one workspace. Kernels take arrays from it with `empty` and `zeros`, and all of it
is free again when the call ends. So what a kernel returns must be `copied` out.
"""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import BaseNamedTuple, BaseTuple, UniTuple
from numba.extending import box, intrinsic, models, register_model
from numba.np.arrayobj import populate_array
from numba.np.numpy_support import as_dtype

from udlite.kernels.arrays import CACHE_LINE, Bytes, Ints, aligned
from udlite.kernels.jit import kernel
from udlite.kernels.pinned import pinned

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

USUAL_BYTES = 1 << 26  # pages that are never touched cost nothing
INT64 = ir.IntType(64)


class Workspace(NamedTuple):
    memory: Bytes
    used: Ints  # (1,) bytes; setting it back frees what was taken since

    @staticmethod
    def of_size(size: int) -> "Workspace":
        return pinned(Workspace(aligned((size,), np.uint8), np.zeros(1, np.int64)))


class _Full(Exception):
    pass


class _Thread(threading.local):
    def __init__(self) -> None:
        self.workspace = Workspace.of_size(USUAL_BYTES)


_thread = _Thread()


def entry(
    function: Callable[Concatenate[Workspace, Arguments], Result],
) -> Callable[Arguments, Result]:
    """A kernel that Python calls without its first argument, the workspace.

    If that runs out, the call starts again in a larger one. So take memory before changing an
    argument.
    """
    compiled: Callable[..., Result] = kernel(function)

    @wraps(function)
    def call(*args: Any) -> Result:
        work = _thread.workspace
        while True:
            work.used[0] = 0
            try:
                return compiled(work, *args)
            except _Full:
                work = Workspace.of_size(2 * work.used[0])

    return call  # type: ignore[return-value]


def _allocator(clears: bool) -> Any:
    @intrinsic
    def allocate(_: Any, work: Any, shape: Any, dtype: Any) -> Any:
        n_axes = len(shape) if isinstance(shape, BaseTuple) else 1
        shape = UniTuple(types.int64, n_axes) if n_axes > 1 else types.int64
        result = types.Array(dtype.dtype, n_axes, "C")

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            memory, used = (
                context.make_array(kind)(context, builder, value)
                for kind, value in zip(work, cgutils.unpack_tuple(builder, args[0]), strict=True)
            )
            lengths = cgutils.unpack_tuple(builder, args[1]) if n_axes > 1 else [args[1]]
            strides = [INT64(context.get_abi_sizeof(context.get_data_type(result.dtype)))]
            for length in reversed(lengths):
                strides.insert(0, builder.mul(length, strides[0]))
            size, start = strides.pop(0), builder.load(used.data)
            end = builder.add(builder.add(start, size), INT64(CACHE_LINE - 1))
            end = builder.and_(end, INT64(-CACHE_LINE))
            builder.store(end, used.data)
            with cgutils.if_unlikely(builder, builder.icmp_signed(">", end, memory.nitems)):
                context.call_conv.return_user_exc(builder, _Full)
            data = builder.gep(memory.data, [start])
            if clears:
                cgutils.memset(builder, data, size, 0)
            array = context.make_array(result)(context, builder)
            data = builder.bitcast(data, array.data.type)
            return populate_array(array, data, lengths, strides, strides[-1], None)._getvalue()

        return result(work, shape, dtype), generate

    return allocate


# Both are called as (work, shape, dtype).
empty, zeros = _allocator(clears=False), _allocator(clears=True)


class _Copied(types.Type):
    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(f"copied({value})")


@register_model(_Copied)
class _CopiedModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("value", kind.value)])


@intrinsic
def copied(_: Any, value: Any) -> Any:
    """For an entry's result: Python gets its own copy of each array, however deep in tuples."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, args)

    return _Copied(value)(value), generate


@box(_Copied)
def _box_copied(kind: Any, value: Any, c: Any) -> Any:
    return _to_python(kind.value, c.builder.extract_value(value, 0), c)


def _to_python(kind: Any, value: Any, c: Any) -> Any:
    api = c.pyapi

    def constant(item: Any) -> Any:
        return c.env_manager.read_const(c.env_manager.add_const(item))

    if isinstance(kind, types.Array):
        assert kind.layout == "C"
        array = c.context.make_array(kind)(c.context, c.builder, value)
        data = c.builder.bitcast(array.data, cgutils.voidptr_t)
        signature = ir.FunctionType(api.pyobj, [data.type, INT64])
        copy = cgutils.get_or_insert_function(
            api.module, signature, "PyByteArray_FromStringAndSize"
        )
        memory = c.builder.call(copy, [data, c.builder.mul(array.nitems, array.itemsize)])
        owned = [c.box(UniTuple(types.intp, kind.ndim), array.shape), memory]
        maker, parts = np.ndarray, [owned[0], constant(as_dtype(kind.dtype)), memory]
    elif isinstance(kind, BaseNamedTuple):
        items = zip(kind, cgutils.unpack_tuple(c.builder, value), strict=True)
        maker, owned = kind.instance_class, [_to_python(*item, c) for item in items]
        parts = owned
    else:
        return c.box(kind, value)
    # A null part, from a failed copy, ends the arguments early, and so the call fails too.
    result = api.call_function_objargs(constant(maker), parts)
    for part in owned:
        api.decref(part)
    return result
