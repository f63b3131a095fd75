"""A column of strings as two arrays, and the operations that build text from columns."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from udlite.errors import InputError, require
from udlite.kernels.arrays import Array, Bytes, Ints, bounds_of, spans_of
from udlite.kernels.jit import address, helper, kernel
from udlite.kernels.workspace import Workspace, copied, empty, entry

NEWLINE, UNDERSCORE, ZERO = b"\n_0"
SHORT = 32  # bytes; copying just so many takes one instruction, and a varying number takes a call


class Strings(NamedTuple):
    """String i is the UTF-8 in data[spans[i, 0]:spans[i, 1]]. Spans may repeat or skip bytes."""

    data: Bytes
    spans: Ints  # (strings, 2)

    @staticmethod
    def of(items: Iterable[str]) -> "Strings":
        encoded = [encode(item) for item in items]
        bounds = np.array([0, *accumulate(map(len, encoded))])
        return Strings.from_bounds(as_array(b"".join(encoded)), bounds)

    @staticmethod
    def from_bounds(data: Bytes, bounds: Ints) -> "Strings":
        return Strings(data, spans_of(bounds))

    @staticmethod
    def from_lines(text: str) -> "Strings":
        """The lines of a text in which every line ends with a newline."""
        data = as_array(text.encode())
        ends = (data == NEWLINE).nonzero()[0]
        spans = np.zeros((len(ends), 2), np.int64)
        spans[1:, 0], spans[:, 1] = ends[:-1] + 1, ends
        return Strings(data, spans)

    @staticmethod
    def repeat(item: str, count: int) -> "Strings":
        data, spans = _constant(item)
        return Strings(data, spans.repeat(count, 0))

    @staticmethod
    def numbers(values: Ints) -> "Strings":
        """Decimal numerals; a negative value gives `_`."""
        return _numerals(np.ascontiguousarray(values, np.int64))

    @property
    def size(self) -> int:
        return len(self.spans)

    @property
    def lengths(self) -> Ints:
        """In bytes."""
        return self.spans[:, 1] - self.spans[:, 0]

    def item(self, index: int) -> str:
        start, end = self.spans[index].tolist()
        return self.data[start:end].tobytes().decode()

    def take(self, indices: Array) -> "Strings":
        return Strings(self.data, self.spans.take(indices, 0))

    def is_blank(self) -> Array:
        """Which strings are `_`, CoNLL-U's mark for no value."""
        firsts = self.data.take(self.spans[:, 0], mode="clip") if len(self.data) else 0
        return (self.lengths == 1) & (firsts == UNDERSCORE)

    def lines(self) -> str:
        """The strings, each followed by a newline."""
        return str(_lines(self).data, "utf-8")

    def tolist(self) -> list[str]:
        items = self.lines().split("\n")[:-1]
        if len(items) == self.size:
            return items
        return [self.item(index) for index in range(self.size)]  # some hold newlines

    def after(self, starts: "Strings") -> "Strings":
        """Like `paste(starts, self)`, in one step."""
        return _join_rows(starts, self)

    def replace(self, indices: Array, others: "Strings") -> "Strings":
        """A copy with `others` at `indices`."""
        spans = self.spans.copy()
        spans[indices] = others.spans + len(self.data)
        return Strings(np.concatenate((self.data, others.data)), spans)

    def check(self, size: int) -> None:
        """For a loaded model: `size` valid CoNLL-U cells."""
        require(self.data.ndim == 1 and self.spans.shape == (size, 2))
        require(((self.spans >= 0) & (self.spans <= len(self.data))).all())
        require((self.lengths > 0).all() and self.lengths.sum() <= len(self.data))
        lines = self.lines()
        require(lines.count("\n") == size and "\t" not in lines)


def encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        code = ord(text[error.start])
        raise InputError(f"the text holds U+{code:04X}, half of a surrogate pair") from None


def as_array(data: bytes) -> Bytes:
    """A writable copy, since a read-only array would compile each kernel again."""
    return np.frombuffer(bytearray(data), np.uint8)


def concatenate(columns: Sequence[Strings]) -> Strings:
    """One column after another, keeping only the bytes in use."""
    packed = [paste(column) for column in columns]
    lengths = np.concatenate([column.lengths for column in packed])
    return Strings.from_bounds(np.concatenate([c.data for c in packed]), bounds_of(lengths))


