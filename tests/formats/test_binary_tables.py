"""Parquet files and workbooks."""

import csv
import datetime
import gzip
import io
import sys
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from samples import TWO_SENTENCES

import udlite
from udlite.formats import parquet, workbook

ROWS = [
    ["id", "text", "stars", "day", "ok"],
    [7, "Tea is hot.\r\nGood.", 4.5, datetime.datetime(2024, 2, 1), True],
    [8, None, 3.0, datetime.datetime(2024, 2, 1, 9, 30), None],
]
EXPECTED = [
    ("7", "Tea is hot.\r\nGood.", {"stars": "4.5", "day": "2024-02-01", "ok": "true"}),
    ("8", "", {"stars": "3", "day": "2024-02-01 09:30:00", "ok": ""}),
]


def as_workbook(*sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "d/m/yy"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def as_parquet(rows):
    columns = map(list, zip(*rows[1:], strict=True))
    pyarrow.parquet.write_table(pyarrow.table(list(columns), rows[0]), file := io.BytesIO())
    return file.getvalue()


MAKERS = {"xlsx": as_workbook, "parquet": as_parquet}


def read(file, format=None):
    return [(doc.id, doc.text, doc.metadata) for doc in udlite.read(file, format)]


def rows_of(path):
    if path.endswith("xlsx"):
        sheet = openpyxl.load_workbook(path).active
        assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
        return [list(row) for row in sheet.values]
    table = pyarrow.parquet.read_table(path)
    return [table.column_names, *(list(row.values()) for row in table.to_pylist())]


@pytest.mark.parametrize("format", MAKERS)
def test_typed_cells_are_read_as_text(tmp_path, format):
    data = MAKERS[format](ROWS)
    (plain := tmp_path / f"a.{format}").write_bytes(data)
    (packed := tmp_path / f"a.{format}.gz").write_bytes(gzip.compress(data))
    assert read(plain) == read(packed) == read(io.BytesIO(data), format) == EXPECTED


@pytest.mark.parametrize("format", MAKERS)
def test_faults_are_named(format):
    with pytest.raises(udlite.InputError, match="row 1: no column is called 'text'; there are 'a'"):
        read(io.BytesIO(MAKERS[format]([["a", "b"], ["x", "y"]])), format)
    with pytest.raises(udlite.InputError, match="damaged"):
        read(io.BytesIO(MAKERS[format](ROWS)[:-30]), format)
    with pytest.raises(udlite.InputError, match=f"--from {format}"):
        read(io.BytesIO(MAKERS[format](ROWS)))


def test_the_table_is_found_in_a_workbook(caplog):
    framed = [["Survey"], [], *([None, *row] for row in ROWS), [], [None] * 9 + ["a remark"]]
    assert read(io.BytesIO(as_workbook([["Read me"]], framed, ROWS)), "xlsx") == EXPECTED
    assert caplog.messages == [
        "<input>: only the sheet 'Sheet2' is read, though 'Sheet3' has texts too"
    ]


@pytest.mark.parametrize("format", MAKERS)
@pytest.mark.parametrize("command", ["convert", "search A->B", "search A->B --count A.form,B.form"])
def test_the_rows_are_those_of_tsv(cli, monkeypatch, format, command):
    monkeypatch.setattr(parquet, "ROWS_IN_GROUP", 2)
    for name in "a.tsv", f"a.{format}", f"b.{format}":
        assert cli(*command.split(), "-o", name, stdin=TWO_SENTENCES).status == 0
    text = Path("a.tsv").read_text("utf-8").splitlines()
    names, *rows = csv.reader(text, delimiter="\t", quoting=csv.QUOTE_NONE)
    numbers = {"id", "head", "start", "end", "count", "logDice"}
    typed = [
        [(float(c) if n in numbers else c) if c else None for n, c in zip(names, r, strict=True)]
        for r in rows
    ]
    assert rows_of(f"a.{format}") == [names, *typed]
    assert Path(f"a.{format}").read_bytes() == Path(f"b.{format}").read_bytes()


def test_a_formula_without_a_value_is_not_taken_for_an_empty_text():
    book = openpyxl.Workbook()
    for row in ["text", "n"], ["Tea", "=1+1"], [0], [None, 1], ['=A2&" is hot."']:
        book.active.append(row)
    book.save(file := io.BytesIO())
    with pytest.raises(udlite.InputError, match="row 5: the text is a formula with no value"):
        read(io.BytesIO(file.getvalue()), "xlsx")


def test_a_formula_gives_its_saved_value(caplog):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", 0, None, None, "=B1", "=B2"])
        sheet.write_blank(2, 0, None, book.add_format({"bold": True}))
        sheet.write_formula(3, 0, '="Tea"', value="Tea")
    assert [text for _, text, _ in read(io.BytesIO(file.getvalue()), "xlsx")] == "0 Tea 0 0".split()
    [message] = caplog.messages
    assert "row 5: the text is a formula with the value 0" in message


def test_a_workbook_holds_no_formula(cli):
    words = ["=1+1", "{=A1}", "007", "http://a.example", "<r><t>x</t></r>", "#N/A"]
    cli("convert", "--from", "vertical", "-o", "a.xlsx", stdin="\n".join(words))
    assert [row[3] for row in rows_of("a.xlsx")[1:]] == words


@pytest.mark.parametrize(
    "command", ["parse a.txt -o a.xlsx", "corpus annotate a.txt -o . --to xlsx"]
)
def test_too_many_words_are_refused_before_parsing(cli, monkeypatch, command):
    stages, stream = [], udlite.Pipeline.stream

    def watched(self, items, options, jobs):
        for batch in stream(self, items, options, jobs):
            stages.append(options.stage)
            yield batch

    monkeypatch.setattr(udlite.Pipeline, "stream", watched)
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_ROWS", 3)
    Path("a.txt").write_text("We can go home")
    assert "holds 3 rows" in cli(*command.split()).err
    assert (set(stages), Path("a.xlsx").exists()) == ({"tokenize"}, False)
    Path("a.txt").write_text("We can go")
    assert cli(*command.split()).status == 0
    assert len(rows_of("a.xlsx")) == 4


def test_a_cell_is_never_cut_short(cli):
    result = cli("convert", "--from", "vertical", "-o", "a.xlsx", stdin="a" * 40_000)
    assert "row 2 has a cell of more than 32,767" in result.err


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "udlite[parquet]" in cli("convert", "-o", "a.parquet", stdin=TWO_SENTENCES).err


def test_short_floats_keep_their_digits():
    table = pyarrow.table({"text": ["a"], "stars": pyarrow.array([4.3], pyarrow.float32())})
    pyarrow.parquet.write_table(table, file := io.BytesIO())
    assert read(io.BytesIO(file.getvalue()), "parquet") == [("1", "a", {"stars": "4.3"})]
