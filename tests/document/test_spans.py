"""Indexing, spans, phrases and metadata."""

import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, conllu

import udlite
from udlite import Document, UsageError

DOC = Document.from_conllu(TWO_SENTENCES)
PLACES = st.none() | st.integers(-11, 11)


def tree(text):
    """From words written as `form/UPOS/head/deprel`."""
    words = (word.split("/") for word in text.split())
    lines = (f"{id} {w[0]} _ {w[1]} _ _ {w[2]} {w[3]}" for id, w in enumerate(words, 1))
    return Document.from_conllu(conllu("\n".join(lines)))


@given(PLACES, PLACES)
def test_slices_are_those_of_the_words_and_of_the_text(start, stop):
    for whole in DOC, DOC.sentences[1], DOC[2:7]:
        span = whole[start:stop]
        assert span.words == list(span) == whole.words[start:stop]
        if sum(word.form in ("à", "le") for word in span) != 1:  # or it holds half of "au"
            assert span.text == DOC.text[span.start : span.end] * bool(span)
        assert span.root in (span.words or [None])


def test_indexing():
    assert (DOC[0].form, DOC[-1].form, DOC.sentences[1][0].form) == ("Otters", "lit", "Va")
    assert (DOC[1:4].root.form, repr(DOC[1:4])) == ("swim", 'Span("don\'t  swim", words=3)')
    assert DOC[1:4] == DOC.sentences[0][1:-1]
    assert pickle.loads(pickle.dumps(DOC[1:4])).text == "don't  swim"
    assert [DOC.text[s.start : s.end] for s in DOC.sentences] == [
        "Otters don't  swim.",
        "Va au lit",
    ]
    with pytest.raises(IndexError):
        DOC[9]
    with pytest.raises(UsageError):
        DOC[::2]


def test_documents_stay_whole_in_a_data_frame():
    import pandas

    frame = pandas.DataFrame({"doc": [DOC, DOC]})
    frame["phrase"] = [DOC[:2], DOC[2:4]]
    assert (frame["doc"][1], frame["phrase"][1]) == (DOC, DOC[2:4])


def test_offsets_count_from_each_document_of_a_file():
    for doc in udlite.read(io.BytesIO(TWO_SENTENCES.encode() * 3)):
        assert doc.text == DOC.text
        assert [word.start for word in doc] == [word.start for word in DOC]
        assert doc[-1].phrase.text == "au lit"


def test_a_phrase_leaves_out_what_is_cut_off():
    doc = tree("A/DET/2/det man/NOUN/3/nsubj came/VERB/0/root who/PRON/5/nsubj sang/VERB/2/acl")
    assert [word.phrase.text for word in doc[1:3]] == ["A man", "A man came who sang"]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "to/ADP/6/case the/DET/6/det very/ADV/4/advmod old/ADJ/6/amod town/NOUN/6/compound "
            "hall/NOUN/0/root of/ADP/8/case York/PROPN/6/nmod and/CCONJ/10/cc it/PRON/6/conj",
            ["the very old town hall", "York", "it"],
        ),
        (
            "Ann/PROPN/4/nmod:poss Lee/PROPN/1/flat 's/PART/1/case cat/NOUN/0/root",
            ["Ann Lee 's cat"],
        ),
        (
            "un/DET/2/det chat/NOUN/0/root noir/ADJ/2/amod et/CCONJ/6/cc très/ADV/6/advmod "
            "fier/ADJ/3/conj de/ADP/8/case toi/PRON/6/obl",
            ["un chat noir et très fier", "toi"],
        ),
        ("All/DET/4/det are/AUX/4/cop big/ADJ/4/amod dogs/NOUN/0/root", ["big dogs"]),
        ("Jean/PROPN/0/root -/PUNCT/3/punct Luc/PROPN/1/flat ./PUNCT/1/punct", ["Jean - Luc"]),
        ("nigrum/ADJ/3/amod vidi/VERB/0/root canem/NOUN/2/obj", ["canem"]),
        ("Acme/PROPN/0/root ,/PUNCT/3/punct Inc./PROPN/1/flat", ["Acme", "Inc."]),
    ],
)
def test_noun_phrases(sentence, expected):
    assert [phrase.text for phrase in tree(sentence).noun_phrases] == expected


RELATIONS = "det amod flat conj cc case nmod advmod"
WORD = st.tuples(st.sampled_from(["NOUN", "ADJ"]), st.sampled_from(RELATIONS.split()))


@given(st.lists(WORD, min_size=1, max_size=8), st.data())
def test_noun_phrases_are_apart_and_headed_by_nouns(words, data):
    order = data.draw(st.permutations(range(1, len(words) + 1)))
    heads = {id: data.draw(st.sampled_from(order[:at] or [0])) for at, id in enumerate(order)}
    text = tree(" ".join(f"w/{w[0]}/{heads[id]}/{w[1]}" for id, w in enumerate(words, 1)))
    doc = Document.from_conllu(text.to_conllu() * 2)
    covered = [word.start for phrase in doc.noun_phrases for word in phrase]
    assert covered == sorted(set(covered))
    assert doc.noun_phrases == [p for sentence in doc.sentences for p in sentence.noun_phrases]
    for phrase in doc.noun_phrases:
        assert phrase.root.upos == "NOUN"
        assert set(phrase) <= set(phrase.root.subtree)


def test_noun_phrases_need_trees():
    assert Document.from_words([]).noun_phrases == []
    with pytest.raises(UsageError, match="parse"):
        Document.from_words([["Otters"]]).noun_phrases  # noqa: B018


def test_metadata():
    text = "# newdoc\n# meta::year=1813\n# meta::full title = a = b \n1 A\n\n# newdoc\n1 B"
    documents = udlite.read(io.BytesIO(conllu(text).encode()))
    assert [doc.metadata for doc in documents] == [{"year": "1813", "full title": "a = b"}, {}]


def test_part_of_a_contraction_is_spelt_out():
    doc = udlite.Document.from_conllu(conllu("1 va\n2-3 au\n2 à\n3 le\n4 lit"))
    spans = doc[:2], doc[1:2], doc[1:3], doc[2:3], doc[2:], doc[2:2]
    assert [span.text for span in spans] == ["va à", "à", "au", "le", "le lit", ""]
