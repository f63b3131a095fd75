"""UD's rules and given cells."""

from collections import Counter

import numpy as np
import pytest
from checks import assert_trees
from hypothesis import given
from hypothesis import strategies as st
from samples import conllu
from toy import toy_treebank

import udlite
from udlite import Document
from udlite.grammar.relations import NODE, choose_relations
from udlite.grammar.rules import Grammar, tags_allowed
from udlite.grammar.upos import UNIVERSAL
from udlite.kernels.arrays import records
from udlite.text.strings import Strings

RELATIONS = "nsubj csubj nsubj:outer obj conj det aux punct dep".split()
TOY = Document.from_conllu(toy_treebank(30)).table
WORDS = "The otters did n't watch herons alone . zorp".split()


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 12)) + 1)))
    heads = {word: order[draw(st.integers(0, n - 1))] if n else 0 for n, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


@given(trees(), st.integers(0, 2**31))
def test_any_scores_give_relations_that_obey_the_rules(heads, seed):
    rng, grammar = np.random.default_rng(seed), Grammar.of(RELATIONS, TOY)
    tags = [
        rng.choice(["NOUN", "DET", "AUX", "PUNCT"][: 4 - (n + 1 in heads)])
        for n in range(len(heads))
    ]
    scores = np.full((len(heads), 32), -1e4, np.float32)
    scores[:, : len(RELATIONS)] = rng.normal(size=(len(heads), len(RELATIONS)))
    nodes = records(NODE, parent=np.array(heads) - 1, upos=list(map(UNIVERSAL.index, tags)))
    choose_relations(grammar.rules, scores, nodes)
    names = [grammar.relations[n] for n in nodes["relation"]]
    slots = {"nsubj": "subject", "csubj": "subject", "obj": "object"}
    taken = Counter(
        (head, slots[name]) for head, name in zip(heads, names, strict=True) if name in slots
    )
    assert set(taken.values()) <= {1}
    for word, (head, tag, name) in enumerate(zip(heads, tags, names, strict=True), 1):
        assert (name == "root") == (head == 0)
        if head:
            assert tag in tags_allowed(name) and (name != "conj" or head < word)
            assert names[head - 1] != "aux" or name in ("conj", "punct")


def test_the_subject_that_loses_less_gives_way():
    grammar, scores = Grammar.of(["nsubj", "obj"], TOY), np.full((3, 32), -1e4, np.float32)
    scores[:, :2] = [5, 4], [0, 0], [3, 0]
    nodes = records(NODE, parent=[1, -1, 1], upos=UNIVERSAL.index("NOUN"))
    choose_relations(grammar.rules, scores, nodes)
    assert [grammar.relations[n] for n in nodes["relation"]] == ["obj", "root", "nsubj"]


def test_a_rule_that_the_treebank_breaks_is_not_applied():
    doubled = Document.from_conllu(toy_treebank(30).replace("\tnsubj\t", "\tobj\t")).table
    assert (
        Grammar.of(["obj"], TOY).rules["slot"][0]
        and not Grammar.of(["obj"], doubled).rules["slot"][0]
    )


@given(trees(), st.data())
def test_any_consistent_cells_are_kept(toy_model, heads, data):
    def some(values):
        return [value if data.draw(st.booleans()) else None for value in values]

    def drawn(*choices):
        return [data.draw(st.sampled_from(choices)) for _ in heads]

    relations = [
        name if head else "root"
        for head, name in zip(heads, drawn("obj", "punct", "new"), strict=True)
    ]
    cells = {
        "lemma": some(drawn("otter", "new")),
        "upos": some(drawn("NOUN", "PUNCT", "NEW")),
        "xpos": some(drawn("V", "new")),
        "deprel": some(relations),
    }
    given_heads = some(heads)
    columns = {name: Strings.of(cell or "_" for cell in own) for name, own in cells.items()}
    head = np.array([-1 if head is None else head for head in given_heads])
    table = Document.from_words([drawn(*WORDS)]).table._replace(head=head, **columns)
    filled = toy_model.parse(Document.from_table(table), fill=True)
    assert_trees(filled)
    for name, own in (cells | {"head": given_heads}).items():
        for word, cell in zip(filled.words, own, strict=True):
            assert getattr(word, name) is not None and cell in (None, getattr(word, name))


@pytest.mark.parametrize("fill", [False, True])
def test_a_given_tag_decides_lemma_and_features(nlp, fill):
    def second(upos):
        text = conllu(f"1 The\n2 thought _ {upos}\n3 today")
        word = nlp.parse(Document.from_conllu(text), fill=fill).words[1]
        return word.lemma, word.xpos[:2]

    assert (second("NOUN"), second("VERB")) == (("thought", "NN"), ("think", "VB"))


def test_a_given_lemma_or_relation_decides_the_tag(nlp):
    def tags(lines):
        return [w.upos for w in nlp.tag(Document.from_conllu(conllu(lines)), fill=True).words]

    assert tags("1 The\n2 saw see")[1] == "VERB" and tags("1 The\n2 saw")[1] == "NOUN"
    assert tags("1 The\n2 can _ _ _ _ _ aux")[1] == "AUX"


def test_a_given_head_shapes_the_rest(nlp):
    words = [f"{n} {form}" for n, form in enumerate("She saw the man with the hat".split(), 1)]
    for head, relation in (2, "obl"), (4, "nmod"):
        text = conllu("\n".join(words) + f" _ _ _ _ {head}")
        assert nlp.parse(Document.from_conllu(text), fill=True).words[6].deprel == relation


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2", "1", "_"], "line 1: .*cycle"),
        (["0", "_", "_ root"], "line 3: a second word"),
        (["_", "1 root", "_"], "line 2: DEPREL is root"),
        (["2", "_ obj", "2"], "line 1: .*no word to be the root"),
    ],
)
def test_cells_that_allow_no_tree(cli, cells, message):
    text = conllu("\n".join(f"{n} w _ _ _ _ {own}" for n, own in enumerate(cells, 1)))
    with pytest.raises(udlite.InputError, match=message):
        udlite.load().parse(Document.from_conllu(text), fill=True)
    assert cli("parse", "--fill", stdin=text).status == 1


def test_a_new_parse_clears_what_it_makes_false(toy_model):
    text = conllu("1 The _ _ _ _ 0 root 0:root Confidence=0.99\n2 otter _ _ _ _ 1 obj 1:obj")
    output = toy_model.parse(Document.from_conllu(text)).to_conllu()
    assert "Confidence" not in output and "0:root" not in output
