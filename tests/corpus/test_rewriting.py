import pytest
from hypothesis import given
from hypothesis import strategies as st

from udlite import Document, UsageError
from udlite.corpus import Change, Refuse, load_rules, rule
from udlite.corpus.rewriting import Counts, Rewriter
from udlite.document.trees import are_trees
from udlite.text.strings import Strings

SENTENCE = "Otters/NOUN/2/nsubj eat/VERB/0/root fish/NOUN/2/obj"


def rewrite(document, *rules):
    return Document.from_table(Rewriter(rules)(document).table)


def arcs(document):
    return " ".join(f"{word.head}/{word.deprel}" for word in document)


def test_a_rule_sees_what_was_done_before_it(trees):
    @rule(deprel="obj", upos={"NOUN", "PRON"})
    def move(word):
        return Change(word, head=1, deprel="nmod", feats={"Number": "Sing", "Case": "Acc"})

    @rule(deprel="nsubj")
    def name(word):
        return Change(word, lemma=" ".join(other.form for other in word.subtree))

    document = trees(SENTENCE)
    result = rewrite(document, move, name)
    assert arcs(result) == "2/nsubj 0/root 1/nmod"
    assert result.words[0].lemma == "Otters fish"
    assert result.table.feats.item(2) == "Case=Acc|Number=Sing"
    assert document.to_conllu() == trees(SENTENCE).to_conllu()


def test_a_refused_sentence_is_as_it_was(trees):
    retag = rule(upos="NOUN")(lambda word: Change(word, upos="X"))

    @rule(form="fish")
    def doubt(word):
        return Refuse("too\nwet")

    rewriter = Rewriter([retag, doubt])
    table, refused = rewriter(trees(SENTENCE, "Otters/NOUN/0/root"))
    assert refused.tolist() == [True, False]
    assert table.upos.tolist() == ["NOUN", "VERB", "NOUN", "X"]
    assert table.comments.tolist() == ["# refused = doubt, word 3: too wet\n", ""]
    assert list(rewriter.counts.values()) == [Counts(hits=1), Counts(refusals=1)]


@pytest.mark.parametrize(
    ("form", "values", "reason"),
    [
        ("fish", {"head": 3}, "cycle"),
        ("eat", {"head": 3, "deprel": "acl"}, "cycle"),
        ("fish", {"head": 0, "deprel": "root"}, "second root"),
        ("fish", {"deprel": "root"}, "on a word with a head"),
        ("eat", {"deprel": "dep"}, "without the relation root"),
    ],
)
def test_a_change_that_breaks_the_tree_is_refused(trees, form, values, reason):
    result = rewrite(trees(SENTENCE), rule(form=form)(lambda word: Change(word, **values)))
    assert reason in result.sentences[0].comments[0]
    assert arcs(result) == arcs(trees(SENTENCE))


def test_changes_take_effect_together(trees):
    @rule(deprel="obj")
    def promote(word):
        yield Change(word, head=0, deprel="root")
        yield Change(word.parent, head=word, deprel="cop")

    assert arcs(rewrite(trees(SENTENCE), promote)) == "2/nsubj 3/cop 0/root"


@given(st.lists(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=3), max_size=3))
def test_any_moves_leave_a_tree(trees, plans):
    def moving(plan):
        return lambda word: [
            Change(word.sentence.words[index], head=head, deprel="dep" if head else "root")
            for index, head in plan
        ]

    result = rewrite(trees(SENTENCE), *(rule(form="eat")(moving(plan)) for plan in plans))
    assert are_trees(result.table).all()
    assert [word.head == 0 for word in result] == [word.deprel == "root" for word in result]


def test_fixes_and_breaks(trees):
    wrong, other = SENTENCE.replace("obj", "obl"), SENTENCE.replace("obj", "xcomp")
    rewriter = Rewriter([rule(deprel="obj")(lambda word: Change(word, deprel="obl"))])
    rewriter(trees(*[SENTENCE] * 4), trees(wrong, wrong, SENTENCE, other))
    assert list(rewriter.counts.values()) == [Counts(hits=4, fixes=2, breaks=1)]


