import csv
import io
import json
import re
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, TWO_SENTENCES_TEXT, conllu

from udlite import Document, formats
from udlite.document.batch import Batch, Opens, Passage
from udlite.document.reader import read_conllu
from udlite.document.table import join_tables
from udlite.formats import jsonl
from udlite.formats.conllu import with_unique_ids
from udlite.formats.outline import unannotated

PLAIN = [name for name in formats.WRITERS if name not in ("tree", "html", "svg", "parquet", "xlsx")]
TREEBANK = TWO_SENTENCES + conllu("""
    # newpar
    1 Go _ _ _ _ 0 root _ SpaceAfter=No

    # new document follows
    1 On _ _ _ _ 0 root

    # newdoc
    1 Up _ _ _ _ 0 root
""")
cells = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\t\r\n")
    | st.sampled_from("<>&\"',;=+-@\\ _＝\x1b\uffff"),
    min_size=1,
    max_size=6,
)


def write(batches, format):
    if isinstance(batches, str):
        batches = [Batch(read_conllu(batches))]
    return b"".join(formats.write(batches, format)).decode()


def sentence_of(forms):
    rows = (f"{n}\t{form}\t{form}\t_\t_\t_\t{n - 1}\tx\t_\t_\n" for n, form in enumerate(forms, 1))
    return "".join(rows)


def test_plain_formats():
    assert write(TWO_SENTENCES, "text") == TWO_SENTENCES_TEXT
    assert write(TWO_SENTENCES, "lines") == "Otters don't swim.\nVa au lit\n"
    assert write(TWO_SENTENCES, "horizontal") == "Otters do n't swim .\nVa à le lit\n"
    assert write(TWO_SENTENCES, "vertical") == "Otters\ndo\nn't\nswim\n.\n\nVa\nà\nle\nlit\n\n"


def test_a_treebank_keeps_its_paragraphs_as_text():
    assert write(conllu("1 A\n\n1 B\n\n# newpar\n1 C"), "text") == "A B\n\nC "


@pytest.mark.parametrize("format", PLAIN)
def test_bytes_do_not_depend_on_batches(format):
    table, nothing = read_conllu(TREEBANK), Batch(join_tables([]))
    singles = [Batch(table.select(np.array([n]))) for n in range(table.n_sentences)]
    assert write([b for single in singles for b in (nothing, single)], format) == write(
        TREEBANK, format
    )
    assert write([nothing], format) == write([], format)


@given(st.lists(st.text("ae \n\r\u0301\u0323\u1100\u1161\u11a8", max_size=4), max_size=6))
def test_text_comes_back_in_nfc_wherever_it_was_cut(pieces):
    passages = [Passage(piece, opens=Opens.SENTENCE, closes=False) for piece in pieces]
    expected = unicodedata.normalize("NFC", "".join(pieces))
    assert write(unannotated(passages, "text"), "text") == expected


def test_documents_do_not_merge_as_text():
    passages = [Passage("One"), Passage(""), Passage("Two\n"), Passage("Three")]
    assert write(unannotated(passages, "text"), "text") == "One\nTwo\nThree"


def test_vrt():
    rows = [line.split("\t") for line in write(TREEBANK, "vrt").splitlines()]
    assert rows[3] == ["Otters", "otter", "NOUN", "NNS", "Number=Plur", "1", "4", "nsubj"]
    assert " ".join(row[0] for row in rows) == (
        '<doc id="d"> <p> <s id="a"> Otters do <g/> n\'t swim <g/> . </s> '
        '<s id="b"> Va <mwt form="au"> à le </mwt> lit </s> </p> '
        '<p> <s id="3"> Go </s> <g/> <s id="4"> On </s> </p> '
        '</doc> <doc id="d:2"> <p> <s id="5"> Up </s> </p> </doc>'
    )


def test_rows():
    lines = write(TWO_SENTENCES, "tsv").splitlines()
    assert " ".join(lines[0].split("\t")) == (
        "doc_id sent_id id form lemma upos xpos feats head deprel deps misc start end"
    )
    assert lines[6].replace("\t", "|") == "d|b|1|Va|aller|VERB|||0|root||||"
    assert len(lines) == 10


