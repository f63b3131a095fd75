import itertools
import subprocess
import sys
from pathlib import Path

import pytest

import udlite
from udlite.training.vectors import read_vectors

RULES = """\
from udlite.corpus import Change, Refuse, rule

@rule(deprel="obj")
def no_objects(word):
    return Refuse("eels") if word.form == "eels" else Change(word, deprel="obl")
"""
QUICK = [f"--set={part}_epochs=4" for part in ("tokenizer", "tagger", "parser")]


def conllu(*clauses):
    """Sentences of subject, verb, object and full stop."""
    rows = ("NOUN", 2, "nsubj", "_"), ("VERB", 0, "root", "_"), ("NOUN", 2, "obj", "SpaceAfter=No")
    text = ""
    for clause in clauses:
        words = zip([*clause.split(), "."], (*rows, ("PUNCT", 2, "punct", "_")), strict=True)
        for id, (form, (upos, head, deprel, misc)) in enumerate(words, 1):
            text += f"{id}\t{form}\t{form}\t{upos}\t_\t_\t{head}\t{deprel}\t_\t{misc}\n"
        text += "\n"
    return text


def test_the_core_never_imports_the_corpus_package():
    root = Path(udlite.__file__).parent
    for path in set(root.rglob("*.py")) - {root / "__init__.py"}:  # which only offers `read`
        if "corpus" not in path.relative_to(root).parts:
            assert "udlite.corpus" not in path.read_text("utf-8"), path


def test_help_needs_no_heavy_import(cli):
    script = "import sys, udlite.cli as c\ntry: c.main(['corpus', '-h'])\n"
    script += "finally: print('numpy' in sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "self-train" in out
    assert out.endswith("False\n")


def test_check(cli):
    Path("UD_Mine").mkdir()
    Path("UD_Mine/xx_mine-ud-train.conllu").write_text(good := conllu("Otters eat fish"))
    trees = good + good.replace("\tobj\t", "\tobl\t")
    status, out, err = cli("corpus", "check", "--gold", "UD_Mine", stdin=trees)
    assert (status, out.count("# flags = 3:unknown-label\n")) == (0, 1)
    assert err.endswith("2 sentences, 1 flagged, 2 kept\n")
    assert cli("corpus", "check", "--gold", "UD_Mine", "--max-flags", 0, stdin=trees).out == good
    target = "UD_Mine/xx_mine-ud-train.conllu"
    assert "also an input" in cli("corpus", "check", "--gold", "UD_Mine", "-o", target).err


def test_rewrite(cli):
    fish, eels = conllu("Otters eat fish"), conllu("Otters eat eels")
    Path("in.conllu").write_text(fish + eels)
    Path("rules.py").write_text(RULES)
    command = "corpus", "rewrite", "in.conllu", "--rules", "rules.py"
    changed, refused = (
        fish.replace("\tobj", "\tobl"),
        "# refused = no_objects, word 3: eels\n" + eels,
    )
    assert cli(*command).out == changed + refused
    status, out, err = cli(*command, "--review", "review.conllu", "--gold", "in.conllu")
    assert (status, out, Path("review.conllu").read_text()) == (0, changed, refused)
    assert err.splitlines()[1].split() == ["no_objects", "1", "1", "0", "1"]
    assert "also an input" in cli(*command, "--review", "in.conllu").err
    assert "would both go" in cli(*command, "--review", "a", "-o", "./a").err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), {"the", "otters", "went", "."}),
        (("--unit", "lemma", "--method", "cbow"), {"the", "otter", "go", "."}),
        (("--unit", "subword", "--loss", "hierarchical-softmax"), {"the", "otters", "went", "."}),
        (("--from", "vertical", "--keep-case"), {"The otters went.", "The otters went ."}),
    ],
)
def test_vectors(cli, options, expected):
    pytest.importorskip("gensim")
    command = "corpus", "vectors", "--dimensions", 4, "-j", 1, *options
    text = "The otters went.\n\nThe otters went .\n\n" * 3
    assert cli(*command, "-o", "out.vec", stdin=text).status == 0
    words, vectors = read_vectors("out.vec")
    assert (set(words), vectors.shape[1]) == (expected, 4)
    assert cli(*command, stdin=text).out == Path("out.vec").read_text("utf-8")


def test_vectors_need_text(cli):
    pytest.importorskip("gensim")
    status, _, err = cli("corpus", "vectors", "-o", "out.vec")
    assert (status, "too little text" in err, Path("out.vec").exists()) == (1, True, False)


@pytest.fixture
def treebank(cli):
    words = ["Otters", "Seals", "Bears"], ["eat", "catch", "see"], ["fish", "eels", "crabs", "ice"]
    clauses = [" ".join(clause) for clause in itertools.product(*words)]
    Path("UD_Mine").mkdir()
    for start, part in enumerate(("dev", "test", "train")):
        Path(f"UD_Mine/xx_mine-ud-{part}.conllu").write_text(conllu(*clauses[start::5]))
    Path("text.conllu").write_text(conllu(*clauses))
    return "corpus", "self-train", "text.conllu", "--gold", "UD_Mine", "-o", "out.udlite", *QUICK


def las(model):
    scores = udlite.evaluate_model(udlite.load(model), "UD_Mine/xx_mine-ud-dev.conllu")
    return f"{100 * scores['raw_text']['LAS'].f1:.2f}"


def reported(out):
    rows = (line.split("  ") for line in out.split("\n\n")[1].splitlines()[1:])
    return {row[0]: [cell.strip() for cell in row if cell][5] for row in rows}


def test_self_training_hands_back_the_best_model(cli, treebank):
    status, out, _ = cli(*treebank, "--teacher", "en", "--min-agreement", 0, "--save-silver", "s")
    assert status == 0
    scores = reported(out)
    assert list(scores) == ["gold only", "silver and gold", "teacher 1"]
    assert las("out.udlite") == max(scores.values(), key=float)
    assert out.splitlines()[1].split() == ["in", "dev", "or", "test", "15"]
    assert Path("s").read_text().count("# source = gold") == 7


def test_a_model_that_silver_spoils_is_not_handed_back(cli, treebank):
    wrong = conllu(*(f"Otters eat fish{n}" for n in range(300))).replace("\tnsubj\t", "\tdep\t")
    Path("text.conllu").write_text(wrong)
    _, out, err = cli(*treebank[: -len(QUICK)])  # trained long enough for gold alone to do well
    scores = reported(out)
    assert float(scores["silver and gold"]) <= float(scores["gold only"])
    assert "no better model" in err
    assert "silver_words" not in udlite.load("out.udlite").card


def test_self_training_needs_dev_data(cli, treebank):
    Path("UD_Mine/xx_mine-ud-dev.conllu").unlink()
    status, _, err = cli(*treebank)
    assert (status, "--dev" in err, Path("out.udlite").exists()) == (2, True, False)
