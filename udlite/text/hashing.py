"""64-bit keys for strings and features, and the tables that look them up."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from udlite.errors import require
from udlite.kernels.arrays import Array, Bytes, Ints
from udlite.kernels.jit import address, helper, kernel
from udlite.text.strings import Strings

ABSENT = 0  # the key of a feature that does not apply
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1


# Model files depend on these. Signed overflow is undefined in kernels, so they are unsigned.
_FIRST, _SECOND, _HALF = map(np.uint64, (0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 32))


@helper
def mix(key: Any, value: Any) -> Any:
    """Fold a value into a key."""
    mixed = (np.uint64(key) * _FIRST ^ np.uint64(value)) * _SECOND
    return np.int64(mixed ^ mixed >> _HALF)


def mix_arrays(keys: Ints, values: Ints | int) -> Ints:
    """`mix` outside kernels."""
    return mix.py_func(keys, np.asarray(values))  # type: ignore[attr-defined]


class Index(NamedTuple):
    """Maps keys to rows. A slot is 0, or a key's upper bits above its row plus one."""

    slots: Ints

    @staticmethod
    def of(keys: Ints, rows: Ints | None = None) -> "Index":
        """Index distinct keys, by default to their positions."""
        slots = np.zeros(1 << (len(keys) * 3 // 2 + 1).bit_length(), np.int64)
        _insert(keys, np.arange(len(keys)) if rows is None else rows, slots)
        return Index(slots)

    def rows(self, keys: Ints) -> Ints:
        """Each key's row, or -1."""
        rows = np.empty(keys.size, np.int64)
        _find_all(self.slots, keys.ravel(), rows)
        return rows.reshape(keys.shape)

    def check(self, n_rows: int) -> None:
        require(self.slots.ndim == 1 and len(self.slots).bit_count() == 1)
        require(not self.slots.all() and (self.slots & ROW_MASK).max() <= n_rows)


@helper
def find(slots: Ints, key: int) -> int:
    at = key >> ROW_BITS
    while key != ABSENT:
        slot = slots[at & (len(slots) - 1)]
        if slot == 0 or (slot ^ key) >> ROW_BITS == 0:
            return (slot & ROW_MASK) - 1
        at += 1
    return -1


def hash_strings(*columns: Strings) -> Ints:
    """One key per row of the columns."""
    keys = np.zeros(columns[0].size, np.int64)
    for column in columns:
        _hash_strings(column.data, column.spans, keys)
    return keys


def distinct(keys: Ints) -> tuple[Ints, Ints]:
    """Number the distinct keys as they come. Returns each key's number, and each number's first."""
    numbers, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    slots = np.zeros(2 << len(keys).bit_length(), np.int32)
    return numbers, firsts[: _number_keys(keys, slots, numbers, firsts)]


@intrinsic
def _eight_bytes(_: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        pointer = address(context, builder, data, args[0], [args[1]], word(8))
        return builder.load(builder.bitcast(pointer, word.as_pointer()), align=1)

    return types.int64(data, types.int64), generate


@kernel
def _hash_strings(data: Bytes, spans: Ints, keys: Ints) -> None:
    for row in range(len(spans)):
        at, end = spans[row, 0], spans[row, 1]
        key, tail = mix(keys[row], end - at + 1), 0
        while end - at >= 8:
            key = mix(key, _eight_bytes(data, at))
            at += 8
        if at + 8 <= len(data):
            tail = _eight_bytes(data, at) & ~(-1 << 8 * (end - at))
        else:
            while end > at:
                end -= 1
                tail = tail << 8 | data[end]
        keys[row] = mix(key, tail)


@kernel
def _number_keys(keys: Ints, slots: Array, numbers: Ints, firsts: Ints) -> int:
    count = 0
    for row in range(len(keys)):
        at = keys[row] >> ROW_BITS & (len(slots) - 1)
        while slots[at] and keys[firsts[slots[at] - 1]] != keys[row]:
            at = (at + 1) & (len(slots) - 1)
        if not slots[at]:
            firsts[count] = row
            count += 1
            slots[at] = count
        numbers[row] = slots[at] - 1
    return count


@kernel
def _insert(keys: Ints, rows: Ints, slots: Ints) -> None:
    for item in range(len(keys)):
        at = keys[item] >> ROW_BITS
        while slots[at & (len(slots) - 1)]:
            at += 1
        slots[at & (len(slots) - 1)] = keys[item] & ~ROW_MASK | rows[item] + 1


@kernel
def _find_all(slots: Ints, keys: Ints, rows: Ints) -> None:
    for item in range(len(keys)):
        rows[item] = find(slots, keys[item])