@given(st.lists(cells, min_size=1, max_size=4))
def test_any_word_stays_text(forms):
    text = sentence_of(forms)
    words = json.loads(write(text, "jsonl"))["sentences"][0]["words"]
    assert [word["form"] for word in words] == forms
    assert [node["form"] for node in json.loads(write(text, "epe"))["nodes"]] == forms
    assert [row.split("\t")[3] for row in write(text, "tsv").split("\n")[1:-1]] == forms
    rows = csv.DictReader(io.StringIO(write(text, "csv"), newline=""))
    assert [row["form"] for row in rows] == ["'" * (f[0] in "=+-@ ＝＋－＠") + f for f in forms]
    in_xml = [re.sub("[\0-\x1f\ufffe\uffff]", "\ufffd", form) for form in forms]
    nodes = ElementTree.fromstring(write(text, "matxin")).iter("NODE")
    assert [node.get("form") for node in nodes] == in_xml
    lines = ElementTree.fromstring(write(text, "vrt")).find("p/s").text.split("\n")[1:-1]
    assert [line.split("\t")[0] for line in lines] == in_xml


def test_offsets_are_taken_from_token_ranges():
    text = conllu("""
        1-2 café's _ _ _ _ _ _ _ TokenRange=3:9
        1 café
        2 's
        3-4 au _ _ _ _ _ _ _ A=b|TokenRange=10:12
        3 à
        4 le
        5 lit _ _ _ _ _ _ _ TokenRange=oops
        6 x
    """)
    spans = [":".join(row.split("\t")[-2:]) for row in write(text, "tsv").splitlines()[1:]]
    assert spans == ["3:7", "7:9", "10:12", "10:12", ":", ":"]


def test_ids_stay_text_and_empty_documents_are_kept():
    id = '=A1&"<b>\n'
    passages = [Passage("", "empty"), Passage("Go", id), Passage(" ", "blank")]
    batches = [Batch(read_conllu(conllu("1 Go")), passages, [0, 0, 1, 1])]
    documents = [json.loads(line) for line in write(batches, "jsonl").splitlines()]
    assert [(d["id"], d["text"], len(d["sentences"])) for d in documents] == [
        ("empty", "", 0),
        (id, "Go", 1),
        ("blank", " ", 0),
    ]
    assert list(csv.reader(io.StringIO(write(batches, "csv"))))[1][0] == f"'{id}"
    corpus = ElementTree.fromstring(f"<c>{write(batches, 'vrt')}</c>")
    assert [doc.get("id") for doc in corpus] == ["empty", id.strip(), "blank"]


def test_a_long_document_is_one_json_line(monkeypatch):
    monkeypatch.setattr(jsonl, "CHUNK", 4)
    pieces = [f'piece "é{n}"\n' for n in range(30)]
    passages = [Passage(piece, None, Opens.SENTENCE, closes=False) for piece in pieces]
    lines = write(unannotated([*passages, Passage("Next")], "jsonl"), "jsonl").splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["".join(pieces), "Next"]


def test_a_deep_tree_takes_linear_space_in_matxin():
    assert len(write(sentence_of(["a"] * 5000), "matxin")) < 5000 * 500


@pytest.mark.parametrize(
    ("given_ids", "unique"),
    [("1 2 1 2", "1 2 3 4"), ("a b a 01", "a b 1 01"), ("3 2 1 1 2", "3 2 1 4 5")],
)
def test_only_repeated_sentence_ids_change(given_ids, unique):
    def text(ids):
        return "".join(conllu(f"# newpar\n# sent_id = {id}\n# x\n1 Go") for id in ids.split())

    unnamed = conllu("# y\n1 Go")
    batches = [Batch(read_conllu(text(id))) for id in given_ids.split()]
    written = write(with_unique_ids([*batches, Batch(read_conllu(unnamed))]), "conllu")
    assert written == text(unique) + unnamed
    assert len(Document.from_conllu(written).sentences) == len(batches) + 1
