"""The two decorators that compile udlite's loops, and their cache on disk.

Compiled code never allocates: callers pass every buffer. That spares it reference counts, which
slow compilation and which threads would fight over.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils
from numba.core.caching import FunctionCache, NullCache
from numba.core.registry import CPUDispatcher
from numba.core.serialize import dumps
from numba.core.types.misc import unliteral

from udlite.kernels.lowering import Compiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile at the first call, release the GIL, and cache wherever a folder is writable."""
    dispatcher = _Dispatcher(
        function, targetoptions={**_OPTIONS, "nogil": True}, pipeline_class=Compiler
    )
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:  # numba found no writable folder
        dispatcher._cache = _NoCache()
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile for use inside kernels only, which is quicker than `kernel`."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, _Dispatcher(function, targetoptions=options, pipeline_class=Compiler))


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


class _Dispatcher(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # numba would compile a callee again for each constant argument.
        return super().get_call_template([unliteral(arg) for arg in args], kws)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("set NUMBA_CACHE_DIR to a writable folder to do this only once")


class _Cache(FunctionCache):
    """One file per compiled version, named for all that it depends on.

    numba's own index misses edits to a callee in another file, and two first runs can race on it.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = self

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that compiling needs, a third of a short run's time.
        return self._load_overload(sig, target_context)

    def _path(self, key: Any) -> Path:
        function = self._py_func
        versions = numba.__version__, sys.hexversion, numba.config.BOUNDSCHECK
        name = repr((key[:2], versions, _source_digest(function.__module__)))
        digest = hashlib.sha256(name.encode()).hexdigest()[:24]
        return Path(self.cache_path, f"{function.__name__}.{digest}.nbc")

    def load(self, key: Any) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce("later runs skip this step")
            return None

    def save(self, key: Any, data: Any) -> None:
        draft = Path(self.cache_path, uuid.uuid4().hex)
        with suppress(OSError):  # a full disk only costs the next run its head start
            try:
                draft.write_bytes(dumps(data))
                os.replace(draft, self._path(key))
            finally:
                draft.unlink(missing_ok=True)


@cache
def _source_digest(module: str) -> str:
    """A digest of a module's source and of all that it imports from udlite."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = re.findall(rb"^from (udlite\.[\w.]+) import", source, re.MULTILINE)
    digests = "".join(_source_digest(name.decode()) for name in imported)
    return hashlib.sha256(source + digests.encode()).hexdigest()


@cache
def _announce(outlook: str) -> None:
    logging.getLogger("udlite").warning("compiling for this processor; %s", outlook)
