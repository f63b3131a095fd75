import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, conllu

import udlite
from udlite import formats
from udlite.formats import source
from udlite.formats.outline import unannotated


class Dribble(io.RawIOBase):
    """A stream that gives a few bytes at a time."""

    def __init__(self, data, step):
        self.stream, self.step = io.BytesIO(data), step

    def read(self, size=-1):
        return self.stream.read(self.step)


def convert(data, format=None, to="conllu", step=10**6, **options):
    items = formats.read(Dribble(data.encode(), step), format, **options)
    return b"".join(formats.write(unannotated(items, to), to)).decode()


def convert_with_pauses(text, format, step, to="conllu"):
    chunks = (c for at in range(0, len(text), step) for c in (text[at : at + step], None))
    items = formats.reader(format)(source.Source(chunks, "x"))
    return b"".join(formats.write(unannotated(items, to), to)).decode()


def records(data, format="csv", **options):
    return [(p.id, p.text) for p in formats.read(io.BytesIO(data.encode()), format, **options)]


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("a.txt", "text"),
        ("a.b/c.CSV", "csv"),
        ("a.conllu.gz", "conllu"),
        ("a.ndjson.XZ", "jsonl"),
        ("a.gz", None),
        ("a.csv/readme", None),
    ],
)
def test_format_by_extension(name, format):
    assert formats.format_of(name) == format


def test_encodings():
    def text(data, **options):
        return "".join(passage.text for passage in formats.read(Dribble(data, 1), **options))

    assert text(b"\xef\xbb\xbf caf\xc3\xa9\r\n") == " café\r\n"
    assert text("café".encode("utf-16"), encoding="utf-16") == "café"
    assert text(b"cr\xe8me", encoding="latin-1") == "crème"
    for data in b"Fine.\nThe cr\xe8me.", b"Fine.\nCut short: \xc3":
        with pytest.raises(udlite.InputError, match=r"line 2: .*--encoding"):
            text(data)
    for name in "klingon", "hex":
        with pytest.raises(udlite.UsageError, match=name):
            text(b"a", encoding=name)


@pytest.mark.parametrize(
    "text", ["# A heading\n\nProse.", "1\tFirst item\n2\tSecond\n", "# text = no\nProse", "#", ""]
)
def test_prose_is_not_taken_for_conllu(text):
    assert convert(text, to="text", step=2) == text


@pytest.mark.parametrize("step", [1, 7, 10**6])
@pytest.mark.parametrize(
    "saved",
    [
        TWO_SENTENCES,
        "\ufeff" + TWO_SENTENCES.replace("\n", "\r\n"),
        "\n\n" + TWO_SENTENCES.replace("\n\n", "\n \t\n\n"),
        TWO_SENTENCES.replace("\n# text", "\n\n# text"),
        TWO_SENTENCES.rstrip(),
    ],
)
def test_conllu_is_recognised_however_it_was_saved_and_cut(saved, step):
    assert convert(saved, step=step) == TWO_SENTENCES
    assert convert_with_pauses(saved, "conllu", step) == TWO_SENTENCES


def test_broken_conllu_is_an_error_and_not_prose():
    for broken in "1\tGo\t_\t_\t_\t_\t0\troot\n", "# sent_id = 1\n1  Go  _  _\n":
        with pytest.raises(udlite.InputError, match="10 columns"):
            convert(broken)


def test_line_numbers_run_on_through_blocks():
    text = conllu("1 Go") * 5 + conllu("1 Go\n3 on")
    with pytest.raises(udlite.InputError, match="x, line 12: expected ID 2"):
        convert_with_pauses(text, "conllu", 9)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("conllu", "1\tGo" + "\t_" * 8 + "\n\n"),
        ("horizontal", "Go on\n"),
        ("vertical", "Go\n\n"),
        ("jsonl", '{"text": "Go"}\n'),
        ("csv", 'text\nGo\n"An open cell\n'),
    ],
)
def test_a_finished_unit_comes_out_before_more_is_read(format, text):
    def chunks():
        yield from (text, None)
        pytest.fail("the reader waited for more")

    items = formats.reader(format)(source.Source(chunks(), "x"))
    assert next(items) is not None
    assert next(items) is None


@pytest.mark.parametrize(
    ("format", "text"),
    [("horizontal", "x" * 300), ("vertical", "x\n" * 300), ("csv", 'text,id\n"' + "x\n" * 300)],
)
def test_an_endless_unit_is_refused(monkeypatch, format, text):
    monkeypatch.setattr(source, "MAX_RECORD_CHARACTERS", 100)
    with pytest.raises(udlite.LimitError, match="more than 100 characters"):
        convert(text, format, "text", step=10)


GIVEN_WORDS = conllu("""
    # newdoc
    # newpar
    # sent_id = 1
    # text = Santa~Fe café
    1 Santa~Fe
    2 café

    # sent_id = 2
    # text = #1
    1 #1

    # newpar
    # sent_id = 3
    # text = _
    1 _
""").replace("~", " ")


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("horizontal", "Santa\xa0Fe café\n#1\n\n_\n"),
        ("horizontal", "\n \xa0Santa\xa0\xa0Fe\t cafe\u0301\u3000\r\n#1\r\n \r\n_"),
        ("vertical", "Santa Fe\ncafé\n\n#1\n\n\n_\n\n"),
        ("vertical", "\n Santa  Fe \tPROPN\r\n\tcafé\t\r\n \r\n#1\n\n\t\n\n_"),
    ],
)
def test_given_words(format, text):
    assert convert(text, format) == GIVEN_WORDS


@given(
    st.text("ab#\t \n\n\r\xa0\u0301\u2028\x0c", max_size=30),
    st.sampled_from(["horizontal", "vertical"]),
    st.integers(1, 5),
)
def test_given_words_are_clean_and_do_not_depend_on_cuts(text, format, step):
    whole = convert(text, format)
    assert convert_with_pauses(text, format, step) == whole
    for word in udlite.Document.from_conllu(whole).words:
        assert word.form.replace("\xa0", " ") == " ".join(word.form.split())


@pytest.mark.parametrize(
    "saved",
    [
        'id,text\na,"Yes, ""tea""."\nb,"Two\nlines"\nc,\n',
        '\ufeffID;Text;\r\na;"Yes, ""tea"".";\r\n;;\r\nb;"Two\r\nlines";\r\n\r\nc;;',
        'Survey, 2024\n\nyear\t"TEXT"\t Id \n1\tYes, "tea".\ta\n2\t"Two\nlines"\tb\n3\t\tc\n',
        'sep=;\ntext;id\n"Yes, ""tea"".";a\n"Two\nlines";b\n\ufefftext;id\n;c\n',
        'id,"Why,\nand how?",text\na,,"Yes, ""tea""."\nb,,"Two\nlines"\nc,,\n',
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
    assert "line 3: the row ends before the text column" in caplog.text


@given(
    st.lists(st.text('ab,;"\n =\u2028', max_size=8), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_tables_that_the_csv_module_writes(texts, delimiter, quoting):
    rows, saved = [(f"r{n}", text) for n, text in enumerate(texts)], io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([("id", "text"), *rows])
    assert records(saved.getvalue()) == rows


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
        ("jsonl", '[{"text": "a"}]', {}, "one JSON object"),
        ("jsonl", "[" * 100_000, {}, "too deeply"),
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


def test_a_format_that_cannot_be_read():
    with pytest.raises(udlite.UsageError, match="one of text, lines"):
        records("Tea", "html")
