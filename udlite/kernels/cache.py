"""Compiled kernels on disk: one file for each, named for all that it depends on.

numba's own cache misses edits to a callee in another file, is not read where it cannot be written,
and lets two first runs race on its index.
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
from typing import Any, ClassVar

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir


class Cache(NullCache):
    has_saved = False  # some kernel, in this process
    awaited: ClassVar[dict[str, Callable[[], Any]]] = {}  # another process is compiling these

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if wait := Cache.awaited.get(self._function.__name__):
            wait()
        for path in self._paths(sig, target_context):
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return CompileResult._rebuild(target_context, *pickle.loads(path.read_bytes()))
        _say("compiling for this processor; later runs skip this step")
        return None

    def save_overload(self, sig: Any, result: Any) -> None:
        data = dumps(result._reduce())
        for path in self._paths(sig, result.target_context):
            with suppress(OSError):
                _write(data, path)
                Cache.has_saved = True
                return
        _say("compiling cannot be skipped until NUMBA_CACHE_DIR names a writable folder")

    def _paths(self, signature: Any, context: Any) -> list[Path]:
        """In the folder that the user chose, beside the source, and in the user's cache folder."""
        function = self._function
        versions = numba.__version__, sys.hexversion, numba.config.BOUNDSCHECK
        key = signature, context.codegen().magic_tuple(), versions, _digest(function.__module__)
        name = f"{function.__name__}.{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.nbc"
        if numba.config.CACHE_DIR:
            return [Path(numba.config.CACHE_DIR, "udlite", name)]
        beside = Path(function.__code__.co_filename).with_name("__pycache__")
        return [beside / name, Path(user_cache_dir("numba", False), "udlite", name)]


def _write(data: bytes, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(uuid.uuid4().hex)
    try:
        draft.write_bytes(data)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _digest(module: str) -> str:
    """Of a module's source and of all that it imports from udlite."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = re.findall(rb"^from (udlite\.[\w.]+) import", source, re.MULTILINE)
    digests = "".join(_digest(name.decode()) for name in imported)
    return hashlib.sha256(source + digests.encode()).hexdigest()


@cache
def _say(message: str) -> None:
    logging.getLogger("udlite").warning(message)
