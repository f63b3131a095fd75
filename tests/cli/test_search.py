import csv
import io
import json
import math
import random
from collections import Counter
from pathlib import Path

import pytest
from samples import TWO_SENTENCES, TWO_SENTENCES_TEXT, conllu
from wcwidth import wcswidth

import udlite
from udlite import formats
from udlite.formats import conllu as conllu_files
from udlite.formats import source
from udlite.formats.names import BINARY_FORMATS
from udlite.search import counts, reports

AMOD = "N -[amod]-> A"


def random_corpus():
    rng, lines = random.Random(0), []
    for sentence in range(60):
        if sentence == 0 or rng.random() < 0.2:
            lines += f"# newdoc id = d{sentence}", f"# meta::year = {rng.choice([1813, 1815])}"
        adjective, noun = rng.choice(["old", "né", "大きい"]), rng.choice(["cat", "dog", "eel"])
        lines += (
            f"# sent_id = s{sentence}",
            f"1 {adjective} {adjective} ADJ _ _ 2 {rng.choice(['amod', 'dep'])}",
            f"2 {noun} {noun} NOUN _ _ 0 root _ SpaceAfter=No",
            r"3 . . PUNCT _ _ 2 punct _ SpacesAfter=\s\n",
            "",
        )
    return conllu("\n".join(lines))


CORPUS = random_corpus()


