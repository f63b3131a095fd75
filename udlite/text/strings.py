"""A column of strings as two arrays, and the operations that build text from columns."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from udlite.errors import InputError, require
from udlite.kernels.arrays import Array, Bytes, Ints, bounds_of, spans_of
from udlite.kernels.jit import address, kernel

NEWLINE = ord("\n")
UNDERSCORE = ord("_")


class Strings(NamedTuple):
    """String i is the UTF-8 in data[spans[i, 0]:spans[i, 1]]. Spans may repeat or skip bytes."""

    data: Bytes
    spans: Ints  # (strings, 2)

    @staticmethod
    def of(items: Iterable[str]) -> "Strings":
        encoded = [encode(item) for item in items]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return Strings.from_bounds(as_array(b"".join(encoded)), bounds_of(lengths))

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
        width = len(str(np.maximum.reduce(values, initial=0)))
        numerals = Strings(
            np.empty(len(values) * width, np.uint8), np.empty((len(values), 2), np.int64)
        )
        _write_numbers(np.ascontiguousarray(values), width, numerals.data, numerals.spans)
        return numerals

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
        single = self.lengths == 1
        single[single] = self.data[self.spans[single, 0]] == UNDERSCORE
        return single

    def lines(self) -> str:
        """The strings, each followed by a newline."""
        return str(paste(self, "\n").data.data, "utf-8")

    def tolist(self) -> list[str]:
        items = self.lines().split("\n")[:-1]
        if len(items) == self.size:
            return items
        return [self.item(index) for index in range(self.size)]  # some hold newlines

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
    parts = [(*column, _constant(suffixes[n]).data) for n, column in enumerate(columns)]
    for _, spans, suffix in parts:
        size += _make_room(spans, len(suffix), rows)
    data = np.empty(size, np.uint8)
    for part_arrays in parts:
        _append(*part_arrays, data, rows)
    return Strings(data, rows)


@lru_cache(256)
def _constant(item: str) -> Strings:
    return Strings.of([item])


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


@kernel
def _write_numbers(values: Ints, width: int, data: Bytes, spans: Ints) -> None:
    for row in range(len(values)):
        value = values[row]
        at = spans[row, 1] = (row + 1) * width
        while True:
            at -= 1
            data[at] = UNDERSCORE if value < 0 else 48 + value % 10
            value //= 10
            if value <= 0:
                break
        spans[row, 0] = at
