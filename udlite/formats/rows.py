"""A row for each word: `csv` for spreadsheets, `tsv` for programs."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from udlite.document.batch import Batch
from udlite.document.table import Table
from udlite.formats.columns import Escaper, if_set, only, pick
from udlite.formats.outline import documents, recorded_offsets, sentence_ids
from udlite.formats.source import BYTE_ORDER_MARK
from udlite.kernels.arrays import owners
from udlite.text.strings import Strings, paste

WORD_FIELDS = (
    *("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"),
    *("start", "end"),
)
NUMBER_FIELDS = ("id", "head", "start", "end")

_double_quotes = Escaper({'"': '""'} | {mark: mark for mark in ",;\t\r\n"})
_one_line = Escaper(dict.fromkeys("\t\r\n", " "))
# What makes a spreadsheet run a cell; Japanese and Chinese ones accept the wide forms too.
_FORMULA_STARTS = (*"=+-@\t\r\n ", *"＝＋－＠")
_MAY_START_FORMULA = np.isin(np.arange(256), [start.encode()[0] for start in _FORMULA_STARTS])


def word_fields(table: Table) -> dict[str, Strings]:
    """The columns named in WORD_FIELDS, empty where they have no value."""
    offsets = recorded_offsets(table) if table.offsets is None else table.offsets
    numbers = {"id": table.ids(), "head": table.head, "start": offsets[:, 0], "end": offsets[:, 1]}
    fields = {
        name: if_set(Strings.numbers(numbers[name]) if name in numbers else getattr(table, name))
        for name in WORD_FIELDS
    }
    # An underscore is a real form, and then its own lemma.
    lemma = only(~table.lemma.is_blank() | table.form.is_blank(), table.lemma)
    return fields | {"form": table.form, "lemma": lemma}


def write_csv(batches: Iterable[Batch]) -> Iterator[bytes]:
    # Without the mark, Excel reads UTF-8 as a legacy encoding.
    return _write(batches, BYTE_ORDER_MARK, ",", _spreadsheet_text)


def write_tsv(batches: Iterable[Batch]) -> Iterator[bytes]:
    return _write(batches, "", "\t", _one_line)


def _write(
    batches: Iterable[Batch], mark: str, delimiter: str, escape: Callable[[Strings], Strings]
) -> Iterator[bytes]:
    header = f"{mark}{delimiter.join(('doc_id', 'sent_id', *WORD_FIELDS))}\n".encode()
    count = 0
    for table, parts in documents(batches):
        sizes = np.array([part.stop - part.start for part in parts], np.int64)
        names = escape(Strings.of(part.id or "" for part in parts))
        sentences = paste(
            names.take(np.arange(len(parts)).repeat(sizes)),
            delimiter,
            escape(sentence_ids(table, count)),
        )
        cells: list[Strings | str] = []
        for name, column in word_fields(table).items():
            cells += delimiter, column if name in NUMBER_FIELDS else escape(column)
        yield header + paste(sentences.take(owners(table.bounds)), *cells, "\n").data.tobytes()
        header, count = b"", count + table.n_sentences
    yield header


def _spreadsheet_text(column: Strings) -> Strings:
    """Quote what CSV must quote, and put an apostrophe before what would run as a formula."""
    if not len(column.data):
        return column
    first_bytes = column.data.take(column.spans[:, 0], mode="clip")
    runs = _MAY_START_FORMULA[first_bytes] & (column.lengths > 0)
    runs[runs] = [
        cell.startswith(_FORMULA_STARTS) for cell in column.take(runs.nonzero()[0]).tolist()
    ]
    is_quoted = _double_quotes.finds(column)
    rows = (runs | is_quoted).nonzero()[0]
    if not len(rows):
        return column
    quote, apostrophe = pick(is_quoted[rows], "", '"'), pick(runs[rows], "", "'")
    return column.replace(rows, paste(quote, apostrophe, _double_quotes(column.take(rows)), quote))
