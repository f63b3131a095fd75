"""What holds for any text, however it arrives."""

import os
import random
import subprocess
import sys
import unicodedata
from itertools import accumulate, count, islice, pairwise

import pytest
import regex
from checks import analysis, assert_trees, assert_valid
from hypothesis import example, given, settings
from hypothesis import strategies as st

import udlite
from benchmarks.timing import AVX2
from udlite import Document, formats
from udlite.cli.sample import sample_text
from udlite.document.batch import Opens, Passage
from udlite.pipeline.options import Options
from udlite.tokenizer.cutter import WINDOW

FRAGMENTS = [
    *" \n\r\t.,!'’—…|\\_#=",
    "\n\n",
    "The",
    "dog",
    "n't",
    "'s",
    "a@b.org",
    "http://x.y/",
    "12",
]
FRAGMENTS += [
    *"\u0301\u200b\u200d\ufe0f\u00a0\u2028\x1f\u0600\u094d\u0915\u1100\u1161İǰẞ犬が🇸🇪👩🏾"
]
texts = st.text(max_size=40) | st.lists(
    st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8")
).map("".join)
texts |= st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


def nfc(text):
    return unicodedata.normalize("NFC", text)


@settings(max_examples=400)
@given(texts)
@example("sô‐")  # no word has features
def test_any_text(nlp, text):
    document = nlp(text)
    conllu = document.to_conllu()
    assert document.text == text
    assert_trees(document)
    assert all(nfc(text[token.start : token.end]) == token.form for token in document.tokens)
    if document.words:
        assert_valid(conllu)
        assert nfc(Document.from_conllu(conllu).text) == nfc(text)
    assert nlp(nlp.tag(Document.from_conllu(nlp.tokenize(text).to_conllu()))).to_conllu() == conllu


@settings(max_examples=400)
@given(texts)
def test_no_cut_inside_a_grapheme_cluster(nlp, text):
    bounds = {0, *accumulate(map(len, regex.findall(r"\X", text)))}
    tokens = nlp.tokenize(text).tokens
    assert all(a.end in bounds for a, b in pairwise(tokens) if a.end == b.start)


def streamed(nlp, parts, lines=False, jobs=1, idle=False):
    items = [Passage("", closes=False, lines=lines)]
    for part in parts:
        items += [Passage(part, None, Opens.SENTENCE, False, lines), *[None] * idle]
    items.append(Passage("", None, Opens.SENTENCE, True, lines))
    return b"".join(
        formats.write(nlp.stream(items, Options("tokenize", ranges=True), jobs))
    ).decode()


@settings(max_examples=200)
@given(st.lists(texts, max_size=6), st.booleans())
def test_pauses_and_cuts_change_nothing(nlp, parts, lines):
    parts = [*parts, "End."]
    assert streamed(nlp, parts, lines, idle=True) == streamed(nlp, ["".join(parts)], lines)


@pytest.mark.parametrize("gap", ["\n\n", " ", "\r\n\r\n\r\n"])
def test_long_text_gives_one_result_however_it_arrives(nlp, gap):
    text = sample_text(5 * WINDOW).replace("\n\n", gap).replace("Anna", "Zoe\u0308") + "End."
    cuts = sorted(random.Random(0).sample(range(len(text)), 40))
    parts = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    whole = nlp.tokenize(text, ranges=True)
    assert streamed(nlp, parts, jobs=3) == streamed(nlp, parts, idle=True) == whole.to_conllu()
    assert all(nfc(text[token.start : token.end]) == token.form for token in whole.tokens)
    assert Document.from_conllu(whole.to_conllu()).text == nfc(text)
    assert whole.to_conllu().count("# newpar") == (1 if gap == " " else text.count(gap) + 1)


def test_a_finished_paragraph_is_answered_before_more_is_read(nlp):
    def typed():
        yield Passage("Otters swim.\n\nThey", closes=False)
        yield None
        raise AssertionError("read too far")

    assert next(nlp.stream(typed(), Options(), jobs=2)).table.form.tolist() == [
        "Otters",
        "swim",
        ".",
    ]


