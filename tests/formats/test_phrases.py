import gzip
import io
import random
import re
from itertools import count

import pytest
from checks import assert_trees
from hypothesis import given
from hypothesis import strategies as st

from udlite import Document, InputError, LimitError, formats
from udlite.formats import constituents, phrases, source
from udlite.formats.head_rules import read_head_rules
from udlite.formats.outline import unannotated
from udlite.limits import MAX_PHRASE_DEPTH

PENN = r"""*x* A notice (not a tree *x*
( (S (NP-SBJ-1 (DT The) (NN café) (PRN (-LRB- -LRB-) (CD 1\/2) (-RRB- -RRB-)))
     (VP (VBD tried)
         (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB open) (ADVP-LOC-CLR=2 (RB here))))))
     (. .)))
(INTJ (UH Oh))
"""
TIGER = """<?xml version="1.0"?>
<corpus><body><s id="a1"><graph root="s">
<terminals>
<t id="1" word="Tee" pos="NN" lemma="Tee"/><t id="2" word="hat" pos="VAFIN" lemma="haben"/>
<t id="3" word="Jörg" pos="NE" lemma="--"/><t id="4" word="gekocht" pos="VVPP"/>
<t id="5" word="*T*" pos="-NONE-"/><t id="6" word="." pos="$."/>
</terminals><nonterminals>
<nt id="s" cat="S"><edge label="HD" idref="2"/><edge label="SB" idref="3"/>
<edge label="OC" idref="vp"/><edge label="MO" idref="gap"/></nt>
<nt id="vp" cat="VP"><edge label="HD" idref="4"/><edge label="OA" idref="1"/>
<secedge label="SB" idref="3"/></nt>
<nt id="gap" cat="NP"><edge label="HD" idref="5"/></nt>
</nonterminals></graph></s></body></corpus>
"""
SAMPLES = {"brackets": PENN, "tiger": TIGER}


def written(items):
    return b"".join(formats.write(unannotated(items, "conllu"))).decode()


def convert(text, format="brackets", rules=None):
    return written(formats.read(io.BytesIO(text.encode()), format, rules))


def arcs(*args, **options):
    words = Document.from_conllu(convert(*args, **options)).words
    return " ".join(f"{w.form}/{w.xpos}/{w.head}/{w.deprel}" for w in words)


def heads(*args, **options):
    return [word.head for word in Document.from_conllu(convert(*args, **options)).words]


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "my.rules").write_text(text, "utf-8")
        return tmp_path / "my.rules"

    return write


def test_penn():
    assert arcs(PENN) == (
        "The/DT/2/DT café/NN/6/SBJ (/-LRB-/4/-LRB- 1/2/CD/2/PRN )/-RRB-/4/-RRB- tried/VBD/0/root "
        "to/TO/8/TO open/VB/6/S here/RB/8/LOC-CLR ././6/. Oh/UH/0/root"
    )
    assert "# sent_id = 2\n# text = Oh\n" in convert(PENN)


def test_historical_corpora(table):
    text = """( (CODE <P_1>))
    ( (IP-MAT (NP-SBJ *pro*) (CP (WNP-1 0) (C 0) (NP *T*-1)) (VBD sá) (NUM-A 0))
      (. .) (ID SAGA,1))"""
    rules = table("IP left VB*")
    assert arcs(text, rules=rules) == "sá/VBD/0/root 0/NUM-A/1/NUM-A ././1/."
    assert convert(text, rules=rules).startswith("# sent_id = SAGA,1\n")


def test_tiger_with_a_discontinuous_phrase():
    assert arcs(TIGER, "tiger") == (
        "Tee/NN/4/OA hat/VAFIN/0/root Jörg/NE/2/SB gekocht/VVPP/2/OC ./$./2/$."
    )
    [sentence] = Document.from_conllu(text := convert(TIGER, "tiger")).sentences
    assert [word.lemma for word in sentence] == ["Tee", "haben", None, None, None]
    assert text.startswith("# sent_id = a1\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "(NP (DT-DT en) (NN-HD utter) (PP-ET (AB-CA mitt) (PP-PR i) (NN-PA ån)))",
            [2, 0, 4, 2, 4],
        ),
        ("(S (VB-IV simma) (VP-VG (VB-IV vilja)) (VB-FV ska))", [3, 3, 0]),
        ("(VP (VB-IV simma) (VP-VG (VB-IV vilja)))", [2, 0]),
        ("(AP (AVP-AA (AB-AA så) (AB-HD väldigt)) (JJ-HD våt))", [2, 3, 0]),
        ("(NP (NN-CJ te) (MID-IK ,) (KN-++ och) (NN-CJ bröd))", [3, 3, 0, 3]),
        ("(NP (KN-++ både) (NN-CJ te) (KN-++ och) (NN-CJ bröd))", [3, 3, 0, 3]),
        ('(S (PAD-IC ") (KN-++ Men) (PN-SS vi) (VB-FV gick))', [4, 4, 4, 0]),
    ],
)
def test_functions(text, expected, caplog):
    assert heads(text, rules="functions") == expected and not caplog.text


