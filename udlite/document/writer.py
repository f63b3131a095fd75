"""A table as CoNLL-U."""

import numpy as np

from udlite.document.table import TEXT_COLUMNS, Extras, Table
from udlite.kernels.arrays import Bytes, Ints
from udlite.kernels.jit import helper, kernel
from udlite.text.strings import NEWLINE, SHORT, Strings, copy_bytes, write_number

TAB = ord("\t")
BEFORE_HEAD = TEXT_COLUMNS.index("deprel")
LINE_ROOM = 10 + 2 * 19  # for the tabs, the newline and two numerals


def write_conllu(table: Table) -> bytes:
    cells = tuple(getattr(table, name) for name in TEXT_COLUMNS)
    size = sum(map(_room, (*cells, table.comments, table.extras.lines)))
    out = np.empty(size + LINE_ROOM * table.n_words + SHORT, np.uint8)
    end = _write(table.bounds, table.comments, cells, table.head, table.extras, out)
    return out[:end].tobytes()


@kernel
def _room(column: Strings) -> int:
    size = len(column.spans)
    for row in range(len(column.spans)):
        size += column.spans[row, 1] - column.spans[row, 0]
    return size


@helper
def _put(column: Strings, row: int, out: Bytes, at: int) -> int:
    """Returns where the string ends in `out`. Some bytes past that are spoilt."""
    start, end = column.spans[np.uint64(row), 0], column.spans[np.uint64(row), 1]
    if end - start <= SHORT <= len(column.data) - start:
        copy_bytes(column.data, start, start + SHORT, out, at)
        return at + end - start
    return copy_bytes(column.data, start, end, out, at)


@helper
def _is_due(extras: Extras, extra: int, sentence: int, n_written: int) -> bool:
    return extras.sentence[extra] == sentence and extras.after[extra] <= n_written


@kernel
def _write(
    bounds: Ints,
    comments: Strings,
    cells: tuple[Strings, ...],
    heads: Ints,
    extras: Extras,
    out: Bytes,
) -> int:
    at = extra = 0
    for sentence in range(len(bounds) - 1):
        at = _put(comments, sentence, out, at)
        for word in range(bounds[sentence], bounds[sentence + 1] + 1):
            done = word - bounds[sentence]
            while extra < len(extras.after) and _is_due(extras, extra, sentence, done):
                at, extra = _put(extras.lines, extra, out, at) + 1, extra + 1
                out[at - 1] = NEWLINE
            if word < bounds[sentence + 1]:
                at = write_number(done + 1, out, at)
                for column in range(len(cells)):
                    if column == BEFORE_HEAD:
                        out[at] = TAB
                        at = write_number(heads[word], out, at + 1)
                    out[at] = TAB
                    at = _put(cells[column], word, out, at + 1)
            out[at] = NEWLINE
            at += 1
    return at
