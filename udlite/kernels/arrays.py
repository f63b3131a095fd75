"""Array types. Kernels compile once per type, so every index array is int64."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from udlite.kernels.jit import kernel

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Codes = NDArray[np.int32]
Floats = NDArray[np.float32]
Int8s = NDArray[np.int8]
Int16s = NDArray[np.int16]
Ints = NDArray[np.int64]

CACHE_LINE = 64
SMALL = 4096  # items; aligning fewer takes longer than it saves


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An empty array that starts on a cache line, so that no vector load straddles two."""
    if prod(shape) < SMALL:
        return np.empty(shape, dtype)
    memory = np.empty(prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -_address(memory) % CACHE_LINE)


@kernel
def _address(memory: Bytes) -> int:
    return memory.ctypes.data  # as in Python, where it takes ten times as long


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