@pytest.mark.parametrize(
    ("rules", "head"),
    [
        ("P left B A", "b"),
        ("P left B|A", "a"),
        ("P right B|A", "d"),
        ("P right *", "d"),
        ("P left Z\nQ left A\nQ|P right A  # not B", "a"),
        ("P left -Y", "d"),
        ("P left C*", "c"),
        ("P right B\ncoordination before CC", "b"),
        ("P right B\ncoordination conjunction CC", "c"),
    ],
)
def test_the_table_chooses(table, rules, head):
    text = "(P (A a) (B b) (CC c) (B-X-Y (D d)) (. .))"
    assert "abcd."[heads(text, rules=table(rules)).index(0)] == head


@pytest.mark.parametrize("line", ["NP up NN", "NP left", "coordination CC", "coordination left CC"])
def test_bad_rules(table, line):
    with pytest.raises(InputError, match=r"my\.rules, line 3: expected"):
        read_head_rules(table(f"# mine\nS left VP\n{line}\n"))


def nested_phrases(depth):
    links = (f'<nt id="{n}"><edge idref="{n - 1}"/></nt>' for n in range(1, depth))
    return f'<graph><t id="0" word="w"/>{"".join(links)}</graph>'


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("brackets", "(A a)\n(S (A a)\n(S (A a))", "line 2: this tree is never closed"),
        ("brackets", "\n( (S (A a))\n( (S (A a)))", "line 2: this tree is still open on line 3"),
        ("brackets", "(S (A a))\n(S (A a)))", "line 2: a ) closes nothing"),
        ("brackets", "(S\n(A a\n(B b))", "line 2: expected ) after the word 'a'"),
        ("brackets", "(S\n(NP the otter))", "line 2: 'otter' has no tag"),
        ("brackets", "(S (A a)\n(otter))", "line 2: (otter) holds no word"),
        ("brackets", "(A a)\nOtters swim.", "line 2: expected ( to open a tree"),
        ("tiger", TIGER.replace('idref="1"', 'idref="s"'), "line 8: this phrase holds itself"),
        ("tiger", TIGER.replace('idref="1"', 'idref="9"'), "line 10: no <t> or <nt>"),
        ("tiger", TIGER.replace("secedge", "edge"), "line 11: a second <edge> leads to '3'"),
        ("tiger", TIGER.replace('id="6"', 'id="1"'), "line 6: the id '1' is used twice"),
        ("tiger", TIGER.replace('word="."', ""), "line 6: <t> needs the attribute word"),
        ("tiger", TIGER.replace("</graph>", ""), "line 13: malformed XML: mismatched tag; <graph>"),
        ("tiger", "<TEI><s>Otters swim.</s></TEI>", "line 1: this is not TIGER-XML"),
        ("tiger", '<body>\n<subcorpus external="file:b.xml"/></body>', "line 2: udlite follows no"),
        ("tiger", '<!DOCTYPE c SYSTEM "c.dtd"><c/>', "line 1: udlite reads no DTD"),
        ("tiger", '<!DOCTYPE c [<!ENTITY e SYSTEM "b.xml">]>\n<c>&e;</c>', "line 2: an entity"),
        (None, "( (S (NP (NN tea))))", "add --from brackets"),
    ],
    ids=lambda value: (value or "")[:30],
)
def test_bad_input(format, text, message):
    with pytest.raises(InputError, match=f"^<input>.*{re.escape(message)}"):
        convert(text, format)


