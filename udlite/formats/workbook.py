"""Excel's workbooks: a text on each row in, and columns of any kind out."""

import csv
import datetime
import io
import logging
import re
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import tee
from typing import Any, BinaryIO

from udlite.document.batch import Batch, Passage
from udlite.errors import InputError, LimitError, UdliteError
from udlite.formats import Item
from udlite.formats.delimited import table_records
from udlite.formats.header import Header, find_header
from udlite.formats.records import as_text, passages
from udlite.formats.source import Line, Source, random_access
from udlite.limits import MAX_CELL_CHARACTERS, MAX_WORKBOOK_BYTES, MAX_WORKBOOK_ROWS
from udlite.optional import import_optional
from udlite.text.strings import Strings

_EXTRA = '"udlite[xlsx]"'
_ESCAPE = re.compile(r"_x(00[0-9A-F]{2}|FFF[EF])_")  # as `_x000D_` stands for a carriage return
_CREATED = datetime.datetime(1980, 1, 1)  # so that the same rows give the same bytes

_Row = tuple[int, Sequence[Any]]  # its number, and openpyxl's cells


def read(source: Source) -> Iterator[Passage | None]:
    openpyxl = import_optional("openpyxl", "xlsx", _EXTRA)
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and the like
    source = source._replace(unit="row")
    with random_access(source) as file:
        try:
            _check_size(source, file)
            load = partial(openpyxl.load_workbook, file, read_only=True)
            with closing(load(data_only=True)) as book:
                for title, (header, rows) in [*_tables(source, book).items()][:1]:
                    width, column = len(header.cells), header.chosen.text
                    rows = _calculated(source, rows, column, _formulas(load, title, column))
                    fitted = ((number, _texts(cells[:width])) for number, cells in rows)
                    # A sheet's rows end at their last filled cell, so short ones raise no doubt.
                    records = table_records(source, fitted, header, lambda *_: None)
                    yield from passages(source, records)
        except UdliteError:
            raise
        except Exception as error:  # openpyxl has no one kind of error for a bad file
            cause = f"damaged, locked with a password, or not a workbook ({error})"
            raise InputError(f"{source.name}: {cause}".partition("\n")[0]) from None


def _check_size(source: Source, file: BinaryIO) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise LimitError(
                f"{source.name}: it unpacks to more than {MAX_WORKBOOK_BYTES:,} bytes; "
                "save it as CSV"
            )


def _tables(source: Source, book: Any) -> dict[str, tuple[Header, Iterator[_Row]]]:
    """Each visible sheet that has the text column: its header, and the rows below that."""
    tables, faults = {}, []
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            rows = _rows(sheet)
            try:
                if header := find_header(source, map(_as_line, rows), ","):
                    tables[sheet.title] = header, rows
            except InputError as fault:
                faults.append(fault)
    if faults and not tables:
        raise faults[0]
    if len(tables) > 1:
        logging.getLogger("udlite").warning(
            "%s: only the sheet %r is read, though %r has texts too", source.name, *[*tables][:2]
        )
    return tables


def _rows(sheet: Any) -> Iterator[_Row]:
    sheet.reset_dimensions()  # many programs record them wrongly
    return enumerate(sheet.iter_rows(), 1)


def _texts(cells: Sequence[Any]) -> list[str]:
    return [_ESCAPE.sub(lambda code: chr(int(code[1], 16)), as_text(c.value)) for c in cells]


def _formulas(load: Callable[[], Any], title: str, column: int) -> Iterator[tuple[int, bool]]:
    """Whether each row has one in the column. openpyxl needs a second reading to tell."""
    with closing(load()) as book:
        for number, cells in _rows(book[title]):
            yield number, column < len(cells) and cells[column].data_type == "f"


def _calculated(
    source: Source, rows: Iterator[_Row], column: int, formulas: Iterator[tuple[int, bool]]
) -> Iterator[_Row]:
    """Libraries that write a formula do not calculate it. They save no value, or 0."""
    advice, has_warned = "recalculate and save the workbook in a spreadsheet program", False
    for number, cells in rows:
        for cell in cells[column : column + 1]:
            # Only a cell that is in the file has a row, so most empty texts cost no second reading.
            is_doubtful = hasattr(cell, "row") and cell.data_type == "n" and not cell.value
            if is_doubtful and next(is_formula for n, is_formula in formulas if n == number):
                if cell.value is None:
                    raise source.error(number, f"the text is a formula with no value; {advice}")
                if not has_warned:
                    source.warn(number, f"the text is a formula with the value 0; {advice}")
                    has_warned = True
        yield number, cells


def _as_line(row: _Row) -> Line:
    """As CSV, so that one set of rules tells a header from the titles above it."""
    csv.writer(line := io.StringIO()).writerow(_texts(row[1]))
    return row[0], line.getvalue()


def if_fitting(
    items: Iterable[Item], tokenize: Callable[[Iterable[Item]], Iterable[Batch]]
) -> Iterator[Item]:
    """The items, once the tokenizer alone has shown that a sheet can hold their words."""
    ahead, items = tee(items)
    n_words = 0
    for batch in tokenize(ahead):
        n_words += batch.table.n_words
        _check_rows(n_words)
    yield from items


def _check_rows(n_rows: int) -> None:
    if n_rows > MAX_WORKBOOK_ROWS:
        raise LimitError(
            f"a workbook holds {MAX_WORKBOOK_ROWS:,} rows under its header, and there are more; "
            "write csv or parquet"
        )


def write_columns(
    names: Sequence[str], tables: Iterable[Mapping[str, Strings]], numbers: Mapping[str, type]
) -> Iterator[bytes]:
    """Writing is slow, so it starts only when all rows are known to fit."""
    xlsxwriter = import_optional("xlsxwriter", "xlsx", _EXTRA)
    held, n_rows = [], 0
    for columns in tables:
        held.append([columns[name] for name in names])
        n_rows += held[-1][0].size
        _check_rows(n_rows)
    file, types = io.BytesIO(), [numbers.get(name, str) for name in names]
    rows = (row for columns in held for row in zip(*map(Strings.tolist, columns), strict=True))
    with (
        tempfile.TemporaryDirectory() as folder,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        book.set_properties({"created": _CREATED})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, n_rows, len(names) - 1)
        _write_row(sheet, 0, names, [str] * len(names))
        for number, row in enumerate(rows, 1):
            _write_row(sheet, number, row, types)
    yield file.getvalue()


def _write_row(sheet: Any, row: int, cells: Sequence[str], types: Sequence[type]) -> None:
    for column, cell in enumerate(cells):
        if not cell:
            continue
        if len(cell) > MAX_CELL_CHARACTERS:
            raise LimitError(
                f"row {row + 1:,} has a cell of more than {MAX_CELL_CHARACTERS:,} characters, "
                "which a workbook cannot hold; write csv or parquet"
            )
        if types[column] is not str:
            sheet.write_number(row, column, types[column](cell))
        elif cell.startswith("<r>"):  # whole, XlsxWriter would take it for markup of its own
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
        else:
            sheet.write_string(row, column, cell)
