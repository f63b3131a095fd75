"""Strong models, on a tiny encoder."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from checks import analysis, assert_trees, assert_valid
from encoder import make_encoder
from hypothesis import given
from hypothesis import strategies as st
from samples import conllu
from toy import QUICK, toy_treebank

import udlite
from udlite import Document

torch = pytest.importorskip("torch")
TEXT = "The otters didn't watch herons. The badger greeted weasels alone."
SET_QUICK = [f"--set={name}={value}" for name, value in QUICK.items()]


def toy(n_sentences, seed=0):
    return Document.from_conllu(toy_treebank(n_sentences, seed))


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def strong(encoder, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "strong.udlite"
    udlite.train(toy(100), encoder=encoder, teacher_epochs=1, **QUICK).save(path)
    return path


def test_a_strong_model_is_used_like_any_other(strong, toy_model, cli):
    nlp = udlite.load(strong)
    assert nlp.stages == ("tokenize", "tag", "parse") and nlp.model.parser is None
    assert analysis(nlp(TEXT)) == analysis(toy_model(TEXT))
    assert analysis(pickle.loads(pickle.dumps(nlp))(TEXT, joint=True)) == analysis(nlp(TEXT))
    assert [word.head for word in nlp.tag(TEXT)] == [None] * 13 and not nlp("").words
    status, out, _ = cli("parse", "-m", strong, "--confidence", stdin=TEXT)
    assert status == 0 and out.count("Confidence=") == 13
    assert_valid(out)


def test_sentences_longer_than_the_window(strong):
    nlp = udlite.load(strong)
    assert_trees(nlp(Document.from_words([["The", "otter" * 30, "helped", "herons"] * 40])))
    with pytest.raises(udlite.LimitError, match="at most 5,000 words"):
        nlp(Document.from_words([["otter"] * 5001]))


@given(st.lists(st.integers(1, 24), min_size=1, max_size=60))
def test_windows_keep_each_word_once(sizes):
    from udlite.teacher.encoder import cut_windows

    windows = list(cut_windows(sizes, 60))
    assert all(sum(sizes[start:stop]) <= 60 for start, stop, _ in windows)
    kept = [word for start, stop, part in windows for word in range(start, stop)[part]]
    assert kept == list(range(len(sizes)))


def test_given_cells_are_kept(strong):
    text = conllu("1 The _ _ _ _ 0\n2 otters _ VERB\n3 helped _ _ _ _ 4 obj\n4 herons")
    document = udlite.load(strong).parse(Document.from_conllu(text), fill=True)
    assert_trees(document)
    first, second, third, _ = document.words
    assert (first.head, second.xpos, third.head, third.deprel) == (0, "V", 4, "obj")


def test_a_teacher_goes_on_to_new_labels(strong):
    text = toy_treebank(100).replace("\tobj\t", "\tobl:new\t").replace("Number=Plur", "Number=Dual")
    nlp = udlite.train(
        Document.from_conllu(text), base=strong, language="yy", teacher_epochs=1, **QUICK
    )
    word = nlp(TEXT).words[5]
    assert (word.deprel, word.feats, list(nlp.model.teacher.languages)) == (
        "obl:new",
        {"Number": "Dual"},
        ["yy"],
    )


def test_self_training_goes_on_from_what_it_had_labelled(strong, cli, monkeypatch):
    from udlite.teacher.predict import Predictor

    Path("gold.conllu").write_text(toy_treebank(3))
    Path("text.txt").write_text("\n".join(sentence.text for sentence in toy(300, 5).sentences))
    command = "corpus", "self-train", "text.txt", "--gold", "gold.conllu", "--teacher", strong
    command += "-o", "fast.udlite", *SET_QUICK
    sizes, predict = [], Predictor.predict

    def counting(self, table, given):
        if len(sizes) == 2:
            sizes.append(0)
            raise KeyboardInterrupt
        sizes.append(table.n_words)
        return predict(self, table, given)

    monkeypatch.setattr(Predictor, "predict", counting)
    monkeypatch.setattr("udlite.corpus.pool.ROUND", 2000)
    assert cli(*command).status != 0 and not Path("fast.udlite").exists()
    assert cli(*command).status == 0 and not Path("fast.udlite.labels").exists()
    fast = udlite.load("fast.udlite")
    assert sum(sizes) == fast.card["silver_words"] and fast.model.teacher is None
    assert udlite.evaluate_model(fast, toy(50, 9))["gold_tokens"]["LAS"].f1 > 0.8


def test_only_safetensors_are_loaded(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "pickled")
    (folder / "model.safetensors").unlink()
    torch.save({"weights": np.zeros(1).tolist()}, folder / "pytorch_model.bin")
    with pytest.raises(udlite.ModelError, match=r"cannot load the encoder.*model.safetensors"):
        udlite.train(toy(3), encoder=folder, **QUICK)


def test_torch_is_needed_only_to_run_a_strong_model(strong):
    code = "import sys, udlite.cli; sys.modules['torch'] = None; sys.exit(udlite.cli.main())"

    def run(*arguments):
        command = [sys.executable, "-c", code, *arguments, "-m", strong]
        return subprocess.run(command, input=TEXT, capture_output=True, text=True)

    assert run("tokenize").returncode == 0
    assert run("parse").stderr.splitlines()[-1].endswith('pip install "udlite[teacher]"')


def test_a_layer_in_bytes_bears_a_huge_channel():
    from udlite.teacher.devices import ByteLinear

    torch.manual_seed(0)
    layer, x = torch.nn.Linear(64, 32), torch.randn(2, 200, 64)
    x[..., 5] += 300
    with torch.no_grad():
        assert (ByteLinear(layer, x[0].numpy())(x) - layer(x)).std() < 0.02
