"""The model file: round trips, old versions, and damage."""

import io
import json
import pickle
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from checks import assert_trees
from hypothesis import given, settings
from hypothesis import strategies as st

import udlite
from udlite import catalog
from udlite.store.archive import VERSION
from udlite.store.file import read_model, write_model

FIXTURES = Path(__file__).with_name("fixtures")
TEXT = "The otters didn't watch HERONS. Marmots startled 12 gophers alone."


@pytest.fixture(scope="module", params=[1, 2])
def members(request):
    """Of the same model in each format version."""
    file = io.BytesIO((FIXTURES / "version-1.udlite").read_bytes())
    if request.param == 2:
        model, file = read_model(file, "model"), io.BytesIO()
        write_model(*model, file)
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def load(data):
    return udlite.Pipeline(*read_model(io.BytesIO(data), "model"))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_format_version_keeps_opening(version):
    """Never rebuild these files: they stand for the models that users have trained."""
    nlp = udlite.load(FIXTURES / f"version-{version}.udlite")
    expected = (FIXTURES / f"version-{version}.conllu").read_text("utf-8")
    assert nlp(udlite.Document.from_conllu(expected).text).to_conllu() == expected
    assert nlp.card["seed"] == 1


def test_saving_and_pickling_keep_everything(toy_model, tmp_path):
    toy_model.save(first := tmp_path / "first")
    loaded = pickle.loads(pickle.dumps(udlite.load(first)))
    loaded.save(second := tmp_path / "second")
    assert first.read_bytes() == second.read_bytes() and loaded.card == toy_model.card
    assert loaded(TEXT).to_conllu() == toy_model(TEXT).to_conllu()


@pytest.mark.parametrize("name", catalog.bundled_languages())
def test_bundled_models_load_and_credit_their_data(name):
    nlp = udlite.load(name)
    assert_trees(nlp(TEXT))
    assert nlp.card["language"] == name and "LAS" in nlp.card["scores"]["test"]
    credits = (catalog.FOLDER / "README.rst").read_text("utf-8")
    for data in nlp.card["data"]:
        assert "NC" not in data["licence"] and data["contributors"] and data["treebank"] in credits


def test_clear_errors(members, tmp_path, monkeypatch):
    whole, future = zipped(members), json.dumps({"format": "udlite", "version": 99}).encode()
    cases = {
        b"": "not a udlite model",
        pickle.dumps(print): "not a udlite model",
        b"\x12morphodita_parsito...": "UDPipe model",
        zipped({"a.npy": b""}): "not a udlite model",
        whole[: len(whole) // 2]: "truncated or damaged",
        whole.replace(b'"seed": 1', b'"seed": 2'): "truncated or damaged",
        zipped(members | {"udlite.json": future}): "version is 99; upgrade udlite",
    }
    for data, message in cases.items():
        (path := tmp_path / "m.udlite").write_bytes(data)
        with pytest.raises(udlite.ModelError, match=f"m.udlite.*{message}"):
            udlite.load(path)
    with pytest.raises(udlite.ModelError, match=r"no such model file.*en"):
        udlite.load("klingon")
    monkeypatch.setattr("udlite.store.archive.MAX_MODEL_BYTES", 1000)
    with pytest.raises(udlite.ModelError, match="unpacks to more than 1,000 bytes"):
        load(whole)


def loads_or_is_refused(data):
    """Returns whether it loaded."""
    try:
        nlp = load(data)
    except udlite.ModelError:
        return False
    with suppress(udlite.ModelError):  # it may lack a stage
        document = getattr(nlp, nlp.stages[-1])(TEXT)
        assert udlite.Document.from_conllu(document.to_conllu()).text == TEXT
    return True


def test_some_changes_load_and_others_do_not(members):
    """So the tests of damage do not pass by refusing everything."""
    assert loads_or_is_refused(zipped(members))
    outcomes = [
        loads_or_is_refused(zipped(members | {name: b"\x7f" + content[1:]}))
        for name, content in members.items()
    ]
    assert sum(outcomes) > len(outcomes) / 4 and not all(outcomes)


@given(st.data())
def test_damaged_bytes(data):
    damaged = bytearray((FIXTURES / "version-1.udlite").read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        damaged[data.draw(st.integers(-5000, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    loads_or_is_refused(bytes(damaged))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=500)
@given(st.data())
def test_damaged_arrays_with_good_checksums(members, data):
    name = data.draw(st.sampled_from([name for name, content in members.items() if content]))
    damaged = bytearray(members[name])
    at = data.draw(st.integers(0, len(damaged) - 1))
    stride = data.draw(st.sampled_from([len(damaged), 4, 8, 12, 16]))
    damaged[at::stride] = bytes([data.draw(st.integers(0, 255))]) * len(damaged[at::stride])
    loads_or_is_refused(zipped(members | {name: bytes(damaged)}))


@settings(max_examples=300)
@given(st.data())
def test_damaged_structure(members, data):
    node = structure = json.loads(members["model.json"])
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 7))):
            break
        node = node[key]
    reshaped = (
        [node[key][::-1], [*node[key], 1], node[key][1:]] if isinstance(node[key], list) else []
    )
    node[key] = data.draw(st.sampled_from([None, -1, 0, -1.0, 1e300, "", "|O", [], {}, *reshaped]))
    loads_or_is_refused(zipped(members | {"model.json": json.dumps(structure)}))