def test_pipe_is_lazy(nlp):
    documents = islice(nlp.pipe((f"Take {n}." for n in count()), jobs=2), 3)
    assert [document.text for document in documents] == ["Take 0.", "Take 1.", "Take 2."]


@pytest.mark.parametrize("jobs", [1, 2])
def test_what_precedes_a_bad_item_is_still_answered(nlp, jobs):
    documents = nlp.pipe(["One.", nlp.tokenize("Two."), "Three.", 4], jobs=jobs)
    assert [next(documents).text for _ in range(3)] == ["One.", "Two.", "Three."]
    with pytest.raises(udlite.InputError, match="not int"):
        next(documents)


@pytest.mark.parametrize("options", [{"beam": 0}, {"stage": "lemma"}, {"jobs": 0}, {"bean": 2}])
def test_bad_options_are_refused_at_the_call(nlp, options):
    with pytest.raises(udlite.UsageError):
        nlp.pipe([], **options)


def test_parse_keeps_given_tags_and_fills_in_the_rest(nlp):
    given = "1\tOtters\tOTTER\tPROPN\t_\t_\t_\t_\t_\t_\n2\tswim\tSWIM\t_\t_\t_\t_\t_\t_\t_\n\n"
    first, second = nlp(Document.from_conllu(given)).words
    assert (first.lemma, first.upos, first.xpos) == ("OTTER", "PROPN", "NNPS")
    assert second.lemma == "SWIM" and second.upos and second.xpos


def test_joint_parsing_moves_only_sentence_ends(nlp, monkeypatch):
    monkeypatch.setattr("udlite.pipeline.joint.PARSER_WEIGHT", 20)
    monkeypatch.setattr("udlite.pipeline.joint.DOUBT", 8)
    text = sample_text(20_000).lower().replace(".", "")
    plain, joint = nlp(text), nlp(text, joint=True)
    assert [t.form for t in joint.tokens] == [t.form for t in plain.tokens]
    assert list(map(len, joint.sentences)) != list(map(len, plain.sentences))
    assert analysis(nlp(joint)) == analysis(joint)
    assert_valid(joint.to_conllu())


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs an x86 processor")
def test_avx2_gives_the_same_output(nlp):
    text, command = sample_text(30_000), [sys.executable, "-m", "udlite", "parse", "--confidence"]
    output = subprocess.run(
        command, input=text.encode(), env=os.environ | AVX2, capture_output=True, check=True
    )
    assert output.stdout.decode() == nlp(text, confidence=True).to_conllu()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("faulty", ["half \ud800", 7, "a" * 4_010_000], ids=range(3))
def test_a_faulty_text_loses_no_earlier_one_and_is_named(toy_model, jobs, faulty):
    documents = toy_model.pipe(["Otters swim.", None, float("nan"), faulty, "Never."], jobs)
    assert [next(documents).text for _ in range(3)] == ["Otters swim.", "", ""]
    with pytest.raises(udlite.InputError, match="the text at index 3: "):
        next(documents)


def test_pipe_refuses_a_whole_table(toy_model):
    pandas = pytest.importorskip("pandas")
    for table in {"text": "Otters swim."}, pandas.DataFrame({"text": ["Otters swim."]}):
        with pytest.raises(udlite.InputError, match="pass a column"):
            toy_model.pipe(table)
    assert [d.text for d in toy_model.pipe(pandas.Series(["Go.", None], dtype="string"))] == [
        "Go.",
        "",
    ]


def test_text_that_was_read_is_tokenized_by_the_model_that_gets_it(toy_model, tmp_path):
    (path := tmp_path / "a.txt").write_text("The otter helped herons.")
    [document] = toy_model.pipe(udlite.read(path))
    assert document.words[1].xpos == "N"
