"""CoNLL-U as a table. Cells point into the file's own bytes, so they are written back unchanged."""

import re
from typing import NamedTuple

import numpy as np

from udlite.document.table import NO_HEAD, Extras, Table
from udlite.errors import InputError, LimitError
from udlite.kernels.arrays import Bytes, Ints
from udlite.kernels.jit import helper, kernel
from udlite.limits import MAX_SENTENCE_WORDS, MAX_TOKEN_CHARACTERS
from udlite.text.scanning import GROUP, count_lines, lowest_bit, places_of
from udlite.text.strings import NEWLINE, UNDERSCORE, Strings, copy_bytes, encode, paste

NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, HEAD, COLUMNS = 0, 1, 6, 10
TAB, SPACE, HASH, DASH, DOT, ZERO = b"\t #-.0"

FINE, COLUMN_COUNT, EMPTY_CELL, BAD_ID, BAD_RANGE, BAD_HEAD, STRAY_COMMENT, NO_WORDS = range(8)
_COLUMNS_COMMENT = re.compile(r"# *global\.columns *=(.*)")


class _Buffers(NamedTuple):
    """What the scan fills in."""

    cells: Ints  # (COLUMNS, words, 2) spans
    heads: Ints
    numbers: Ints  # of the words' lines
    bounds: Ints
    comments: Ints  # (sentences, 2)
    places: Ints  # (3, extras): the `sentence`, `after` and `covers` of `Extras`
    extra_spans: Ints

    @staticmethod
    def of_size(size: int) -> "_Buffers":
        shapes = (COLUMNS, size, 2), size, size, size, (size, 2), (3, size), (size, 2)
        return _Buffers(*(np.empty(shape, np.int64) for shape in shapes))


def read_conllu(text: str, name: str = "<conllu>", first_line: int = 1) -> Table:
    """Read whole sentences. `name` and `first_line` place the text for error messages."""
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    data = np.frombuffer(bytearray().join((encode(text), b"\n\n", bytes(GROUP))), np.uint8)
    room = count_lines(data)
    cells, heads, numbers, bounds, comments, places, extra_spans = buffers = _Buffers.of_size(room)
    fault, line, words, sentences, extras = _scan(data, buffers)
    if fault or b"global.columns" in paste(Strings(data, comments[:sentences])).data.tobytes():
        _refuse_other_columns(text, name, first_line)
    if fault:
        cause = _describe(fault, text.split("\n", line + 1)[line], words - bounds[sentences])
        raise InputError(f"{name}, line {first_line + line}: {cause}")
    form, lemma, upos, xpos, feats, _, deprel, deps, misc = (
        Strings(data, cells[column, :words]) for column in range(FORM, COLUMNS)
    )
    sentence, after, covers = places[:, :extras].copy()
    columns = form, lemma, upos, xpos, feats, heads[:words], deprel, deps, misc
    table = Table(
        bounds[: sentences + 1],
        Strings(data, comments[:sentences]),
        *columns,
        Extras(sentence, after, covers, Strings(data, extra_spans[:extras])),
        line_numbers=numbers[:words] + first_line,
    )
    check_limits(table, name)
    return table


def _refuse_other_columns(text: str, name: str, first_line: int) -> None:
    for number, line in enumerate(text.split("\n"), first_line):
        match = _COLUMNS_COMMENT.match(line)
        if match and tuple(match[1].upper().split()) != NAMES:
            raise InputError(
                f"{name}, line {number}: this is CoNLL-U Plus with columns of its own; "
                f"udlite reads only {' '.join(NAMES)}, in that order"
            )


def check_limits(table: Table, name: str) -> None:
    """Refuse given sentences and words that are past udlite's limits."""

    def refuse(word: int, what: str) -> LimitError:
        line = "" if table.line_numbers is None else f", line {table.line_numbers[word]}"
        return LimitError(f"{name}{line}: {what}")

    for first in table.bounds[:-1][table.lengths > MAX_SENTENCE_WORDS]:
        raise refuse(first, f"a sentence has more than {MAX_SENTENCE_WORDS:,} words")
    for word in (table.form.lengths > MAX_TOKEN_CHARACTERS).nonzero()[0].tolist():
        if len(table.form.item(word)) > MAX_TOKEN_CHARACTERS:
            raise refuse(word, f"a word has more than {MAX_TOKEN_CHARACTERS:,} characters")


