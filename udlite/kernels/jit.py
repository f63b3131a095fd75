"""The two decorators that compile udlite's loops.

Compiled code keeps no reference counts, which slow both compiling and the loops. So it cannot call
`np.empty`: its arrays come from the caller or from a `Workspace`.
"""

import gc
from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral
from numba.extending import intrinsic

from udlite.kernels.cache import Cache
from udlite.kernels.compiling import InnerCompiler, OuterCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_NARROW = types.int8, types.int16, types.int32, types.uint8, types.uint16, types.uint32
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, inline: bool = False) -> Function:
    """Compile at the first call. A call from Python releases the GIL, and is cached on disk."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": inline}
    inner = _Inner(function, targetoptions=options, pipeline_class=InnerCompiler)
    outer = _Outer(
        function, targetoptions={**_OPTIONS, "nogil": True}, pipeline_class=OuterCompiler
    )
    outer._cache, outer.inner = Cache(function), inner
    return cast(Function, outer)


def helper(function: Function) -> Function:
    """A kernel that is always inlined in others."""
    return kernel(function, inline=True)


def address(context: Any, builder: Any, kind: Any, array: Any, index: list[Any], count: Any) -> Any:
    """For intrinsics: a pointer to `array[index]`, checked for `count` items if checks are on."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        shape = cgutils.unpack_tuple(builder, array.shape)
        one = count.type(1)
        with builder.if_then(builder.icmp_signed("!=", count, count.type(0))):
            for position, size in zip(index, shape, strict=True):
                cgutils.do_boundscheck(context, builder, position, size)
            last = builder.sub(builder.add(index[-1], count), one)
            cgutils.do_boundscheck(context, builder, last, shape[-1])
            cgutils.do_boundscheck(context, builder, builder.sub(count, one), shape[-1])
    return cgutils.get_item_pointer(context, builder, kind, array, index)


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start to load array[row] into the cache. Any row is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        own = context.make_array(array)(context, builder, args[0])
        index = [args[1], *[cgutils.intp_t(0)] * (array.ndim - 1)]
        pointer = cgutils.get_item_pointer(context, builder, array, own, index)
        # For reading, into every level, as data.
        operands = [builder.bitcast(pointer, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, operands)

    return types.void(array, types.int64), generate


class _Inner(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # numba would compile a callee again for each constant argument, and each width of integer.
        return super().get_call_template([_widened(unliteral(arg)) for arg in args], kws)


def _widened(kind: Any) -> Any:
    return types.int64 if kind in _NARROW else kind


class _Outer(CPUDispatcher):
    @property
    def _numba_type_(self) -> Any:
        """Other kernels see the inner version."""
        return self.inner._numba_type_

    def compile(self, sig: Any) -> Any:
        with global_compiler_lock:
            # Vectors have no Python version, so NUMBA_DISABLE_JIT cannot apply to udlite.
            setting, config.DISABLE_JIT, was_collecting = config.DISABLE_JIT, 0, gc.isenabled()
            gc.disable()  # it would take a tenth of the time
            try:
                return super().compile(sig)
            finally:
                config.DISABLE_JIT = setting
                if was_collecting and not gc.get_freeze_count():
                    gc.freeze()  # this makes the new objects old, so that they are searched seldom
                    gc.unfreeze()
                if was_collecting:
                    gc.enable()


# Python maps and unmaps memory each time a call crosses the end of a 16 kB block of frames, as the
# compiler's deep recursion does all the time. A huge frame gets a block with room for all of it.
_Outer.compile.__code__ = _Outer.compile.__code__.replace(co_stacksize=2**16)
