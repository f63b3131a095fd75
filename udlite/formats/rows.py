"""Rows of words, or of any columns: in `csv` and `tsv`, and on their way to the binary formats."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from udlite.document.batch import Batch
from udlite.document.table import Table
from udlite.formats import parquet, workbook
from udlite.formats.carried import KeptColumns, own_names
from udlite.formats.columns import Escaper, escape_json, if_set, pick
from udlite.formats.outline import documents, recorded_offsets, sentence_ids
from udlite.formats.source import BYTE_ORDER_MARK
from udlite.kernels.arrays import owners
from udlite.text.strings import Strings, paste

Columns = dict[str, Strings]  # by name, all of one length

WORD_FIELDS = (
    *("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"),
    *("start", "end"),
)
NUMBER_FIELDS = dict.fromkeys(("id", "head", "start", "end"), int)

_double_quotes = Escaper({'"': '""'} | {mark: mark for mark in ",;\t\r\n"})
_one_line = Escaper(dict.fromkeys("\t\r\n", " "))
# What makes a spreadsheet run a cell; Japanese and Chinese ones accept the wide forms too.
_FORMULA_STARTS = (*"=+-@\t\r\n ", *"＝＋－＠")
_MAY_START_FORMULA = np.isin(np.arange(256), [start.encode()[0] for start in _FORMULA_STARTS])


def word_fields(table: Table) -> Columns:
    """The columns named in WORD_FIELDS, empty where they have no value."""
    offsets = recorded_offsets(table) if table.offsets is None else table.offsets
    places = (if_set(Strings.numbers(column)) for column in offsets.T)
    fields = (word_field(table, name) for name in WORD_FIELDS[:-2])
    return dict(zip(WORD_FIELDS, (*fields, *places), strict=True))


def word_field(table: Table, name: str) -> Strings:
    """One of CoNLL-U's ten columns. An underscore is a real form, and then its own lemma."""
    if name in ("id", "head"):
        return if_set(Strings.numbers(table.ids() if name == "id" else table.head))
    column = table.form if name == "form" else if_set(getattr(table, name))
    if name == "lemma" and len(unset := (column.lengths == 0).nonzero()[0]):
        underscores = unset[table.form.take(unset).is_blank()]
        column.spans[underscores] = table.lemma.spans[underscores]
    return column


def write_words(batches: Iterable[Batch], format: str, keep: Sequence[str] = ()) -> Iterator[bytes]:
    """The metadata that `keep` names follows the usual columns."""
    usual = "doc_id", "sent_id", *WORD_FIELDS
    extra, kept = own_names(keep, usual), KeptColumns(keep)

    def tables() -> Iterator[Columns]:
        count = 0
        for table, parts in documents(batches):
            bounds = table.bounds[[*(part.start for part in parts), table.n_sentences]]
            sentence = owners(table.bounds)
            values = (column.take(sentence) for column in kept.of_sentences(table, parts))
            yield {
                "doc_id": Strings.of(part.id or "" for part in parts).take(owners(bounds)),
                "sent_id": sentence_ids(table, count).take(sentence),
                **word_fields(table),
                **dict(zip(extra, values, strict=True)),
            }
            count += table.n_sentences
        kept.report_missing()

    return write_columns((*usual, *extra), tables(), NUMBER_FIELDS, format)


def write_columns(
    names: Sequence[str],
    tables: Iterable[Columns],
    numbers: Mapping[str, type],
    format: str,
    texts: Collection[str] = (),
) -> Iterator[bytes]:
    """Rows in `jsonl` or a table's format. `numbers` gives the types of the columns of numerals.

    In JSON an empty cell is `null`, except in the columns that `texts` names.
    """
    if binary := {"parquet": parquet, "xlsx": workbook}.get(format):
        yield from binary.write_columns(names, tables, numbers)
        return
    if format == "jsonl":
        for columns in tables:
            opening = Strings.repeat("{", columns[names[0]].size)
            yield paste(opening, *json_members(columns, numbers, texts), "}\n").data.tobytes()
        return
    delimiter, escape = (",", _spreadsheet_text) if format == "csv" else ("\t", _one_line)
    # Without the mark, Excel reads UTF-8 as a legacy encoding.
    mark = BYTE_ORDER_MARK if format == "csv" else ""
    header = f"{mark}{delimiter.join(escape(Strings.of(names)).tolist())}\n".encode()
    for columns in tables:
        first, *rest = (columns[n] if n in numbers else escape(columns[n]) for n in names)
        cells: list[Strings | str] = [part for column in rest for part in (delimiter, column)]
        yield header + paste(first, *cells, "\n").data.tobytes()
        header = b""
    yield header


def json_members(
    columns: Columns, unquoted: Collection[str], texts: Collection[str] = ()
) -> list[Strings | str]:
    """What `paste` makes the inside of a JSON object from. See `write_columns` for `texts`."""
    cells: list[Strings | str] = []
    for name, column in columns.items():
        cells.append(f"{',' if cells else ''}{json.dumps(name, ensure_ascii=False)}:")
        column, quote = (column, "") if name in unquoted else (escape_json(column), '"')
        is_set = column.lengths > 0
        if name in texts or is_set.all():
            cells += quote, column, quote
        elif is_set.any():
            cells += pick(is_set, "null", quote), column, pick(is_set, "", quote)
        else:
            cells.append("null")
    return cells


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