def _describe(fault: int, line: str, n_words: int) -> str:
    cells = [cell[:40] for cell in line.split("\t")]
    if fault == COLUMN_COUNT:
        return f"expected 10 columns with tabs between them, found {len(cells)}"
    if fault == EMPTY_CELL:
        return f"{NAMES[cells.index('')]} is empty; write _ for no value"
    if fault == BAD_ID:
        hint = "; is a blank line missing?" if cells[ID] == "1" else ""
        return f"expected ID {n_words + 1}, found {cells[ID]!r}{hint}"
    if fault == BAD_RANGE:
        return f"the range {cells[ID]!r} does not match the words that follow it"
    if fault == BAD_HEAD:
        return f"HEAD {cells[HEAD]!r} is not 0, _ or the ID of a word in this sentence"
    if fault == STRAY_COMMENT:
        return "a comment stands inside a sentence; is a blank line missing?"
    return "no word follows this line"


@helper
def _stops(data: Bytes, group: int) -> int:
    """A bit for each byte that ends a cell, so that the scan can leap from one to the next."""
    return places_of(data, group, TAB) | places_of(data, group, NEWLINE)


@helper
def _number(data: Bytes, at: int) -> tuple[int, int]:
    """The decimal number at `at`, or -1, and where it ends."""
    start, value = at, 0
    while ZERO <= data[np.uint64(at)] < ZERO + 10 and at < start + 9:
        value = value * 10 + data[np.uint64(at)] - ZERO
        at += 1
    padded = data[start] == ZERO and at > start + 1
    return -1 if at == start or padded else value, at


@kernel
def _scan(data: Bytes, buffers: _Buffers) -> tuple[int, int, int, int, int]:
    """Returns a fault, its line, and the counts of words, sentences and extras.

    The data ends with a blank line, and then GROUP spare bytes.
    """
    cells, heads, numbers, bounds, comments, places, extra_spans = buffers
    at = words = sentences = extras = covered = range_line = last_line = fault = 0
    bounds[0] = comments[0, 0] = comments[0, 1] = 0
    line, is_open = -1, False
    group, bits = 0, _stops(data, 0)  # where it starts, and its stops that lie ahead
    while at < len(data) - GROUP and not fault:
        line += 1
        start = visible = at
        tabs, has_empty = 0, False
        while True:
            while not bits:
                group += GROUP
                bits = _stops(data, group)
            end, bits = group + lowest_bit(bits), bits & (bits - 1)
            if tabs < COLUMNS:
                has_empty |= at == end
                cell = cells[np.uint64(tabs), np.uint64(words)]
                cell[0], cell[1] = at, end
            at = end + 1
            if data[np.uint64(end)] == NEWLINE:
                break
            tabs += 1
        while data[visible] == SPACE or data[visible] == TAB:
            visible += 1
        count = words - bounds[sentences]

        if visible == end:
            if is_open:
                if count == 0:
                    fault, line = NO_WORDS, last_line
                elif covered > count:
                    fault, line = BAD_RANGE, range_line
                for word in range(bounds[sentences], words):
                    if heads[word] > count and not fault:
                        fault, line = BAD_HEAD, numbers[word]
                sentences += 1
                bounds[sentences], covered, is_open = words, 0, False
                comments[sentences, 0] = comments[sentences, 1] = at
            continue
        last_line = line
        if data[start] == HASH:
            fault = STRAY_COMMENT if is_open else FINE
            # Moving the line up closes any blank lines among the comments.
            comments[sentences, 1] = copy_bytes(data, start, at, data, comments[sentences, 1])
            continue

        is_open = True
        first, stop = _number(data, start)
        if tabs != COLUMNS - 1 or has_empty:
            fault = COLUMN_COUNT if tabs != COLUMNS - 1 else EMPTY_CELL
        elif data[stop] == TAB:
            head, stop = _number(data, cells[HEAD, words, 0])
            if stop == cells[HEAD, words, 0] and data[stop] == UNDERSCORE:
                head, stop = NO_HEAD, stop + 1
            elif head < 0:
                fault = BAD_HEAD
            if first != count + 1 or data[stop] != TAB:
                fault = BAD_ID if first != count + 1 else BAD_HEAD
            heads[words], numbers[words] = head, line
            words += fault == FINE
        else:
            mark = data[stop]
            last, stop = _number(data, stop + 1)
            if data[stop] != TAB or last < 1 or not (mark == DASH or (mark, first) == (DOT, count)):
                fault = BAD_ID
            elif mark == DASH:
                if first != count + 1 or last <= first or covered > count:
                    fault = BAD_RANGE
                covered, range_line = last, line
            places[0, extras], places[1, extras] = sentences, count
            places[2, extras] = last - count if mark == DASH else 0
            extra_spans[extras, 0], extra_spans[extras, 1] = start, end
            extras += 1
    if not fault and comments[sentences, 1] > comments[sentences, 0]:
        fault, line = NO_WORDS, last_line
    return fault, line, words, sentences, extras