@pytest.mark.parametrize(
    ("format", "nested"),
    [("brackets", lambda depth: "(A " * depth + "w" + ")" * depth), ("tiger", nested_phrases)],
)
def test_limits(format, nested, monkeypatch):
    assert heads(nested(MAX_PHRASE_DEPTH), format) == [0]
    with pytest.raises(LimitError, match="line 2: a tree is nested more than 1,000 deep"):
        convert("\n" + nested(MAX_PHRASE_DEPTH + 1), format)
    monkeypatch.setattr(constituents, "MAX_SENTENCE_WORDS", 4)
    with pytest.raises(LimitError, match="line 2: a sentence has more than 4 words"):
        convert(SAMPLES[format], format)
    monkeypatch.setattr(source, "MAX_RECORD_CHARACTERS", 150)
    monkeypatch.setattr(constituents, "MAX_SENTENCE_WORDS", 100)
    with pytest.raises(LimitError, match="more than 150 characters"):
        convert(SAMPLES[format], format)


@pytest.mark.parametrize("format", SAMPLES)
def test_files_as_people_save_them(format, tmp_path, monkeypatch):
    text, expected = SAMPLES[format], convert(SAMPLES[format], format)
    assert (
        convert("\ufeff" + text.replace("\n", "\r\n").replace("é", "e\u0301"), format) == expected
    )
    (path := tmp_path / f"a.{format}.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    monkeypatch.setattr(phrases, "BATCH", 1)
    assert written(formats.read(path, encoding="utf-16")) == expected
    chunks = (chunk for character in text for chunk in (character, None))
    assert written(formats.reader(format)(source.Source(chunks, "pipe"))) == expected


LABELS = st.tuples(st.sampled_from("S NP VP PP X".split()), st.sampled_from("HD FV ++ SS".split()))
TREES = st.recursive(
    st.tuples(LABELS, st.sampled_from(["tea", ",", "å", "*T*"])),
    lambda trees: st.tuples(LABELS, st.lists(trees, min_size=1, max_size=4)),
    max_leaves=15,
)


def as_brackets(tree):
    label, inside = tree
    inside = inside if isinstance(inside, str) else "".join(map(as_brackets, inside))
    return f"({'-'.join(label)} {inside})"


def as_tiger(tree, rng):
    words, nodes, ids = [], [], count()

    def add(tree):
        ((category, _), inside), id = tree, next(ids)
        if isinstance(inside, str):
            tag = "-NONE-" if inside == "*T*" else category
            words.append(f'<t id="{id}" word="{inside}" pos="{tag}"/>')
        else:
            edges = [f'<edge label="{child[0][1]}" idref="{add(child)}"/>' for child in inside]
            rng.shuffle(edges)
            nodes.insert(
                rng.randint(0, len(nodes)), f'<nt id="{id}" cat="{category}">{"".join(edges)}</nt>'
            )
        return id

    return f'<graph root="{add(tree)}">{"".join(words + nodes)}</graph>'


@given(TREES, st.randoms())
def test_both_formats_give_the_same_projective_tree(tree, rng):
    text = convert(as_brackets(tree), rules="functions")
    assert convert(as_tiger(tree, rng), "tiger") == text
    assert_trees(document := Document.from_conllu(text))
    assert [w.form for w in document.words] == re.findall("tea|,|å", as_brackets(tree))
    spans = [sorted((word.id, word.head)) for word in document.words]
    assert not any(a < c < b < d for a, b in spans for c, d in spans)


@pytest.mark.parametrize("format", SAMPLES)
def test_damaged_files_give_trees_or_one_line(format):
    rng, n_read, rounds = random.Random(1), 0, 1000
    # Whole elements and values move too, or nearly all XML would be malformed.
    cuts = r'("[^"]*")', r"(<[^<>]*/>|\([^()]*\))", r"([()\s<>])"
    odd = ["", "\0", "\t", "\u2028", "-", '""', '"&#10;"', '"a b"', "()"]
    for _ in range(rounds):
        parts = [*re.split(rng.choice(cuts), SAMPLES[format]), "", ""]
        for _ in range(rng.randint(1, 3)):
            parts[rng.randrange(1, len(parts), 2)] = rng.choice(rng.choice([parts[1::2], odd]))
        try:
            text = convert("".join(parts), format)
        except InputError as error:
            assert re.fullmatch(r"<input>, line \d+: .+", str(error))
            assert len(str(error).splitlines()) == 1
        else:
            assert_trees(Document.from_conllu(text))
            n_read += 1
    assert rounds / 10 < n_read < rounds * 9 / 10
