"""A table's header, which names its columns and shows its delimiter."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from udlite.formats.records import Chosen, choose_columns, columns_named, listing
from udlite.formats.source import Line, Source

MAX_TITLE_LINES = 20  # above the header, not counting empty ones
NO_DELIMITER = "\0"  # that of one column, where commas need no quoting
_OPEN_CELL = re.compile(r'(?:^|[,;\t|]) ?"(?:[^"]|"")*+$')


class Header(NamedTuple):
    cells: list[str]
    delimiter: str
    is_padded: bool  # typed with a space after each delimiter
    is_quoted: bool  # so its writer uses quotation marks
    chosen: Chosen


def find_header(source: Source, lines: Iterator[Line | None], delimiters: str) -> Header | None:
    """Read up to the first line that names the text column. An empty file has no header."""
    above: list[Line] = []
    follows_gap = False
    for number, line in _candidates(lines):
        if not line.strip(f'{delimiters}" \xa0\r\n'):
            follows_gap = True
            continue
        if header := _as_header(source, line, delimiters):
            if all(_is_title(title, header, follows_gap) for _, title in above):
                return header._replace(chosen=choose_columns(source, number, header.cells))
            break
        above.append((number, line))
        follows_gap = False
        if len(above) > MAX_TITLE_LINES:
            break
    if not above:
        return None
    rows = [(n, max((_cells(line, d) for d in delimiters), key=_n_filled)) for n, line in above]
    number, names = next((row for row in rows[:3] if _n_filled(row[1]) > 1), rows[0])
    raise source.error(
        number,
        f"no column is called {source.text_column or 'text'!r}; there are "
        f"{listing([name for name in names if name.strip()])}; "
        "choose one with --text-column, or make the header the first row",
    )


def _as_header(source: Source, text: str, delimiters: str) -> Header | None:
    splits = {delimiter: _cells(text, delimiter) for delimiter in delimiters}
    for delimiter, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
        if texts := columns_named(source.text_column or "text", cells):
            ids = columns_named(source.id_column or "id", cells)
            is_padded = delimiter != "\t" and cells != _cells(text, delimiter, is_padded=False)
            delimiter = delimiter if len(cells) > 1 else NO_DELIMITER
            chosen = Chosen(texts[0], min(ids, default=None), None)
            return Header(cells, delimiter, is_padded, '"' in text, chosen)
    return None


def _is_title(line: str, header: Header, follows_gap: bool) -> bool:
    """If not, it may be the real header, over a row in which `text` is only a value."""
    if not header.is_padded:  # then `Survey, 2024` is prose
        line = line.replace(f"{header.delimiter} ", " ")
    if header.delimiter == NO_DELIMITER:
        return line.startswith("sep=") or (follows_gap and not re.search(r"[,;\t|]\S", line))
    cells = _cells(line, header.delimiter)
    if extent(cells) < extent(header.cells):
        return _n_filled(cells) == 1 or follows_gap or header.chosen.id is not None
    # Labels over groups of columns. A header that pandas wrote starts with an empty cell instead.
    is_sparser = _n_filled(cells) < _n_filled(header.cells)
    return is_sparser and bool(cells[0].strip()) and header.chosen.id is not None


def _candidates(lines: Iterator[Line | None]) -> Iterator[Line]:
    """Each line, with those that continue its last cell: a survey's questions may have breaks."""
    present = filter(None, lines)
    for number, line in present:
        if _OPEN_CELL.search(line):
            for _ in range(MAX_TITLE_LINES):
                if line.count('"') % 2:
                    line += next(present, (0, ""))[1]
        yield number, line


def _cells(line: str, delimiter: str, is_padded: bool = True) -> list[str]:
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", line)
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded))


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def extent(cells: list[str]) -> int:
    """How many cells there are, up to the last one that is filled."""
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)
