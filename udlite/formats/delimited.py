"""Tables of texts, as spreadsheets and programs save them: a document on each row."""

import csv
import re
from collections.abc import Callable, Iterator

from udlite.document.batch import Passage
from udlite.formats.header import NO_DELIMITER, Header, extent, find_header
from udlite.formats.records import Record, passages, record_of
from udlite.formats.source import BYTE_ORDER_MARK, Line, Source, exact_lines
from udlite.limits import MAX_RECORD_CHARACTERS

Row = tuple[int, list[str]]  # its first line's number, and its cells

MAX_PADDING = 32  # cells; so that short rows under a huge header take linear time

# What a table may leave in doubt. Each is said once, at the first row that raises it.
MISFIT = "the row's cells do not match the header's; missing ones count as empty"
JOINED = "a quotation mark opens a cell that takes in the next lines; is it the text's own?"
PARTED = "a quotation mark here and one further down are read as text, since full rows lie between"
UNQUOTED = "the quotation marks around the text are read as quoting, and not as part of it"


def read_csv(source: Source, delimiters: str = ",;\t|") -> Iterator[Passage | None]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_CHARACTERS))
    lines = exact_lines(source)
    if header := find_header(source, lines, delimiters):
        said = set()

        def doubt(line: int, cause: str) -> None:
            if cause not in said:
                said.add(cause)
                source.warn(line, cause)

        delimiter = delimiters[0] if header.delimiter == NO_DELIMITER else header.delimiter
        rows = _rows(source, lines, header, doubt, may_be_bare=delimiter == "\t")
        yield from passages(source, table_records(source, rows, header, doubt))


def read_tsv(source: Source) -> Iterator[Passage | None]:
    return read_csv(source, "\t,;|")


def table_records(
    source: Source, rows: Iterator[Row | None], header: Header, doubt: Callable[[int, str], None]
) -> Iterator[Record | None]:
    width, named = len(header.cells), extent(header.cells)
    names = sorted(header.cells) if width > 1 else None
    text_name = header.cells[header.chosen.text]
    for row in rows:
        if row is None:
            yield None
            continue
        line, cells = row
        if not "".join(cells).strip():
            continue
        if "".join(cells[width:]).strip():
            raise source.error(
                line,
                f"the row has {len(cells)} cells and the header {width}; "
                f"put quotation marks around a text that holds {header.delimiter!r}",
            )
        if text_name in cells and sorted(cells) == names:  # files joined end to end
            if cells != header.cells:
                raise source.error(line, "a second header has the columns in another order")
            continue
        if not named <= len(cells) <= width:
            doubt(line, MISFIT)
        cells += [""] * min(width - len(cells), MAX_PADDING)
        record = record_of(line, header.cells, cells, header.chosen)
        yield record._replace(id=record.id.strip())


def _rows(
    source: Source,
    lines: Iterator[Line | None],
    header: Header,
    doubt: Callable[[int, str], None],
    may_be_bare: bool,
) -> Iterator[Row | None]:
    """A quoted cell may run over several lines. No line is looked at more than three times.

    Programs write tab-separated text bare, with no quoting. So there, a quotation mark that makes
    no well-formed cell is the text's own.
    """
    held: list[Line] = []  # the lines of a row whose quoted cell is still open
    size = 0

    def give_up(lines: list[Line]) -> Iterator[Row]:
        if not may_be_bare:
            cause = "a quotation mark is left open or stands inside a quoted cell; there, write"
            raise source.error(lines[0][0], f'{cause} it twice ("")')
        return (_bare(line, header) for line in lines)

    for item in lines:
        if item is None:
            yield None
            continue
        number, line = item
        if held:
            size += len(line)
            source.check_size(held[0][0], size, "a row (is a quotation mark left open?)")
            is_open, cells = _split(f'"{line}', header) if '"' in line else (True, None)
            if is_open:
                held.append(item)
                continue
            if cells is not None:
                yield from _long_row([*held, item], header, doubt, may_be_bare)
                held = []
                continue
            yield from give_up(held)
            held = []
        item = number, line = number, line.removeprefix(BYTE_ORDER_MARK)
        is_open, cells = _split(line, header)
        if is_open:
            held, size = [item], len(line)
        elif cells is None:
            yield from give_up([item])
        else:
            if may_be_bare and '"' in line and _is_needlessly_quoted(item, header):
                doubt(number, UNQUOTED)
            yield number, cells
    if held:
        yield from give_up(held)


def _long_row(
    lines: list[Line], header: Header, doubt: Callable[[int, str], None], may_be_bare: bool
) -> Iterator[Row]:
    """Lines that make one well-formed row. Bare, they may also be several."""
    number, text = lines[0][0], "".join(line for _, line in lines)
    cells = _split(text, header)[1] or []
    width = len(header.cells)
    if may_be_bare and not header.is_quoted and (width == 1 or "\t" in "".join(cells)):
        rows = [_bare(line, header) for line in lines if line[1].strip()]
        if width > 1 and all(len(row) == width for _, row in rows):
            doubt(number, PARTED)
            yield from rows
            return
        doubt(number, JOINED)
    yield number, cells


def _split(text: str, header: Header) -> tuple[bool, list[str] | None]:
    """Whether the text ends inside a quoted cell, and its cells unless it is malformed."""
    rows = csv.reader(
        [text, '"'],  # the extra line closes a cell left open
        delimiter=header.delimiter,
        skipinitialspace=header.is_padded,
        strict=True,
    )
    try:
        cells = next(rows)
    except csv.Error:
        return False, None
    return rows.line_num > 1, cells


def _bare(line: Line, header: Header) -> Row:
    return line[0], line[1].rstrip("\r\n").split(header.delimiter)


def _is_needlessly_quoted(line: Line, header: Header) -> bool:
    """As a line of dialogue is, in a bare table."""
    cells = _bare(line, header)[1][header.chosen.text :]
    return not header.is_quoted and bool(cells and re.fullmatch(r'"[^"]+"', cells[0]))
