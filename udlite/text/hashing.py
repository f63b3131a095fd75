"""64-bit keys for strings and features, and the tables that look them up."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from udlite.errors import require
from udlite.kernels.arrays import Array, Bytes, Ints, as_int
from udlite.kernels.jit import address, helper, kernel, prefetch
from udlite.kernels.vectors import INT64, broadcast, first_true
from udlite.kernels.workspace import Workspace, copied, empty, entry, zeros
from udlite.text.strings import Strings

ABSENT = 0  # the key of a feature that does not apply
ROW_BITS = 24
PROBE = 4  # slots that are compared at once
ROW_MASK = (1 << ROW_BITS) - 1

# Model files depend on these. Signed overflow is undefined in kernels, so they are unsigned.
_FIRST, _SECOND, _HALF = map(np.uint64, (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 32))


@helper
def mix(key: Any, value: Any) -> Any:
    """Fold a value into a key."""
    mixed = (np.uint64(as_int(key)) * _FIRST ^ np.uint64(as_int(value))) * _SECOND
    return as_int(mixed ^ mixed >> _HALF)


def mix_arrays(keys: Array | int, values: Array | int) -> Ints:
    """`mix` outside kernels."""
    return mix.py_func(np.atleast_1d(keys), np.atleast_1d(values))  # type: ignore[attr-defined]


class Index(NamedTuple):
    """Maps keys to rows, by their upper 40 bits. A slot is 0, or those above the row plus one.

    The first slots come again at the end, so that a probe need not wrap around.
    """

    slots: Ints

    @staticmethod
    def of(keys: Ints, rows: Array | None = None) -> "Index":
        """Index distinct keys, by default to their positions."""
        size = 1 << (len(keys) * 2).bit_length()
        slots = np.zeros(size + PROBE - 1, np.int64)
        _insert(keys, np.arange(len(keys)) if rows is None else rows.astype(np.int64), slots[:size])
        slots[size:] = slots[np.arange(PROBE - 1) % size]
        return Index(slots)

    def rows(self, keys: Ints) -> Ints:
        """Each key's row, or -1."""
        rows = np.empty(keys.size, np.int64)
        _find_all(self, keys.ravel(), rows)
        return rows.reshape(keys.shape)

    def items(self) -> tuple[Ints, Ints]:
        """The keys in order, and their rows."""
        slots = self.slots[: 1 - PROBE]
        slots = np.sort(slots[slots != 0])
        return slots & ~ROW_MASK, (slots & ROW_MASK) - 1

    def check(self, n_rows: int) -> None:
        require((self.slots & ROW_MASK).max() <= n_rows)


NO_KEYS = Index(np.zeros(PROBE, np.int64))


@intrinsic
def _probe(_: Any, slots: Any, at: Any, key: Any) -> Any:
    """The first of PROBE slots that is free or has the key, or PROBE. It takes no branch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(INT64, PROBE)
        pointer = address(context, builder, slots, args[0], [args[1]], INT64(PROBE))
        own = builder.load(builder.bitcast(pointer, kind.as_pointer()), align=1)
        rest = builder.lshr(builder.xor(own, broadcast(builder, args[2], PROBE)), kind(ROW_BITS))
        stops = builder.or_(*(builder.icmp_signed("==", bits, kind(None)) for bits in (own, rest)))
        return first_true(builder, stops)

    return types.int64(slots, types.int64, types.int64), generate


@helper
def find(index: Index, key: int) -> int:
    at, slots = key >> 32, index.slots
    while True:
        at &= len(slots) - PROBE
        step = _probe(slots, at, key)
        if step < PROBE:
            return (slots[np.uint64(at + step)] & ROW_MASK) - 1
        at += PROBE


@helper
def expect(index: Index, key: int) -> None:
    """Prepare for `find`. A large index is slow because it is not in the cache."""
    at = key >> 32 & len(index.slots) - PROBE
    prefetch(index.slots, at)
    prefetch(index.slots, at + PROBE - 1)


def key_counts(keys: Ints, counts: Array | int = 1) -> tuple[Ints, Array]:
    """The keys that an `Index` tells apart, and the sum of each one's counts."""
    keys, counts = np.broadcast_arrays(keys & ~ROW_MASK, counts)
    numbers, firsts = distinct(keys.flatten())
    return keys.ravel()[firsts], np.bincount(numbers, counts.ravel())


def hash_strings(*columns: Strings) -> Ints:
    """One key per row of the columns."""
    keys = np.zeros(columns[0].size, np.int64)
    for column in columns:
        mix_strings(keys, column)
    return keys


class Numbering(NamedTuple):
    """Distinct keys, numbered as they come."""

    numbers: Ints  # of each key
    firsts: Ints  # where each number is first met


@entry
def distinct(work: Workspace, keys: Ints) -> Numbering:
    return copied(number_keys(work, keys))


@kernel
def number_keys(work: Workspace, keys: Ints) -> Numbering:
    numbers, firsts = empty(work, len(keys), np.int64), empty(work, len(keys), np.int64)
    size, count, used = 2, 0, work.used[0]
    while size < 2 * len(keys):
        size *= 2
    slots = zeros(work, size, np.int32)
    for row in range(len(keys)):
        at = keys[row] >> ROW_BITS & (size - 1)
        while slots[at] and keys[firsts[slots[at] - 1]] != keys[row]:
            at = (at + 1) & (size - 1)
        if not slots[at]:
            firsts[count] = row
            count += 1
            slots[at] = count
        numbers[row] = slots[at] - 1
    work.used[0] = used
    return Numbering(numbers, firsts[:count])


@intrinsic
def _eight_bytes(_: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        pointer = address(context, builder, data, args[0], [args[1]], word(8))
        return builder.load(builder.bitcast(pointer, word.as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@helper
def mix_bytes(key: int, data: Bytes, at: int, end: int) -> int:
    key, tail = mix(key, end - at + 1), 0
    while end - at >= 8:
        key = mix(key, as_int(_eight_bytes(data, at)))
        at += 8
    if at + 8 <= len(data):
        tail = as_int(_eight_bytes(data, at)) & (1 << 8 * (end - at)) - 1
    else:
        while end > at:  # at most seven bytes
            end -= 1
            tail = tail << 8 | data[end]
    return mix(key, tail)


@kernel
def mix_strings(keys: Ints, column: Strings) -> None:
    data, spans = column
    for row in range(len(spans)):
        keys[row] = mix_bytes(keys[row], data, spans[row, 0], spans[row, 1])


@kernel
def _insert(keys: Ints, rows: Ints, slots: Ints) -> None:
    for item in range(len(keys)):
        if keys[item] == ABSENT:  # it must never be found
            continue
        at = keys[item] >> 32
        while slots[at & (len(slots) - 1)]:
            at += 1
        slots[at & (len(slots) - 1)] = keys[item] & ~ROW_MASK | rows[item] + 1


@kernel
def _find_all(index: Index, keys: Ints, rows: Ints) -> None:
    for item in range(len(keys)):
        rows[item] = find(index, keys[item])