def test_a_moved_word_loses_its_confidence(trees):
    text = trees(SENTENCE).to_conllu().replace("\t_\n", "\tConfidence=0.9\n")
    result = rewrite(Document.from_conllu(text), rule(form="fish")(lambda w: Change(w, head=1)))
    assert result.table.misc.tolist() == ["Confidence=0.9", "Confidence=0.9", "_"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return word.parent.parent.form", r"line 4: AttributeError.*rule mine, on 'Otters'"),
        ("word.deprel = 'obj'", "line 4: AttributeError"),
        ("return Change(word, deprel='a\\tb')", "deprel cannot be"),
        ("return Change(word, head=9)", "not 9"),
        ("return 'obl'", "returns Change, Refuse or None, not 'obl'"),
        ("return (", "line 4: SyntaxError"),
    ],
)
def test_a_faulty_rule_gets_one_line(trees, tmp_path, body, message):
    path = tmp_path / "rules.py"
    path.write_text(f"from udlite.corpus import Change, rule\n@rule\ndef mine(word):\n {body}\n")
    with pytest.raises(UsageError, match=message):
        rewrite(trees(SENTENCE), *load_rules(path))


def test_a_file_without_rules_is_refused(tmp_path):
    (tmp_path / "rules.py").write_text("def mine(word): pass")
    with pytest.raises(UsageError, match="@rule"):
        load_rules(tmp_path / "rules.py")


def test_the_conversion_example(trees):
    stanford = trees(
        "Eat/VERB/0/ROOT fish/NOUN/1/dobj and/CCONJ/2/cc eels/NOUN/2/conj "
        "in/ADP/1/prep pools/NOUN/5/pobj of/ADP/6/prep ice/NOUN/7/pobj",
        "Go/VERB/0/ROOT up/ADP/1/prep",
        "Be/VERB/0/ROOT it/PRON/1/attr",
    )
    converted, stranded, unknown = rewrite(stanford, *load_rules("stanford")).sentences
    assert arcs(converted) == "0/root 1/obj 4/cc 2/conj 6/case 1/obl 8/case 6/nmod"
    assert "needs one object" in stranded.comments[0]
    assert "no rule converts attr" in unknown.comments[0]


@pytest.mark.parametrize(
    ("wrong", "expected"),
    [
        ("It/PRON/3/nsubj was/AUX/3/aux:pass seen/VERB/0/root", "3/nsubj:pass 3/aux:pass 0/root"),
        ("as/ADV/0/root well/ADV/1/fixed as/ADP/2/fixed", "0/root 1/fixed 1/fixed"),
        (
            "Go/VERB/0/root (/PUNCT/3/punct now/ADV/1/advmod )/PUNCT/1/punct",
            "0/root 3/punct 1/advmod 3/punct",
        ),
    ],
)
def test_the_corrections(trees, wrong, expected):
    assert arcs(rewrite(trees(wrong), *load_rules("corrections"))) == expected


def test_a_moved_word_takes_the_enhanced_graph_with_it(trees):
    table = trees(SENTENCE).table
    table = table._replace(deps=Strings.repeat("0:root", table.n_words))

    @rule(deprel="obj")
    def move(word):
        return Change(word, head=1)

    assert Rewriter([move])(table).table.deps.is_blank().all()


def test_a_filter_follows_the_rules_own_changes(trees):
    @rule(upos="X")
    def pass_it_on(word):
        later = word.sentence.words[word.id :]
        yield Change(word, lemma="seen")
        yield from (Change(other, upos="X" if other.id % 2 else "Y") for other in later)

    result = rewrite(trees("a/X/0/root b/X/1/dep c/Y/1/dep", "d/X/0/root"), pass_it_on)
    assert [word.lemma for word in result] == ["seen", "b", "seen", "seen"]


def test_a_rule_with_a_pattern_gets_matches_that_still_hold(trees):
    @rule("A -[fixed]-> B; B -[fixed]-> C")
    def flatten(match):
        return Change(match["C"], head=match["A"])

    chain = "a/X/0/root b/X/1/fixed c/X/2/fixed d/X/3/fixed"
    result = rewrite(trees(SENTENCE, chain), flatten).sentences[1]
    assert arcs(result) == "0/root 1/fixed 1/fixed 1/fixed"
