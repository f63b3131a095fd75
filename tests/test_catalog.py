import pytest

from udlite import ModelError
from udlite.catalog import CODES, bundled_names, model_path


def test_each_bundled_language_has_a_name():
    assert {name for name in bundled_names() if len(name) <= 3} <= set(CODES.values())
    assert model_path("english") == model_path("English") == model_path("en")
    with pytest.raises(ModelError, match="Klingon: no such model"):
        model_path("Klingon")


def test_a_file_wins_over_a_language_but_not_over_its_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "en", "english":
        (tmp_path / name).touch()
    assert (model_path("en").name, model_path("english").name) == ("en.udlite", "english")
