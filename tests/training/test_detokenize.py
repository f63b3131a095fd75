import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import conllu

from udlite import Document
from udlite.document.reader import read_conllu
from udlite.document.writer import write_conllu
from udlite.formats.outline import has_space_after
from udlite.training.detokenize import detokenize


def spaced(sentences, raw=""):
    table = Document.from_words([sentence.split() for sentence in sentences]).table
    return Document.from_table(detokenize(table, raw))


@pytest.mark.parametrize(
    "text",
    [
        'She said|, "|go (|now|)|!|"',
        "I do|n't owe $|5|; it|'s the dogs|' bowl|.",
        'to the end|.|"',
        "¿|Qué|? L'|eau est là|…",
        "猫|が|3|匹|いる|。",
        "고양이가 있다|.",
        "बिल्ली सोती है|।",
    ],
)
def test_conventions(text):
    assert spaced([text.replace("|", " ")]).sentences[0].text == text.replace("|", "")


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("Il dit : « oui » ; pourquoi pas ? ", "Elle crie : « non » ; vraiment ?"),
        ("Er sagte »ja« und ging. ", "Sie rief »|nein|« und kam|."),
        ("Hon sa ”ja” och gick. ", "Han sa ”|nej|” och kom|."),
        ("A well-known, far-off place. ", "An ill|-|lit room"),
        ("We cannot go into it. ", "We can|not come in to look into it"),
    ],
)
def test_habits_are_learnt_from_the_text(raw, text):
    assert spaced([text.replace("|", " ")], raw * 20).sentences[0].text == text.replace("|", "")


def test_joins_inside_the_treebanks_tokens_are_no_evidence():
    raw = "A well-known, far-off, ill-lit place - or not. " * 20
    sentence = "A well-fed , long-lost , half-blind cat - or not"
    assert spaced([sentence], raw).sentences[0].text.endswith("cat - or not")


def test_only_writing_without_spaces_joins_sentences():
    assert spaced(["猫 だ 。", "犬 だ 。"]).text == "猫だ。犬だ。 "
    assert spaced(["Go", ") on"]).text == "Go ) on "


def test_marks_go_on_tokens_and_all_else_stays():
    before = conllu(r"""
        # text = du , x ! .
        # note
        1-2 du
        1 de
        2 le
        3 ,
        4 x _ _ _ _ _ _ _ Gloss=y
        5 ! _ _ _ _ _ _ _ SpacesAfter=\t
        6 .
    """)
    after = before.replace("du , x ! .", "du, x! .").replace("=y", "=y|SpaceAfter=No")
    after = after.replace("du" + "\t_" * 8, "du" + "\t_" * 7 + "\tSpaceAfter=No")
    assert write_conllu(detokenize(read_conllu(before), "")).decode() == after


def test_a_text_comment_that_shows_the_spacing_is_believed():
    table = detokenize(read_conllu(conllu("# text = ab .\n1 a\n2 b\n3 .")), "")
    assert table.misc.tolist() == ["SpaceAfter=No", "_", "_"]


@given(st.lists(st.text("aİ1.\"'(猫-\\]^\u0301", min_size=1, max_size=3), max_size=6), st.text())
def test_no_character_changes(words, raw):
    document = spaced([" ".join(words)] if words else [], raw)
    assert "".join(document.text.split()) == "".join(word.form for word in document.words)
    assert [s.text for s in document.sentences] == ([document.text.strip()] if words else [])


def test_a_treebanks_spacing_is_recovered(treebanks):
    folder = next(treebanks.glob("**/UD_French-Sequoia"))
    train, dev = (next(folder.glob(f"*-{part}.conllu")).read_text() for part in ("train", "dev"))
    bare = re.sub(r"(?m)^# text.*\n", "", dev).replace("SpaceAfter=No", "_")
    found = detokenize(read_conllu(bare), "\n".join(re.findall(r"(?m)^# text = (.*)", train)))
    right = has_space_after(found.tokens()) == has_space_after(read_conllu(dev).tokens())
    assert right.mean() > 0.99
