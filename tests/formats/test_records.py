"""Tables and JSON as input."""

import csv
import io
import json
from contextlib import suppress
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import udlite
from udlite import formats
from udlite.formats import delimited
from udlite.formats.source import Source


def records(data, format="csv", **options):
    return [(p.id, p.text) for p in formats.read(io.BytesIO(data.encode()), format, **options)]


def records_in_chunks(text, format, step, pause=()):
    chunks = (c for at in range(0, len(text), step) for c in (text[at : at + step], *pause))
    return [(p.id, p.text) for p in formats.reader(format)(Source(chunks, "x")) if p]


@pytest.mark.parametrize(
    "saved",
    [
        'id,text\na,"Yes, ""tea""."\nb,"Two\nlines"\nc,\n',
        '\ufeffID;Text;\r\na;"Yes, ""tea"".";\r\n;;\r\nb;"Two\nlines";\r\n\r\nc;;',
        'Survey, 2024\n\nyear\t"TEXT"\t Id \n1\tYes, "tea".\ta\n2\t"Two\nlines"\tb\n3\t\tc\n',
        'sep=;\ntext;id\n"Yes, ""tea"".";a\n"Two\nlines";b\n\ufefftext;id\n;c\n',
        'id,"Why,\nand how?",text\na,,"Yes, ""tea""."\nb,,"Two\nlines"\nc,,\n',
        'Who,,What\nid,age,text\na,,"Yes, ""tea""."\nb,,"Two\nlines"\nc,,\n',
        'id, text\na, "Yes, ""tea""."\nb, "Two\nlines"\nc, \n',
    ],
)
@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_tables_as_people_save_them(saved, format):
    assert records(saved, format) == [("a", 'Yes, "tea".'), ("b", "Two\nlines"), ("c", "")]


def test_quotation_marks_in_unquoted_tsv_are_text():
    texts = ['"Go," she said.', '"Never closed', "Plain", 'A 12" nail', '"Open', 'and shut"', '"']
    saved = "text\tid\n" + "".join(f"{text}\t{n}\n" for n, text in enumerate(texts))
    assert [text for _, text in records(saved, "tsv")] == texts


def test_columns_by_name_and_ids_by_default():
    assert records("Key,Body\nk,Tea\n", text_column="body", id_column="key") == [("k", "Tea")]
    assert records("text\nYes, tea\n\nNo\n") == [("1", "Yes, tea"), ("2", "No")]
    assert records("id,text\n,Tea\n", id="a.csv") == [("a.csv:1", "Tea")]
    assert records("") == []
    assert records("text\n" + "long " * 50_000)[0][1] == "long " * 50_000


def test_a_short_row_is_reported(caplog):
    assert records("id,text\na,An unquoted\nline break\n")[1] == ("line break", "")
    assert "line 3: the row's cells do not match" in caplog.text


def test_rows_between_two_quotation_marks_do_not_vanish(caplog):
    saved = 'id\ttext\n1\t"Stop it.\n\n2\tSecond row.\n\n3\tHe said no."\n'
    assert records(saved, "tsv") == [
        ("1", '"Stop it.'),
        ("2", "Second row."),
        ("3", 'He said no."'),
    ]
    assert "line 2: a quotation mark here" in caplog.text


@pytest.mark.parametrize(
    ("format", "saved"),
    [
        ("csv", "id,text\na,x\nb,y\na,z"),
        ("jsonl", '\n{"id":"a","text":""}\n\n{"id":"a","text":""}'),
    ],
)
def test_a_repeated_id_is_reported_with_both_lines(caplog, format, saved):
    assert records(saved, format)[-1][0] == "a"
    assert "line 4: the id 'a' is also on line 2" in caplog.text


@given(
    st.lists(st.text('ab,;"\n\r =\u2028', max_size=8), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 9),
)
def test_tables_that_the_csv_module_writes(texts, delimiter, quoting, step):
    rows, saved = [(f"r{n}", text) for n, text in enumerate(texts)], io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([("id", "text"), *rows])
    assert records_in_chunks(saved.getvalue(), "csv", step, [None]) == rows


@given(st.lists(st.text('a""\t\n', max_size=5), max_size=5), st.booleans(), st.booleans())
def test_a_table_with_tabs_is_read_right_or_with_a_message(texts, is_bare, has_id_last):
    if is_bare:
        texts = ["".join(text.split()) for text in texts]
    rows, saved = [(f"r{n}", text) for n, text in enumerate(texts)], io.StringIO()
    lines = [row[:: -1 if has_id_last else 1] for row in [("id", "text"), *rows]]
    if is_bare:
        saved.writelines("\t".join(line) + "\n" for line in lines)
    else:
        csv.writer(saved, delimiter="\t").writerows(lines)
    may_be_refused = (udlite.InputError,) * any('"' in text for text in texts)
    with mock.patch.object(Source, "warn") as warn, suppress(*may_be_refused):
        found = records(saved.getvalue(), "tsv")
        # Well-formed quoting around doubled marks is what a writer that quotes would give.
        assert found == rows or warn.called or (is_bare and any('""' in text for text in texts))


