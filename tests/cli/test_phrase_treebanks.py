import random
from pathlib import Path

import pytest
from toy import NOUNS, QUICK, VERBS, toy_treebank

import udlite
from udlite import Document

QUICKLY = [f"--set={name}={value}" for name, value in QUICK.items()]


def treebank(n_sentences, seed):
    rng, trees = random.Random(seed), []
    for _ in range(n_sentences):
        subject, object = rng.choices(NOUNS, k=2)
        verbal = f"(VP (VBD {rng.choice(VERBS)}ed) (NP (NNS {object}s)))"
        trees.append(f"( (S (NP-SBJ (DT The) (NN {subject})) {verbal} (. .)) )\n")
    return "".join(trees)


def test_a_folder_converts_with_one_report(cli):
    Path("bank").mkdir()
    Path("bank/README").write_text("About this treebank")
    Path("bank/a.mrg").write_text("(Q (, ,) (A a) (B b)) (R (A a) (B b)) (ONLY (A a))")
    Path("bank/b.mrg").write_text("(Q (A a) (B b))")
    status, out, err = cli("convert", "bank", "--from", "brackets")
    assert status == 0 and out.count("# newdoc id") == 2
    assert [word.head for word in Document.from_conllu(out).words] == [2, 0, 2, 0, 1, 0, 0, 1]
    assert err.count("no rule of penn covers") == 1 and "3 (Q 2, R 1)" in err


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        ("convert a.mrg --head-rules pen", 2, "are penn, functions or a file, not 'pen'"),
        ("convert --head-rules penn", 2, "goes with --from brackets or tiger"),
        ("convert a.mrg --head-rules my.rules -o my.rules", 2, "my.rules"),
        ("train a.mrg --head-rules a.mrg", 1, "a.mrg, line 1: expected a phrase"),
        ("train a.mrg", 1, "a.mrg, line 2: this tree is never closed"),
    ],
)
def test_mistakes_get_one_line(cli, args, status, message):
    Path("a.mrg").write_text("(A a)\n(S (A a)")
    Path("my.rules").write_text("S left A")
    result = cli(*args.split())
    assert result.status == status and message in result.err and result.err.count("\n") == 1


def test_training_from_brackets(cli):
    for seed, name in enumerate(["00/a.mrg", "01/b.mrg", "01/c-dev.mrg"]):
        (path := Path("bank", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(treebank(80, seed), "utf-16")
    Path("my.rules").write_text("S left VP\nVP left VBD\nNP left DT")
    options = "--from brackets --encoding utf-16 --head-rules my.rules -o m.udlite".split()
    status, _, err = cli("train", "bank", *options, *QUICKLY)
    assert status == 0 and "XPOS 100" in err
    nlp = udlite.load("m.udlite")
    assert nlp.card["words"] == 2 * 80 * 5
    assert [(w.upos, w.xpos, w.head, w.deprel) for w in nlp("The otter greeted herons.").words] == [
        (None, "DT", 3, "SBJ"),
        (None, "NN", 1, "NN"),
        (None, "VBD", 0, "root"),
        (None, "NNS", 3, "NP"),
        (None, ".", 3, "."),
    ]


def test_xpos_alone_does_not_make_a_base_unlearn_upos(toy_model):
    data = Document.from_conllu(toy_treebank(200, blank=(2, 3, 5)))
    nlp = udlite.train(data, base=toy_model, parts=["tagger", "parser"], **QUICK)
    assert nlp.card["trained"] == ["parser"]
    assert nlp("The otter greeted herons.").words[1].upos == "NOUN"
