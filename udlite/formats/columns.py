"""Operations on whole columns of strings, from which the writers build their output."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from udlite.kernels.arrays import Array, Bools, Bytes, Ints
from udlite.kernels.jit import kernel
from udlite.text.hashing import distinct, hash_strings
from udlite.text.strings import UNDERSCORE, Strings, as_array, copy_bytes

SPACE = ord(" ")


class Escaper:
    """Replaces ASCII characters throughout a column."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._by_byte = Strings.of(replacements.get(chr(byte), "") for byte in range(256))
        self._is_special = np.array([chr(byte) in replacements for byte in range(256)])
        self._longest = self._by_byte.lengths.max(initial=1)

    def __call__(self, column: Strings) -> Strings:
        rows = self.finds(column).nonzero()[0]
        if not len(rows):
            return column
        before = column.take(rows)
        data = np.empty(before.lengths.sum() * self._longest, np.uint8)
        spans = np.empty_like(before.spans)
        size = _replace_bytes(before, self._is_special, self._by_byte, Strings(data, spans))
        return column.replace(rows, Strings(data[:size], spans))

    def finds(self, column: Strings) -> Bools:
        """Which strings hold a character to replace."""
        found = np.empty(column.size, np.bool_)
        _find_bytes(column.data, column.spans, self._is_special, found)
        return found


_escape_markup = Escaper(
    {chr(code): "\ufffd" for code in range(SPACE) if chr(code) not in "\t\n\r"}
    | {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
)
_NONCHARACTER = re.compile(b"\xef\xbf[\xbe\xbf]")  # U+FFFE and U+FFFF
escape_json = Escaper(
    {chr(code): f"\\u{code:04x}" for code in range(SPACE)}
    | {"\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\"}
)


def escape_xml(column: Strings) -> Strings:
    """U+FFFD stands for each character that XML cannot hold, even as an escape."""
    if _NONCHARACTER.search(column.data.data):
        data = _NONCHARACTER.sub("\ufffd".encode(), column.data.data)  # as long, so spans hold
        column = Strings(as_array(data), column.spans)
    return _escape_markup(column)


def pick(choices: Array, *strings: str) -> Strings:
    """For each row, the string that its number or truth value selects."""
    return Strings.of(strings).take(choices.astype(np.int64))


def only(rows: Bools, column: Strings) -> Strings:
    """The column with all other rows empty."""
    if rows.all():
        return column
    spans = column.spans.copy()
    spans[~rows] = 0
    return Strings(column.data, spans)


def if_set(column: Strings) -> Strings:
    """The column with nothing in place of `_`."""
    spans = np.empty_like(column.spans)
    _drop_blanks(column.data, column.spans, spans)
    return Strings(column.data, spans)


def join_rows(pasted: Strings, bounds: Ints) -> Strings:
    """One string for each run of rows, which must lie end to end, as `paste` leaves them."""
    starts = np.append(pasted.spans[:, 0], len(pasted.data))
    return Strings.from_bounds(pasted.data, starts[bounds])


def span_of(pasted: Strings, start: int, stop: int) -> memoryview:
    """The bytes of some rows that lie end to end."""
    if start == stop:
        return memoryview(b"")
    return pasted.data.data[pasted.spans[start, 0] : pasted.spans[stop - 1, 1]]


def is_last(bounds: Ints) -> Bools:
    """Which rows end their run."""
    mask = np.zeros(bounds[-1], np.bool_)
    mask[bounds[1:] - 1] = True
    return mask


def distinct_strings(column: Strings) -> tuple[list[str], Ints]:
    """The different strings, and which of them each row holds."""
    rows, firsts = distinct(hash_strings(column))
    return column.take(firsts).tolist(), rows


def mapped(function: Callable[[str], str], column: Strings) -> Strings:
    """Apply `function` once to each different string."""
    values, rows = distinct_strings(column)
    return Strings.of(map(function, values)).take(rows)


def look_up(column: Strings, key: str, separator: str) -> tuple[Bools, Strings]:
    """In lists of items, find the first that starts with `key`, and give the rest of it.

    A space in the key stands for any number of spaces. Spaces that end the item are left out.
    """
    found, spans = np.zeros(column.size, np.bool_), np.zeros((column.size, 2), np.int64)
    _look_up(column.data, column.spans, as_array(key.encode()), ord(separator), found, spans)
    return found, Strings(column.data, spans)


@kernel
def _drop_blanks(data: Bytes, spans: Ints, kept: Ints) -> None:
    for row in range(len(spans)):
        start, end = spans[row, 0], spans[row, 1]
        is_blank = end > start and (data[start] == UNDERSCORE) & (end == start + 1)
        kept[row, 0], kept[row, 1] = start, end - is_blank


@kernel
def _find_bytes(data: Bytes, spans: Ints, is_wanted: Bools, found: Bools) -> None:
    for row in range(len(spans)):
        seen = False
        for at in range(spans[row, 0], spans[row, 1]):
            seen |= is_wanted[data[at]]
        found[row] = seen


@kernel
def _replace_bytes(column: Strings, is_special: Bools, by_byte: Strings, out: Strings) -> int:
    size = 0
    for row in range(len(column.spans)):
        out.spans[row, 0] = size
        for at in range(column.spans[row, 0], column.spans[row, 1]):
            byte = column.data[at]
            if is_special[byte]:
                start, end = by_byte.spans[byte, 0], by_byte.spans[byte, 1]
                size = copy_bytes(by_byte.data, start, end, out.data, size)
            else:
                out.data[size] = byte
                size += 1
        out.spans[row, 1] = size
    return size


@kernel
def _look_up(
    data: Bytes, spans: Ints, key: Bytes, separator: int, found: Bools, values: Ints
) -> None:
    for row in range(len(spans)):
        at, end = spans[row, 0], spans[row, 1]
        while at < end and not found[row]:
            matched = 0
            while matched < len(key):
                if key[matched] == SPACE:
                    while at < end and data[at] == SPACE:
                        at += 1
                elif at < end and data[at] == key[matched]:
                    at += 1
                else:
                    break
                matched += 1
            start = at
            while at < end and data[at] != separator:
                at += 1
            if matched == len(key):
                while at > start and data[at - 1] == SPACE:
                    at -= 1
                found[row], values[row, 0], values[row, 1] = True, start, at
            at += 1