@pytest.fixture(params=[10**6, 200], ids=["whole", "in pieces"])
def search(cli, request, monkeypatch):
    """Searches CORPUS, on threads."""
    monkeypatch.setattr(source, "CHUNK", request.param)
    monkeypatch.setattr(conllu_files, "BLOCK", request.param)
    monkeypatch.setattr(counts, "SMALLEST_MERGE", request.param // 100)
    monkeypatch.setattr(reports, "ROWS_AT_ONCE", request.param // 200)
    Path("a.conllu").write_text(CORPUS, "utf-8")

    def run(*args):
        status, out, err = cli("search", *args, "a.conllu", "-j", 2)
        assert (status, err) == (0, "")
        return out

    return run


def matches():
    documents = list(udlite.read(io.BytesIO(CORPUS.encode())))
    return [(doc, match) for doc in documents for match in doc.search(AMOD)]


def test_a_concordance_names_sources_and_offsets(search):
    rows = map(json.loads, search(AMOD, "--to", "jsonl", "--columns", "meta.year").splitlines())
    for row, (doc, match) in zip(rows, matches(), strict=True):
        assert doc.text[row["start"] : row["end"]] == row["match"] == match.span.text
        assert (row["doc_id"], row["sent_id"]) == (doc.id, match.sentence.id)
        assert (row["left"], row["right"], row["meta.year"]) == ("", ".", doc.metadata["year"])


def test_a_concordance_lines_up(search):
    lines = search("N[upos=NOUN]").splitlines()
    assert {wcswidth(line.partition("[")[0]) for line in lines} == {32}
    assert {wcswidth(line.rpartition(" ")[0]) for line in lines} == {81}


def test_counts_and_log_dice_within_groups(search):
    expected = Counter((m["N"].lemma, d.metadata["year"], m["A"].lemma) for d, m in matches())
    out = search(AMOD, "--count", "N.lemma,meta.year,A.lemma", "--to", "tsv")
    header, *rows = (line.split("\t") for line in out.splitlines())
    assert header == ["N.lemma", "meta.year", "A.lemma", "count", "logDice"]
    assert [(tuple(row[:3]), int(row[3])) for row in rows] == expected.most_common()
    for noun, year, adjective, count, score in rows:
        total = sum(
            n * ((k[0] == noun) + (k[2] == adjective)) for k, n in expected.items() if k[1] == year
        )
        assert float(score) == pytest.approx(14 + math.log2(2 * int(count) / total), abs=0.0051)


def test_sentences_keep_their_documents_and_metadata(search):
    documents = list(udlite.read(io.BytesIO(search(AMOD, "--to", "conllu").encode())))
    assert [(d.id, d.metadata, s.id) for d in documents for s in d.sentences] == [
        (doc.id, doc.metadata, match.sentence.id) for doc, match in matches()
    ]
    assert all(d.to_conllu().count("meta::") == 1 for d in documents)
    marks = {tuple(word.misc.get("Match") for word in s) for d in documents for s in d.sentences}
    assert marks == {("A", "N", None)}


@pytest.mark.parametrize("format", [f for f in formats.WRITERS if f not in BINARY_FORMATS])
def test_every_format_shows_the_match(cli, format):
    out = cli("search", "Hit[lemma=le]", "--sentences", "--to", format, stdin=TWO_SENTENCES).out
    assert "Hit" in out or "[le]" in out or "[au]" in out
    assert "Va" in out
    assert "Otters" not in out


def test_a_second_search_replaces_the_marks(cli):
    first = cli("search", "V -[obl]-> N", "--sentences", stdin=TWO_SENTENCES).out
    second = cli("search", "A < B; A[upos=ADP|DET]", "--sentences", stdin=first).out
    marks = [word.misc.get("Match") for word in udlite.Document.from_conllu(second)]
    assert marks == [None, "A", "A,B", "B"]


def test_context_and_shared_tokens(cli):
    out = cli("search", "A[upos=AUX|ADP]; A < B", "--context", 8, stdin=TWO_SENTENCES).out
    assert out.splitlines() == [" Otters [don't] swim  d:a:8-13", "     Va [au] lit      d:b:25-27"]
    assert TWO_SENTENCES_TEXT[25:27] == "au"


def test_counts_as_text(cli):
    out = cli("search", "W[upos=NOUN]", "--count", "W.form,W.Number", stdin=TWO_SENTENCES).out
    assert out.splitlines() == [
        "W.form  W.Number  count  logDice",
        "Otters  Plur          1    14.00",
        "lit     _             1    14.00",
    ]


def test_raw_and_parsed_files_give_the_same(cli):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text(text := "Otters swim.\n\n  The dogs  swim too.")
    cli("parse", "texts/a.txt", "-o", "a.conllu")
    cli("parse", "texts/a.txt", "--ranges", "-o", "b.conllu")
    cli("search", "V -[nsubj]-> S", "a.conllu", "texts", "b.conllu", "-o", "hits.csv")
    rows = list(csv.DictReader(Path("hits.csv").read_text("utf-8-sig").splitlines()))
    assert [row["doc_id"] for row in rows[::2]] == ["a.conllu", "texts/a.txt", "b.conllu"]
    assert [text[int(r["start"]) : int(r["end"])] for r in rows] == [
        "Otters swim",
        "dogs  swim",
    ] * 3
    assert [row["S.lemma"] for row in rows] == ["otter", "dog"] * 3


def test_a_model_is_loaded_only_for_what_the_input_lacks(cli):
    words = ("--from", "horizontal", "--count", "W.form")
    assert cli("search", "W[]", *words, "-m", "missing", stdin="Dogs swim").status == 0
    assert "swim" in cli("search", "* -[root]-> W", *words, stdin="Dogs swim .").out


def test_text_stays_text(cli):
    text = conllu("# newdoc id = =1\x1b\n1 =2+\x1b[2J")
    assert "\x1b" not in cli("search", "W[]", "--columns", "W.form", stdin=text).out
    assert "\x1b" not in cli("search", "W[]", "--count", "W.form", stdin=text).out
    _, row = csv.reader(cli("search", "W[]", "--to", "csv", stdin=text).out.splitlines())
    assert [cell[:3] for cell in row if "=" in cell] == ["'=1", "'=2", "'=2"]


@pytest.mark.parametrize("text", ["", TWO_SENTENCES], ids=["empty", "filled"])
@pytest.mark.parametrize("options", ["", "--count W.form", "--to csv", "--to jsonl", "--to tree"])
def test_no_match_is_said(cli, text, options):
    status, out, err = cli("search", "W[lemma=yak]", *options.split(), stdin=text)
    assert (status, err) == (0, "udlite: nothing matches\n")
    assert out.count("\n") <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--count X.lemma", "--count, column 1: X is none of the nodes W"),
        ("--count lemma", "--count, column 6: expected a field"),
        ("--count W.lemma --to tree", "--count writes one of text, csv, tsv, parquet"),
        ("--count W.lemma --sentences", "not allowed with"),
    ],
)
def test_wrong_options(cli, options, message):
    status, _, err = cli("search", "W[]", *options.split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err


@pytest.mark.parametrize("options", [["; meta.Year = 1813"], ["", "--count", "meta.Year"]])
def test_metadata_that_no_sentence_has_is_reported(cli, options):
    Path("a.conllu").write_text(CORPUS, "utf-8")
    message = cli("search", AMOD + options[0], *options[1:], "a.conllu").err
    assert "no sentence has the metadata 'Year'; there are 'year'" in message


@pytest.mark.parametrize(("value", "expected"), [("1", "a b"), ("1.0", "a b"), ("1.5", "c")])
def test_a_whole_number_matches_in_both_spellings(cli, value, expected):
    Path("a.csv").write_text("text,stars\na,1\nb,1.0\nc,1.5\nd,10\n")
    found = cli("search", f"W[]; meta.stars = {value}", "a.csv", "--to", "lines").out
    assert found.split() == [f"[{word}]" for word in expected.split()]