def paste(first: Strings, *rest: Strings | str) -> Strings:
    """Join columns and constants row by row. The result's `data` is its rows end to end."""
    columns, suffixes = [first], [""]
    for part in rest:
        if isinstance(part, str):
            suffixes[-1] += part
        elif len(part.spans) != len(first.spans):
            raise ValueError("columns differ in length")
        else:
            columns.append(part)
            suffixes.append("")
    rows, size = np.zeros(first.spans.shape, np.int64), 0
    parts = [(*column, _constant(suffixes[n]).data[:-SHORT]) for n, column in enumerate(columns)]
    for _, spans, suffix in parts:
        size += _make_room(spans, len(suffix), rows)
    data = np.empty(size, np.uint8)
    for part_arrays in parts:
        _append(*part_arrays, data, rows)
    return Strings(data, rows)


@lru_cache(256)
def _constant(item: str) -> Strings:
    """With SHORT spare bytes, so that it is quick to copy."""
    return Strings.of([item, " " * SHORT]).take(np.array([0]))


@intrinsic
def copy_bytes(_: Any, source: Any, start: Any, end: Any, target: Any, at: Any) -> Any:
    """Move source[start:end] to target[at:], and return where it ends there."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = builder.sub(args[2], args[1])
        origin = address(context, builder, source, args[0], [args[1]], count)
        destination = address(context, builder, target, args[3], [args[4]], count)
        cgutils.raw_memmove(builder, destination, origin, count, 1)
        return builder.add(args[4], count)

    return types.int64(source, types.int64, types.int64, target, types.int64), generate


@kernel
def _make_room(spans: Ints, extra: int, rows: Ints) -> int:
    """Push each of the still empty `rows` past the bytes that this column adds before it."""
    total = 0
    for row in range(len(spans)):
        rows[row, 0] += total
        rows[row, 1] += total
        total += spans[row, 1] - spans[row, 0] + extra
    return total


@kernel
def _append(data: Bytes, spans: Ints, suffix: Bytes, target: Bytes, rows: Ints) -> None:
    for row in range(len(spans)):
        start, end, at = spans[row, 0], spans[row, 1], rows[row, 1]
        # Single bytes are the commonest case, and not worth a call.
        if end - start == 1:
            target[at] = data[start]
            at += 1
        else:
            at = copy_bytes(data, start, end, target, at)
        if len(suffix) == 1:
            target[at] = suffix[0]
        elif len(suffix):
            copy_bytes(suffix, 0, len(suffix), target, at)
        rows[row, 1] = at + len(suffix)


@helper
def write_number(value: int, data: Bytes, at: int) -> int:
    """Write a numeral, or `_` for a negative value, and return where it ends."""
    end, rest = at + 1, value
    while rest > 9:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        data[place] = UNDERSCORE if value < 0 else ZERO + value % 10
        value //= 10
    return end


@entry
def _numerals(work: Workspace, values: Ints) -> Strings:
    data, spans = empty(work, 19 * len(values), np.uint8), empty(work, (len(values), 2), np.int64)
    at = 0
    for row in range(len(values)):
        spans[row, 0] = at
        at = spans[row, 1] = write_number(values[row], data, at)
    return copied(Strings(data[:at], spans))


@entry
def _lines(work: Workspace, column: Strings) -> Bytes:
    (data, spans), size, at = column, 0, 0
    for row in range(len(spans)):
        size += spans[row, 1] - spans[row, 0] + 1
    lines = empty(work, size, np.uint8)
    for row in range(len(spans)):
        at = copy_bytes(data, spans[row, 0], spans[row, 1], lines, at) + 1
        lines[at - 1] = NEWLINE
    return copied(lines)


@entry
def _join_rows(work: Workspace, left: Strings, right: Strings) -> Strings:
    columns, size, at = (left, right), 0, 0
    for column in columns:
        for row in range(len(column.spans)):
            size += column.spans[row, 1] - column.spans[row, 0]
    data, spans = empty(work, size, np.uint8), empty(work, (len(left.spans), 2), np.int64)
    for row in range(len(spans)):
        spans[row, 0] = at
        for column in columns:
            at = spans[row, 1] = copy_bytes(
                column.data, column.spans[row, 0], column.spans[row, 1], data, at
            )
    return copied(Strings(data, spans))
