import gzip
import io
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, conllu

import udlite
from udlite import formats
from udlite.formats import guessing, source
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
    "text",
    [
        *("# A heading\n\nProse.", "1\tFirst item\n2\tSecond\n", "# text = no\nProse", "#", ""),
        "\tAn indented paragraph.\n\tAnother.\n\tA third.\n",
        "To do:\n1.\tWash\n2.\tDry\n•\tFold\n•\tRest\n",
        "From:\tAnn\nTo:\tBo\nSubject:\tTea\n\nCome at four.\n",
        "Images, text, and sound\nfill the page, and the\ntext,\nends.\n",
        "<b>Bold</b> claims\n{need} [proof].",
        "Prose.\n" * 40 + "a\tb\n" * 100,
    ],
)
def test_prose_is_taken_for_prose(text):
    assert convert(text, to="text", step=2) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\ttext\n1\tOtters swim.\n", "--from tsv"),
        ("Survey\n\nkey\tanswer\na\tYes.\nb\tNo.\n", "--from tsv"),
        ("".join(f"{n}\tOtters swim.\n" for n in range(99)), "--from tsv"),
        ("Survey\nid;text\n1;Otters swim.", "--from csv"),
        ('"key","answer"\r\na,"Yes, tea."\r\n', "--from csv"),
        ('{"text": "Otters swim."}', "--from jsonl"),
        ('[\n  {\n    "text": "Otters swim."', "--from jsonl"),
        ("My treebank\n\n" + TWO_SENTENCES, "CoNLL-U under other lines"),
        (conllu("1 Go go VERB _ _ 0 root").replace("\t", "   "), "spaces for tabs"),
        ('<?xml version="1.0"?>\n<TEI>', "markup"),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello.\n", "markup"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("pause", [(), (None,)])
def test_other_formats_are_not_taken_for_prose(text, message, pause):
    chunks = (c for at in range(0, len(text), 5) for c in (text[at : at + 5], *pause))
    with pytest.raises(udlite.InputError, match=f"{message}.*--from text"):
        list(guessing.read(source.Source(chunks, "a.txt")))
    assert convert(text, "text", "text") == text


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@pytest.mark.parametrize("name", [None, "a.txt"])
def test_an_archive_is_refused_as_one(tmp_path, kind, name):
    (tmp_path / "text").write_text("Otters swim.")
    path = Path(shutil.make_archive(tmp_path / "a", kind, tmp_path, "text"))
    if name:
        path = path.rename(tmp_path / f"{name}{'.gz' * (kind == 'gztar')}")
    with pytest.raises(udlite.InputError, match="an archive"):
        list(formats.read(path))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gzip.compress(b"Go."), "compressed"),
        (b"%PDF-1.4\n", "save it as"),
        ("Otters swim.".encode("utf-16-le"), "--encoding"),
        ("Выдры плавают.".encode("utf-16-be"), "--encoding"),
    ],
)
def test_bytes_that_are_not_text(data, message):
    with pytest.raises(udlite.InputError, match=message):
        list(formats.read(io.BytesIO(data), "text"))


def test_conllu_plus_is_read_only_with_the_usual_columns():
    columns = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
    words = conllu("1 Go go VERB")
    assert convert(columns + words, id="a") == f"{columns}# newdoc id = a\n{words}"
    for other in columns.replace("LEMMA UPOS", "UPOS LEMMA"), "# global.columns = FORM\nGo\n":
        with pytest.raises(udlite.InputError, match="line 1: this is CoNLL-U Plus"):
            convert(other + words)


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
    st.text("ab#\t \n\n\r\xa0\u0301\u2028\x0c\x01\x9f", max_size=30),
    st.sampled_from(["horizontal", "vertical"]),
    st.integers(1, 5),
)
def test_given_words_are_clean_and_do_not_depend_on_cuts(text, format, step):
    whole = convert(text, format)
    assert convert_with_pauses(text, format, step) == whole
    for word in udlite.Document.from_conllu(whole).words:
        assert word.form.replace("\xa0", " ") == " ".join(word.form.split())


def test_a_format_that_cannot_be_read():
    with pytest.raises(udlite.UsageError, match="one of text, lines"):
        convert("Tea", "svg")
