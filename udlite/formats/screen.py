"""Columns of strings as aligned text for a terminal."""

from collections.abc import Collection, Mapping

import numpy as np

from udlite.drawing.tree import cells, harmless
from udlite.formats.columns import Escaper, distinct_strings
from udlite.kernels.arrays import Ints
from udlite.text.strings import Strings, as_array, concatenate, paste

WIDEST_COLUMN = 32  # a longer value pushes the rest of its own line to the right
_not_plain = Escaper({chr(byte): "" for byte in range(256) if not 0x20 <= byte < 0x7F})


def shown(column: Strings) -> tuple[Strings, Ints]:
    """The strings made harmless, and how many cells each then fills."""
    rows, widths = _not_plain.finds(column).nonzero()[0], column.lengths
    if not len(rows):
        return column, widths
    texts, numbers = distinct_strings(column.take(rows))
    texts = list(map(harmless, texts))
    widths[rows] = np.array(list(map(cells, texts)))[numbers]
    return column.replace(rows, Strings.of(texts).take(numbers)), widths


def spaces(counts: Ints) -> Strings:
    """None for a negative count."""
    spans = np.zeros((len(counts), 2), np.int64)
    spans[:, 1] = counts.clip(0)
    return Strings(as_array(b" " * int(counts.max(initial=0))), spans)


def aligned(columns: Mapping[str, Strings], numbers: Collection[str]) -> bytes:
    """A header and the rows. The columns that `numbers` names are flush right."""
    parts: list[Strings | str] = []
    for name, column in columns.items():
        unset = (column.lengths == 0).nonzero()[0]
        column = column.replace(unset, Strings.repeat("_", len(unset)))
        text, widths = shown(concatenate([Strings.of([name]), column]))
        padding = spaces(min(widths.max(), WIDEST_COLUMN) - widths)
        parts += ("  ", padding, text) if name in numbers else ("  ", text, padding)
    return paste(Strings.repeat("", len(widths)), *parts[1:], "\n").data.tobytes()
