import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from udlite import Document, InputError
from udlite.corpus.flags import KINDS, Checker, Tally, check
from udlite.document.trees import are_trees, sift

ACTIVE = "Old/ADJ/2/amod otters/NOUN/3/nsubj eat/VERB/0/root fish/NOUN/3/obj"
PASSIVE = "Fish/NOUN/3/nsubj:pass are/AUX/3/aux:pass eaten/VERB/0/root in/ADP/5/case May/NOUN/3/obl"


@pytest.fixture(scope="module")
def checker(trees):
    return Checker(trees(*[ACTIVE, PASSIVE] * 20))


def found(checker, document):
    return {(word + 1, KINDS[kind]) for word, kind in np.argwhere(checker.flags(document)).tolist()}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (ACTIVE, set()),
        (PASSIVE, set()),
        (ACTIVE.replace("amod", "epithet"), {(1, "unknown-label"), (2, "missing-child")}),
        (ACTIVE.replace("ADJ", "JJ"), {(1, "unknown-label")}),
        (ACTIVE.replace("ADJ", "AUX"), {(1, "tag-mismatch")}),
        (ACTIVE + " of/ADP/4/case", {(4, "forbidden-child")}),
        (ACTIVE + " eels/NOUN/3/obj", {(4, "forbidden-sibling"), (5, "forbidden-sibling")}),
        (PASSIVE.replace("in/ADP/5/case ", ""), {(4, "missing-child")}),
        (ACTIVE.replace(" fish/NOUN/3/obj", ""), {(2, "missing-sibling")}),
        (ACTIVE + " swim/VERB/0/root", {(1, "not-a-tree")}),
    ],
)
def test_each_kind_is_found_on_its_word(checker, trees, sentence, expected):
    assert found(checker, trees(sentence)) == expected


def test_confidence_is_read_from_misc(checker, trees):
    text = trees(ACTIVE).to_conllu().replace("obj\t_\t_", "obj\t_\tA=b|Confidence=0.31")
    text = text.replace("amod\t_\t_", "amod\t_\tConfidence=0.99")
    assert found(checker, Document.from_conllu(text)) == {(4, "low-confidence")}


def test_check_marks_counts_and_keeps(checker, trees):
    one, two = ACTIVE + " of/ADP/4/case", ACTIVE + " eels/NOUN/3/obj"
    tally = Tally()
    [kept] = check([trees(ACTIVE, two, one).table], checker, tally, max_flags=1)
    assert kept.comments.tolist() == ["", "# flags = 4:forbidden-child\n"]
    assert (tally.sentences, tally.flagged, tally.kept) == (3, 2, 2)
    assert tally.flags_by_kind == {"forbidden-sibling": 2, "forbidden-child": 1}
    assert tally.sentences_by_kind == {"forbidden-sibling": 1, "forbidden-child": 1}
    [again] = check([kept], checker, Tally())
    assert again.comments.tolist() == kept.comments.tolist()


def test_a_treebank_without_trees_is_refused():
    with pytest.raises(InputError, match="no complete tree"):
        Checker(Document.from_words([["Otters"]]))


@given(st.integers(1, 9).flatmap(lambda n: st.lists(st.integers(0, n), min_size=n, max_size=n)))
def test_trees_are_told_as_by_a_search_from_the_root(trees, heads):
    document = trees("a/X/0/root", " ".join(f"a/X/{head}/dep" for head in heads))
    root = document.sentences[1].root
    expected = root is not None and len(root.subtree) == len(heads)
    assert are_trees(document.table).tolist() == [True, expected]


def test_sifting_keeps_documents_and_paragraphs_across_batches():
    word = "1\ta\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n\n"
    comments = ["# newdoc id = a\n# newpar\n", "# newdoc id = b\n# newpar\n", "# n = 3\n"]
    comments += ["", "# newpar\n"]
    tables = [Document.from_conllu(lines + word).table for lines in comments]
    kept = list(sift(zip(tables, np.array([[0], [0], [1], [0], [1]], bool), strict=True)))
    assert [lines for table in kept for lines in table.comments.tolist()] == [
        "# newdoc id = b\n# newpar\n# n = 3\n",
        "# newpar\n",
    ]
    assert [cell for table in kept for cell in table.misc.tolist()] == ["_", "SpaceAfter=No"]
