"""Tables of texts, as spreadsheets and programs save them: a document on each row."""

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from udlite.document.batch import Passage
from udlite.formats.source import BYTE_ORDER_MARK, Source, numbered_lines
from udlite.limits import MAX_RECORD_CHARACTERS

MAX_TITLE_LINES = 20  # above the header, not counting empty ones
_OPEN_CELL = re.compile(r'(?:^|[,;\t|]) ?"(?:[^"]|"")*+$')
Line = tuple[int, str]


class Header(NamedTuple):
    cells: list[str]
    delimiter: str
    is_padded: bool  # typed with a space after each delimiter
    text: int
    id: int | None


def record(source: Source, number: int, id: str | None, text: str) -> Passage:
    """A document. Without an id of its own it is known by its number, counting from 1."""
    if not id or id.isspace():
        id = f"{source.id}:{number}" if source.id else str(number)
    return Passage(text, id)


def columns_named(name: str, names: Iterable[str]) -> list[int]:
    """Where `name` stands among `names`: as spelt, or else in any letter case."""
    names = [other.strip() for other in names]
    exact = [at for at, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]


def listing(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) + (", …" if len(names) > 12 else "")


def read_csv(source: Source, delimiters: str = ",;\t|") -> Iterator[Passage | None]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_CHARACTERS))
    lines = numbered_lines(source)
    header = _find_header(source, lines, delimiters)
    if header is None:
        return
    width, count, has_warned = len(header.cells), 0, False
    for row in _rows(source, lines, header):
        if row is None:
            yield None
            continue
        line, cells = row
        if "".join(cells[width:]).strip():
            raise source.error(
                line,
                f"the row has {len(cells)} cells and the header {width}; "
                f"put quotation marks around a text that holds {header.delimiter!r}",
            )
        cells[0] = cells[0].removeprefix(BYTE_ORDER_MARK)  # files joined end to end
        if "".join(cells).strip() and (width == 1 or cells != header.cells):
            if len(cells) <= header.text and not has_warned:
                cause = "the row ends before the text column; it and any like it count as empty"
                logging.getLogger("udlite").warning("%s", source.error(line, cause))
                has_warned = True
            cells += [""] * (width - len(cells))
            count += 1
            id = None if header.id is None else cells[header.id].strip()
            yield record(source, count, id, cells[header.text])


def read_tsv(source: Source) -> Iterator[Passage | None]:
    return read_csv(source, "\t,;|")


def _find_header(source: Source, lines: Iterator[Line | None], delimiters: str) -> Header | None:
    """Read up to the first line that names the text column. An empty file has no header."""
    above: list[tuple[int, list[str]]] = []  # the filled cells of each line
    for number, line in _header_candidates(lines):
        splits = {delimiter: _loose_cells(line, delimiter) for delimiter in delimiters}
        for delimiter in sorted(delimiters, key=lambda d: -len(splits[d])):
            cells = splits[delimiter]
            texts = columns_named(source.text_column or "text", cells)
            ids = columns_named(source.id_column or "id", cells)
            # Under a line as full as this one, `text` alone is a value, not a column's name.
            if not texts or not (ids or all(len(f) < max(len(cells), 2) for _, f in above)):
                continue
            if len(texts) > 1 or len(ids) > 1:
                name = cells[texts[0] if len(texts) > 1 else ids[0]]
                raise source.error(number, f"two columns are called {name!r}; rename one")
            if source.id_column and not ids:
                cause = f"no column is called {source.id_column!r}; there are {listing(cells)}"
                raise source.error(number, cause)
            delimiter = delimiter if len(cells) > 1 else "\t"  # so commas need no quoting
            return Header(
                cells, delimiter, f"{delimiter} " in line, texts[0], min(ids, default=None)
            )
        if filled := [cell for cell in max(splits.values(), key=len) if cell.strip()]:
            above.append((number, filled))
        if len(above) > MAX_TITLE_LINES:
            break
    if not above:
        return None
    number, names = next((row for row in above[:3] if len(row[1]) > 1), above[0])
    raise source.error(
        number,
        f"no column is called {source.text_column or 'text'!r}; there are {listing(names)}; "
        "choose one with --text-column, or add a header row",
    )


def _header_candidates(lines: Iterator[Line | None]) -> Iterator[Line]:
    """Each line, with those that continue its last cell: a survey's questions may have breaks."""
    present = filter(None, lines)
    for number, line in present:
        if _OPEN_CELL.search(line):
            for _ in range(MAX_TITLE_LINES):
                if line.count('"') % 2:
                    line += "\n" + next(present, (0, ""))[1]
        yield number, line


def _loose_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader(line.split("\n"), delimiter=delimiter, skipinitialspace=True))


def _rows(
    source: Source, lines: Iterator[Line | None], header: Header
) -> Iterator[tuple[int, list[str]] | None]:
    """Each row's first line number and its cells. A quoted cell may run over several lines."""
    again: deque[Line] = deque()
    held: list[Line] = []  # the lines of a row whose quoted cell is still open
    size, end = 0, (0, "")
    while (item := again.popleft() if again else next(lines, end)) is not end or held:
        if item is None:
            yield None
            continue
        if item is not end:
            size = len(item[1]) + 1 + (size if held else 0)
            held.append(item)
            source.check_size(held[0][0], size, "a row (is a quotation mark left open?)")
            if len(held) > 1 and '"' not in item[1].replace('""', ""):
                continue
        number, first = held[0]
        try:
            cells = _split([line for _, line in held], header)
            if cells is None and item is not end:
                continue
        except csv.Error:
            cells = None
        if header.delimiter == "\t" and (cells is None or _are_rows(held, header)):
            # Programs write tab-separated text without quoting, so the mark is the text's own.
            cells = first.split("\t")
            again.extendleft(reversed(held[1:]))
        elif cells is None:
            raise source.error(
                number,
                "a quotation mark is left open or stands inside a quoted cell; "
                'there, write it twice ("")',
            )
        yield number, cells or [""]
        held = []


def _split(lines: list[str], header: Header) -> list[str] | None:
    """The cells, or None if the last line ends inside a quoted one."""
    rows = csv.reader(
        [*(f"{line}\n" for line in lines), '"'],  # the extra line closes a cell left open
        delimiter=header.delimiter,
        skipinitialspace=header.is_padded,
        strict=True,
    )
    cells = next(rows)
    return cells if rows.line_num <= len(lines) else None


def _are_rows(lines: list[Line], header: Header) -> bool:
    """Whether several lines are each a full row, and so not one row with line breaks in a cell."""
    tabs = len(header.cells) - 1
    return len(lines) > 1 and tabs > 0 and all(line.count("\t") == tabs for _, line in lines)
