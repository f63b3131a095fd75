"""Document, Sentence, Token and Word."""

import copy
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, TWO_SENTENCES_TEXT, conllu

from udlite import Document, InputError
from udlite.document.cells import Cells


@pytest.fixture
def doc():
    return Document.from_conllu(TWO_SENTENCES)


def forms(items):
    return " ".join(item.form for item in items)


def test_a_word_has_its_columns(doc):
    word = doc.words[1]
    assert (word.id, word.form, word.lemma, word.upos, word.xpos) == (2, "do", "do", "AUX", "VBP")
    assert word.feats == {"Mood": "Ind", "Tense": "Pres"}
    assert (word.head, word.deprel, word.misc, word.confidence) == (4, "aux", {}, None)


def test_unset_columns_read_as_none_but_an_underscore_is_its_own_lemma():
    word, underscore = Document.from_conllu(conllu("1 a\n2 _"))
    assert {word.lemma, word.upos, word.xpos, word.head, word.deprel, word.parent} == {None}
    assert word.sentence.root is None
    assert (underscore.form, underscore.lemma) == ("_", "_")


def test_a_document_cannot_be_changed_through_its_words(doc):
    with pytest.raises(AttributeError):
        doc.words[0].lemma = "stoat"
    doc.words[0].feats["Number"] = "Sing"
    doc.words[3].children.clear()
    assert doc.words[0].feats == {"Number": "Plur"}
    assert len(doc.words[3].children) == 4


def test_walking_the_tree(doc):
    sentence = doc.sentences[1]
    go, to, _, bed = sentence
    assert (sentence.root, go.parent, to.parent, bed.parent) == (go, None, bed, go)
    assert (forms(bed.children), forms(bed.subtree)) == ("à le", "à le lit")
    assert go.subtree == sentence.words
    assert bed.sentence == sentence
    assert len({*doc.words, *sentence.words}) == len(doc) == 9


def test_a_cycle_has_a_finite_subtree():
    a, b, c = Document.from_conllu(conllu("1 a _ _ _ _ 2\n2 b _ _ _ _ 1\n3 c _ _ _ _ 3"))
    assert (a.subtree, b.subtree, c.subtree) == ([a, b], [a, b], [c])


def test_tokens_and_sentences(doc):
    first, second = doc.sentences
    assert (first.id, first.text, len(first)) == ("a", "Otters don't swim.", 5)
    assert second.comments == ["# sent_id = b", "# text = Va au lit"]
    assert (forms(first.tokens), forms(second.tokens)) == ("Otters don't swim .", "Va au lit")
    assert doc.tokens == first.tokens + second.tokens
    assert forms(second.tokens[1].words) == "à le"
    assert [token.space_after for token in first.tokens] == [" ", "  ", "", "\n\n"]


def test_a_sentence_without_comments_spells_its_text():
    bare = "".join(line for line in TWO_SENTENCES.splitlines(True) if line[0] != "#")
    sentence = Document.from_conllu(bare).sentences[0]
    assert (sentence.id, sentence.text, sentence.comments) == (None, "Otters don't swim.", [])


def test_offsets_index_the_rebuilt_text(doc):
    assert doc.text == TWO_SENTENCES_TEXT
    assert all(doc.text[token.start : token.end] == token.form for token in doc.tokens)
    spelled = " ".join(doc.text[word.start : word.end] for word in doc)
    assert spelled == "Otters do n't swim . Va au au lit"


@pytest.mark.parametrize(
    ("misc", "text"),
    [
        (r"SpacesAfter=\u00A0\r\n", "a\xa0\r\n"),
        (r"SpacesAfter=\U000E0020", "a\U000e0020"),
        (r"SpacesAfter=\p\\s", r"a|\s"),
        (r"SpacesAfter=\q\uD800\u12", r"a\q\uD800\u12"),
        ("SpacesAfter=", "a"),
        (r"SpacesInToken=a\s\sb|SpaceAfter=No", "a  b"),
    ],
)
def test_spacing_marks(misc, text):
    assert Document.from_conllu(conllu(f"1 a _ _ _ _ _ _ _ {misc}")).text == text


