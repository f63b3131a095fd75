"""The text that a table's spacing marks describe."""

import re
from itertools import accumulate

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Ints
from udlite.text.strings import Strings, paste

ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}
_ESCAPE = re.compile(r"\\([strnp\\]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})")


def attributes(cell: str) -> dict[str, str]:
    """A FEATS or MISC cell as a mapping."""
    cell = cell.rstrip(" ")  # some editors leave a space at the end of a line
    if cell == "_":
        return {}
    return {name: value for name, _, value in (item.partition("=") for item in cell.split("|"))}


def with_attribute(misc: Strings, name: str, values: Strings) -> Strings:
    """MISC cells that end with name=value, in place of any earlier one."""
    if f"{name}=".encode() in misc.data.tobytes():
        misc = without_attribute(misc, name)
    is_used = ~misc.is_blank() & (misc.lengths > 0)
    kept = Strings(misc.data, misc.spans * is_used[:, None])
    return paste(kept, Strings.of(["", "|"]).take(is_used), f"{name}=", values)


def without_attribute(misc: Strings, name: str) -> Strings:
    marks = re.compile(rf"^(?:{name}=[^|\n]*\|?)+|\|{name}=[^|\n]*", re.MULTILINE)
    return Strings.from_lines(re.sub(r"(?m)^\n", "_\n", marks.sub("", misc.lines())))


def unescape(value: str) -> str:
    return _ESCAPE.sub(lambda match: ESCAPES.get(match[1]) or chr(int(match[1][1:], 16)), value)


def spacing(misc: str) -> tuple[str, str, str]:
    """The gap before a token, its original text if FORM is not that, and the gap after it."""
    marks = attributes(misc)
    usual = "" if marks.get("SpaceAfter") == "No" else " "
    return (
        unescape(marks.get("SpacesBefore", "")),
        unescape(marks.get("SpacesInToken", "")),
        unescape(marks.get("SpacesAfter", usual)),
    )


def rebuild_text(table: Table) -> tuple[str, Ints]:
    """The table's text, and each token's span in it."""
    tokens = table.tokens()
    miscs = tokens.misc.tolist()
    spacings = {misc: spacing(misc) for misc in set(miscs)}
    parts: list[str] = []
    for form, misc in zip(tokens.form.tolist(), miscs, strict=True):
        before, original, after = spacings[misc]
        parts += before, original or form, after
    ends = np.fromiter(accumulate(map(len, parts)), np.int64, len(parts))
    return "".join(parts), ends.reshape(-1, 3)[:, :2].copy()


def word_offsets(table: Table) -> Ints:
    """Each word's span in the rebuilt text; its token's, unless the words spell the token."""
    bounds = table.tokens().bounds
    text, spans = rebuild_text(table)
    sizes = np.diff(bounds)
    offsets = spans.repeat(sizes, 0)
    for token in (sizes > 1).nonzero()[0]:
        words = np.arange(bounds[token], bounds[token + 1])
        start, end = spans[token]
        offsets[words] = start + np.array(
            spans_within(text[start:end], table.form.take(words).tolist())
        )
    return offsets


def spans_within(token: str, words: list[str]) -> list[tuple[int, int]]:
    """Where a multi-word token's words lie in it."""
    if "".join(words) != token:
        return [(0, len(token))] * len(words)
    ends = list(accumulate(map(len, words)))
    return list(zip([0, *ends], ends, strict=False))
