"""Array types. Kernels compile once per type, so every index array is int64."""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from udlite.errors import require

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Codes = NDArray[np.int32]
Floats = NDArray[np.float32]
Int8s = NDArray[np.int8]
Int16s = NDArray[np.int16]
Ints = NDArray[np.int64]

as_int: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # numba's `int` keeps a width

CACHE_LINE = 64
SMALL = 4096  # items; aligning fewer takes longer than it saves


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    if prod(shape) < SMALL:
        return np.empty(shape, dtype)
    memory = np.empty(prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


def record(**fields: Any) -> np.dtype:
    """The items of an array whose fields have names: `rows[i].tag` in kernels, or `rows["tag"]`."""
    return np.dtype(list(fields.items()), align=True)


def records(dtype: np.dtype, **fields: Any) -> Array:
    """From an array or a number for each field; the others are 0."""
    rows = np.zeros(len(next(iter(fields.values()))), dtype)
    for name, values in fields.items():
        rows[name] = values
    return rows


def require_within(rows: Array, **limits: int) -> None:
    """For a loaded model: each field counts from 0 to below its limit."""
    for name, limit in limits.items():
        require(((rows[name] >= 0) & (rows[name] < limit)).all())


def aligned_copy(array: Array) -> Array:
    copy = aligned(array.shape, array.dtype)
    copy[...] = array
    return copy


def bounds_of(lengths: Array) -> Ints:
    """Where each of consecutive runs starts, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=bounds[1:])
    return bounds


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    bounds = bounds_of(lengths)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], lengths)


def spans_of(bounds: Ints) -> Ints:
    """(runs, 2): where each starts and ends."""
    spans = np.empty((len(bounds) - 1, 2), np.int64)
    spans[:, 0], spans[:, 1] = bounds[:-1], bounds[1:]
    return spans


def longest(bounds: Ints) -> int:
    return int(np.maximum.reduce(bounds[1:] - bounds[:-1], initial=0))


def owners(bounds: Ints) -> Ints:
    """For each item, the run that it lies in."""
    return np.repeat(np.arange(len(bounds) - 1), bounds[1:] - bounds[:-1])


def chunks(bounds: Ints, size: int) -> Iterator[tuple[slice, Ints]]:
    """Gather whole runs into chunks of about `size` items: their items, and their bounds from 0."""
    first = 0
    while first < len(bounds) - 1:
        start = bounds[first]
        last = min(int(bounds.searchsorted(start + size)), len(bounds) - 1)
        yield slice(start, bounds[last]), bounds[first : last + 1] - start
        first = last