def test_spaces_at_the_ends_of_lines_change_no_value(doc):
    padded = Document.from_conllu(TWO_SENTENCES.replace("\n", " \n"))
    assert (padded.text, padded.sentences[0].id) == (doc.text, "a")
    assert [word.misc for word in padded] == [word.misc for word in doc]


def test_reprs(doc):
    assert repr(doc) == f"Document({TWO_SENTENCES_TEXT!r}, sentences=2, words=9)"
    assert repr(doc.sentences[1]) == "Sentence('Va au lit', words=4)"
    assert repr(doc.tokens[1]) == 'Token("don\'t", 8:13)'
    assert repr(doc.words[3]) == "Word(4, 'swim', lemma='swim', upos='VERB', head=0, deprel='root')"
    assert len(repr(Document.from_words([["long"] * 1000]))) < 120


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))])
def test_pickling(doc, clone):
    offsets = [(word.start, word.end) for word in doc]
    twin = clone(doc)
    assert (twin.to_conllu(), twin.text) == (TWO_SENTENCES, TWO_SENTENCES_TEXT)
    assert [(word.start, word.end) for word in twin] == offsets
    assert clone(doc.words[6]).parent.form == "lit"
    assert clone(doc.sentences[1]).text == "Va au lit"
    assert clone(doc.tokens[1]).start == 8


def test_a_document_that_shares_a_table_shows_and_pickles_only_its_part():
    shared = Cells(Document.from_conllu(TWO_SENTENCES * 500).table)
    part = Document(shared, range(1, 2), "Va au lit")
    assert (forms(part), forms(part.tokens), len(part)) == ("Va à le lit", "Va au lit", 4)
    assert part.to_conllu() == TWO_SENTENCES.partition("\n\n")[2]
    assert len(pickle.dumps(part)) < 5000


@pytest.mark.parametrize("empty", [Document.from_conllu(""), Document.from_words([])])
def test_an_empty_document(empty):
    assert (empty.sentences, empty.words, empty.tokens, empty.text) == ([], [], [], "")
    assert pickle.loads(pickle.dumps(empty)).to_conllu() == ""


def test_from_words():
    doc = Document.from_words([["Santa \t Fe", "_"], iter([" cafe\u0301\n"])])
    assert [[word.form for word in s] for s in doc.sentences] == [["Santa Fe", "_"], ["café"]]
    assert [(s.id, s.text) for s in doc.sentences] == [("1", "Santa Fe _"), ("2", "café")]


@given(st.lists(st.lists(st.text(min_size=1).filter(str.split), min_size=1), max_size=3))
def test_any_given_words_survive_conllu(sentences):
    doc = Document.from_words(sentences)
    again = Document.from_conllu(doc.to_conllu())
    assert list(map(len, again.sentences)) == list(map(len, sentences))
    assert [word.form for word in again] == [doc.text[word.start : word.end] for word in doc]


@pytest.mark.parametrize(
    "wrong", [["Otters", "swim"], "Otters", "", [[1]], [None], [[["a"]]], None]
)
def test_from_words_shows_the_right_call(wrong):
    with pytest.raises(InputError, match=r'from_words\(\[\["Otters"'):
        Document.from_words(wrong)


@pytest.mark.parametrize("wrong", [[[]], [["a", ""]], [["a"], [" \n"]]])
def test_from_words_refuses_what_is_empty(wrong):
    with pytest.raises(InputError, match="empty"):
        Document.from_words(wrong)


@pytest.mark.parametrize("wrong", [Path("a.conllu"), b"", None])
def test_from_conllu_takes_text(wrong):
    with pytest.raises(InputError, match="takes the file's text"):
        Document.from_conllu(wrong)
