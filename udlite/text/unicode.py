"""What kernels know about characters."""

import re
import unicodedata
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from udlite.kernels.arrays import Array, Bools, Bytes, Codes, Ints, as_int, bounds_of
from udlite.kernels.jit import helper
from udlite.kernels.pinned import pinned
from udlite.text.kinds import CHARACTER, INVISIBLE, SPACE

_MAYBE_MARKS = re.compile(r"[^\w\x00-\xff]{64,}")
# Where the ranges of Chinese and Japanese characters start and stop.
_UNSPACED = np.array([0x3000, 0x3100, 0x3400, 0xA000, 0xF900, 0xFB00, 0xFF00, 0xFFA0])


class Unicode(NamedTuple):
    """A code point is described by characters[rows[code point]]."""

    rows: Array
    characters: Array  # of `kinds.CHARACTER`

    def describe(self, text: str) -> Array:
        return self.characters[self.rows[code_points(text)]]


with np.load(Path(__file__).with_name("unicode.npz")) as _file:
    UNICODE = pinned(Unicode(_file["rows"], _file["characters"].astype(CHARACTER)))


def code_points(text: str) -> Codes:
    return np.frombuffer(bytearray(text.encode("utf-32-le")), np.int32)


def to_text(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")


def is_invisible(character: str) -> bool:
    return _kind(character) == INVISIBLE


def is_space(character: str) -> bool:
    return _kind(character) <= SPACE


def is_unspaced(codes: Array) -> Bools:
    return _UNSPACED.searchsorted(codes, "right") % 2 == 1


def _kind(character: str) -> int:
    return int(UNICODE.characters["kind"][UNICODE.rows[ord(character)]])


def compose(text: str) -> str:
    """NFC. Python sorts combining marks in quadratic time, so long runs are sorted first."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return unicodedata.normalize("NFC", _MAYBE_MARKS.sub(_sort_marks, text))


def _sort_marks(match: re.Match[str]) -> str:
    characters = "".join(unicodedata.normalize("NFD", character) for character in match[0])
    runs = groupby(characters, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


def original_offsets(offsets: Ints, composed: str, original: str) -> Ints:
    """Move offsets from a text's NFC form to the text. Both decompose to the same string."""
    if composed == original:
        return offsets

    def decomposed_bounds(text: str) -> Ints:
        return bounds_of(UNICODE.describe(text)["decomposed"])

    return decomposed_bounds(original).searchsorted(decomposed_bounds(composed)[offsets])


@helper
def about(unicode: Unicode, code: int) -> Any:
    return unicode.characters[unicode.rows[np.uint32(code)]]


@helper
def encode_at(data: Bytes, at: int, code: int) -> int:
    """Write a code point as UTF-8, and return where it ends."""
    if code < 0x80:
        data[at] = code
        return at + 1
    following = 1 + (code >= 0x800) + (code >= 0x10000)
    data[at] = 0xFF80 >> following | code >> 6 * following
    while following:
        at, following = at + 1, following - 1
        data[at] = 0x80 | code >> 6 * following & 0x3F
    return at + 1


@helper
def decode(data: Bytes | bytes, at: int) -> tuple[int, int]:
    """The code point that starts at `at` in valid UTF-8, and where the next one starts."""
    code = as_int(data[at])
    if code < 0x80:
        return code, at + 1
    end = at + 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> (end - at)
    while at + 1 < end:
        at += 1
        code = code << 6 | data[at] & 0x3F
    return code, end
