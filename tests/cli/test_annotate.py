import csv
import io
import json
import re
import select
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import conllu

import udlite
from udlite import formats
from udlite.formats.source import Source
from udlite.pipeline.options import Options

TEXT = " The otters didn't  swim.\r\nThey\xa0dived.\r\n \r\nThe cafe\u0301 is open"


@pytest.fixture(scope="module")
def nlp():
    return udlite.load()


def assert_valid(tmp_path, text):
    udtools = pytest.importorskip("udtools")
    (tmp_path / "checked.conllu").write_text(text, "utf-8")
    validator = udtools.Validator(lang="ud", level=2, output=None)
    assert validator.validate_files([str(tmp_path / "checked.conllu")])


def test_stages_in_a_pipe_equal_one_command(cli, nlp):
    whole = cli("parse", stdin=TEXT).out
    assert whole == nlp(TEXT).to_conllu()
    assert cli("parse", stdin=cli("tag", stdin=cli("tokenize", stdin=TEXT).out).out).out == whole


@pytest.mark.parametrize("text", [TEXT, "", " \n\t "])
def test_the_text_comes_back(cli, text):
    expected = unicodedata.normalize("NFC", text)
    assert cli("parse", "--to", "text", stdin="\ufeff" + text).out == expected
    if text.strip():
        assert cli("convert", "--to", "text", stdin=cli("parse", stdin=text).out).out == expected


def test_another_encoding(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"The cr\xe8me is sweet.\n")
    assert re.match("udlite: a.txt, line 1: .*--encoding", cli("parse", "a.txt").err)
    assert "\tcrème\t" in cli("parse", "a.txt", "--encoding", "latin-1").out


def test_inputs_of_every_kind_make_one_valid_output(cli, tmp_path):
    files = {
        "a.txt": "Stop, please.",
        "b.txt": "Stop, please.",
        "empty.txt": "",
        "c.horizontal": "Stop , please .",
        "d.conllu": cli("tokenize", stdin="Stop, please.\n").out,
        "e.csv": "text\nStop.\nPlease.",
        "f.jsonl": '{"id": "own", "text": "Stop."}',
        "g.lines": "Stop. Please.",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    out = cli("parse", *files).out
    assert re.findall("newdoc id = (.*)", out) == [
        *("a.txt", "b.txt", "c.horizontal", "d.conllu", "e.csv:1", "e.csv:2", "own", "g.lines")
    ]
    assert re.findall("sent_id = (.*)", out) == list("12345678")
    assert_valid(tmp_path, out)
    assert cli("parse", *files, "--to", "jsonl").out.count("\n") == 9


def test_tagging_changes_only_its_own_columns(cli):
    rare = conllu("""
        # newpar
        # second pass
        # sent_id = r1
        # text = Dont!
        1-2 Dont _ _ _ Typo=Yes _ _ _ SpaceAfter=No
        1 Do _ _ _ _ _ _ _ Checked|Note=a=b~c
        1.1 go
        2 nt
        3 !
    """).replace("~", " ")
    out = cli("tag", stdin="\n\n" + rare.rstrip()).out
    assert out != rare
    assert re.sub(r"(?m)^(\d\t\S+)(\t\S+){4}", r"\1\t_\t_\t_\t_", out) == rare


def test_ids_and_offsets_reach_tables_and_json(cli):
    texts = {"=a": TEXT.replace("\r", ""), "none": "", "long": "Otters swim.\n\n" * 3000}
    saved = "".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items())
    out = cli("tokenize", "--from", "jsonl", "--to", "jsonl", stdin=saved).out
    documents = [json.loads(line) for line in out.splitlines()]
    assert {document["id"]: document["text"] for document in documents} == texts
    words = [(d["id"], w) for d in documents for s in d["sentences"] for w in s["words"]]
    for id, word in words:
        assert unicodedata.normalize("NFC", texts[id][word["start"] : word["end"]]) == word["form"]
    out = cli("tokenize", "--from", "jsonl", "--to", "csv", stdin=saved).out
    rows = csv.DictReader(io.StringIO(out.removeprefix("\ufeff")))
    assert [(row["doc_id"].lstrip("'"), int(row["end"])) for row in rows] == [
        (id, word["end"]) for id, word in words
    ]


def test_ranges_survive_conversion(cli):
    def spans(table):
        return [row.split("\t")[-2:] for row in table.splitlines()]

    converted = cli("convert", "--to", "tsv", stdin=cli("tokenize", "--ranges", stdin=TEXT).out)
    assert spans(converted.out) == spans(cli("tokenize", "--to", "tsv", stdin=TEXT).out)


@pytest.mark.parametrize(("format", "gap"), [("horizontal", " "), ("vertical", "\n")])
def test_given_words_with_control_characters_give_valid_output(cli, tmp_path, format, gap):
    words = "a", "\x01", "b\x1bc", "\x7f\x9f", "\u200b", "\ufeff", "\xad", "\uffff", "d\0"
    status, out, _ = cli("parse", "--from", format, stdin=gap.join(words))
    assert status == 0
    assert_valid(tmp_path, out)


def test_every_document_in_vrt_has_an_id(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Go.")
    assert cli("tokenize", "a.txt", "--to", "vrt").out.startswith('<doc id="a.txt"')
    assert cli("tokenize", "--to", "vrt", stdin="Go.").out.startswith('<doc id="stdin"')


def test_options_reach_the_pipeline(cli, tmp_path):
    (tmp_path / "words.tsv").write_text("Otters\tlutra\tNOUN\tNNS\t_\n")
    options = "--ranges", "--confidence", "--joint", "--lexicon", "words.tsv", "-j", "2"
    out = cli("parse", *options, stdin="Otters swim.").out
    first = udlite.Document.from_conllu(out).words[0]
    assert (first.lemma, first.misc["TokenRange"]) == ("lutra", "0:6")
    assert 0 < float(first.misc["Confidence"]) <= 1


def test_a_txt_output_is_pointed_out(cli):
    assert "--to conllu" in cli("parse", "-o", "a.txt", stdin="Go.").err
    assert cli("parse", "-o", "a.txt", "--to", "conllu", stdin="Go.").err == ""


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["Go", "on", ".", " ", "\n", "\n\n", "\r\n", "e\u0301", "#"])),
    st.sampled_from(["text", "lines"]),
    st.sampled_from(["conllu", "jsonl", "vrt", "text"]),
    st.integers(1, 7),
)
def test_pauses_in_the_input_change_no_byte(nlp, parts, format, to, step):
    def run(chunks):
        items = formats.reader(format)(Source(iter(chunks), "x", "id"))
        return b"".join(formats.write(nlp.stream(items, Options("tokenize")), to))

    text = "".join(parts) + "end"
    cut = [chunk for at in range(0, len(text), step) for chunk in (text[at : at + step], None)]
    assert run(cut) == run([text])


@pytest.mark.skipif(sys.platform == "win32", reason="select takes no pipes there")
def test_a_paragraph_is_answered_as_soon_as_it_ends():
    command = [sys.executable, "-m", "udlite", "tokenize", "--to", "horizontal", "-j", "2"]
    with subprocess.Popen(command, bufsize=0, stdin=-1, stdout=-1) as process:
        for typed, answer in (
            (b"Stop, please.\n\nGo", b"Stop , please .\n"),
            (b" on\n\n", b"Go on\n"),
        ):
            process.stdin.write(typed)
            assert select.select([process.stdout], [], [], 120)[0]
            assert process.stdout.readline() == answer
    assert process.returncode == 0
