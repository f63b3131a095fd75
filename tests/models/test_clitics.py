"""The recipe's step that finds words with clitics in a lemma list."""

from models.clitics import listed_clitics
from udlite.formats.dictionary import Dictionary


def test_only_a_form_that_can_be_nothing_else_is_split():
    rows = [
        ("porta", "portare", "V"),
        ("portamelo", "portare", "V+melo"),
        ("portati", "portare", "V+ti PARTICIPLE"),
        ("lega", "legare", "_"),
        ("legami", "legare", "_"),
        ("legami", "legame", "_"),
        ("legati", "legare", "_"),
    ]
    found = listed_clitics(Dictionary(None, rows), ["mi", "ti", "me lo"])
    assert found == ["portamelo porta me lo", "legati lega ti"]
