"""The pattern language, through `Document.search`."""

import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TWO_SENTENCES, conllu

import udlite
from udlite import Document, UsageError
from udlite.limits import MAX_PATTERN_NODES

DOC = Document.from_conllu(
    conllu(r"""
    # newdoc id = tale
    # meta::first year = 1813
    # speaker = Ann
    1 Her her PRON _ Number=Sing|Number[psor]=Plur 2 nmod:poss _ Lang=en|gloss=x
    2 café café NOUN _ Number=Sing 4 nsubj:pass
    3 was be AUX _ Number=Sing 4 aux:pass
    4 unsold sell VERB _ _ 0 root
    5 " " PUNCT _ _ 4 punct

    1 Go go VERB _ _ 0 root
    """)
)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("W[upos=NOUN|PRON, Number<>Plur, !Case]", "Her, café"),
        ('W[form=re"un.*"]', "unsold"),
        ("W[form=/HER|go/i]", "Her, Go"),
        ('W[form="\\""]', '"'),
        ("W[LEMMA='cafe\u0301']", "café"),
        ("W[Number__psor=Plur, Lang=en, 'gloss'=x]", "Her"),
        ("V -[nsubj]-> S", ""),
        ("V -[nsubj:pass]-> S", "unsold café"),
        ("V -[2=pass, 1<>aux]-> S", "unsold café"),
        ("V -[!2]-> S", 'unsold "'),
        ('V -[re".*:poss"]-> S', "café Her"),
        ("* -[root]-> V", "unsold, Go"),
        ("V[upos=VERB] -> N -> P", "unsold café Her"),
        ("e: V -> S; e.label = aux:pass", "unsold was"),
        ("pattern { A < B } % next\npattern {\n A.Number = B.Number\n B[upos=AUX]\n}", "café was"),
        ("V[upos=VERB] without { V -> X }", "Go"),
        ('V[upos=VERB]; meta."first year" = 1813; meta.doc_id = tale', "unsold, Go"),
        ("V[upos=VERB]; meta.speaker = Ann", "unsold"),
    ],
)
def test_examples(pattern, expected):
    found = (" ".join(word.form for word in match.values()) for match in DOC.search(pattern))
    assert ", ".join(found) == expected


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("V[upos=VERB; V -> S", "column 12: expected ',' or ']': V[upos=VERB▶; V -> S"),
        ("V[pos=VERB]", "column 3: expected form, lemma"),
        ("cat", "column 4: expected '[' or a link"),
        ("", "column 1: expected a word to look for"),
        ('W[form="a]', "column 8: this quotation mark is never closed"),
        ("W[form=“a”]", "column 8: expected a value"),
        ('W[form=re"(a"]', "column 8: this regular expression is faulty"),
        ("A -> B B -> C", "column 8: expected ';'"),
        (
            "pattern {\n  A -> B;\n  A.lemma = C.lemma\n}",
            "line 3, column 13: C is none of the nodes",
        ),
        ("A[] with { A -> B } without { B.Case = Nom }", "column 31: B is none"),
        ("global { is_tree }", "column 1: expected pattern, with or without"),
        ("X -[root]-> V", "column 1: no word stands above the root"),
        ("A << *", "column 3: * stands only"),
        ("pattern { A[]", "column 14: expected '}'"),
        (";".join(f"N{n}[]" for n in range(MAX_PATTERN_NODES + 1)), "33 nodes; the most is 32"),
    ],
)
def test_a_mistake_is_pointed_at(pattern, message):
    with pytest.raises(UsageError) as error:
        DOC.search(pattern)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


PIECES = (
    'A B e meta with without pattern { } [ ] -[ ]-> -> ->> < << <> = ! ^ * | , ; . : " \\ / % \n'
)
WORDS = [*PIECES.split(" "), "lemma", "Case", "1", "label", 're"a"', "A[]", "A.form", "A -> B"]


@given(st.lists(st.sampled_from(WORDS), max_size=8))
def test_any_text_is_searched_or_refused(words):
    with suppress(UsageError):
        assert all(match.sentence in DOC.sentences for match in DOC.search(" ".join(words)))


def test_a_match():
    (match,) = DOC.search("V -[nsubj:pass]-> S")
    assert (match["V"].lemma, match["S"].phrase.text) == ("sell", "Her café")
    assert (match.span.text, match.sentence) == ("café was unsold", DOC.sentences[0])
    assert repr(match) == "Match(V='unsold', S='café')"
    assert "O" not in match


def test_documents_that_share_a_table_are_searched_apart():
    text = TWO_SENTENCES + DOC.to_conllu()
    found = [d.search("* -[root]-> V") for d in udlite.read(io.BytesIO(text.encode()))]
    assert [[m["V"].form for m in some] for some in found] == [["swim", "Va"], ["unsold", "Go"]]


def test_a_document_must_have_what_the_pattern_asks_for():
    words = Document.from_words([["Otters", "swim"]])
    assert len(words.search("A < B")) == 1
    assert Document.from_words([]).search("A -> B") == []
    for pattern, stage in ("A -> B", "parse"), ("A[upos=X]", "tag"):
        with pytest.raises(UsageError, match=f"{stage} it first"):
            words.search(pattern)