@pytest.mark.parametrize(
    ("format", "start", "line", "end"),
    [
        ("tsv", "id\ttext\tnote\n", '1\ta"\t"b\n', ""),
        ("csv", 'text\n"', '"",""b\n', '"'),
        ("csv", 'id,text\n1,"', '","b\n', '"'),
    ],
)
def test_each_line_is_split_only_a_few_times(format, start, line, end):
    saved = start + line * 300 + end
    watching = mock.patch.object(delimited, "_split", wraps=delimited._split)
    with watching as split, suppress(udlite.InputError):
        records(saved, format)
    assert len(saved) / 2 < sum(len(call.args[0]) for call in split.call_args_list) < 3 * len(saved)


@given(
    st.lists(st.text('a"\\{}[],\né', max_size=6), max_size=4),
    st.sampled_from([None, 1]),
    st.booleans(),
    st.integers(1, 9),
    st.sampled_from([(), (None,)]),
)
def test_json_in_any_layout_and_cut_anywhere(texts, indent, is_array, step, pause):
    objects = [{"id": n, "other": [{"text": True}], "text": text} for n, text in enumerate(texts)]
    values = [objects] if is_array else objects
    saved = "\n".join(json.dumps(value, indent=indent) for value in values)
    expected = [(str(n), text) for n, text in enumerate(texts)]
    assert records_in_chunks(saved, "jsonl", step, pause) == expected


def test_json_lines():
    lines = [
        '\ufeff{"id": 12345678901234567890123, "text": "a\u2028b"}',
        "",
        '{"ID": "x", "Text": null, "other": [1]}',
        json.dumps({"text": "😀"}),
    ]
    expected = [("12345678901234567890123", "a\u2028b"), ("x", ""), ("3", "😀")]
    assert records("\r\n".join(lines), "jsonl") == expected


@pytest.mark.parametrize(
    ("format", "saved", "options", "message"),
    [
        ("csv", "key,body\n1,Tea\n", {}, "line 1: .*'key', 'body'.*--text-column"),
        ("csv", "key,kind,body\n1,text,Tea\n", {}, "line 1: no column is called 'text'"),
        ("csv", "id,text\n1,Tea\n", {"id_column": "key"}, "no column is called 'key'"),
        ("csv", "text,text\n1,Tea\n", {}, "two columns"),
        ("csv", "id,text\n1,Yes, tea\n", {}, "line 2: the row has 3 cells"),
        ("csv", 'id,text\n1,a\n2,"Tea\n3,b\n', {}, "line 3: a quotation mark"),
        ("csv", 'id,text\n1,"Go," she said\n', {}, "line 2: a quotation mark"),
        ("jsonl", '{"text": "a"}\n{"text": \n', {}, "line 2: .*one JSON object"),
        ("csv", ",message,type\n0,Hi there.,text\n1,Look.,photo\n", {}, "'message', 'type'"),
        ("csv", ",type\n0,text\n1,photo\n", {}, "no column is called 'text'"),
        ("csv", "message,type\n1,Hi there.,text\n", {}, "no column is called 'text'"),
        ("csv", "language,type,body\nid,text,Halo\n", {}, "no column is called 'text'"),
        ("csv", "type\ntext\nphoto\n", {}, "no column is called 'text'"),
        ("csv", "id,text\n1,a\ntext,id\nb,2\n", {}, "line 3: a second header"),
        ("jsonl", '["a"]', {}, "one JSON object"),
        ("jsonl", '[{"text": "a"},\n{"text": "b"}', {}, "never closed"),
        ("jsonl", '{"text": "a", "text": "b"}', {}, "two fields"),
        ("jsonl", '{"a":' + "[" * 100_000, {}, "too deeply"),
        ("jsonl", '{"body": "a"}', {}, "'body'.*--text-column"),
        ("jsonl", '{"text": "a"}', {"id_column": "key"}, "--id-column"),
        ("jsonl", '{"text": ["a"]}', {}, "no string"),
        ("jsonl", r'{"text": "\ud83d"}', {}, "line 1: .*surrogate"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_records_name_the_cause(format, saved, options, message):
    with pytest.raises(udlite.InputError, match=message):
        records(saved, format, **options)
