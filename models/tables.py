"""Make the tables of models/README.rst from the cards: python -m models.tables"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from models.cards import Card
from udlite.catalog import CODES, bundled_languages, read_card

PAGE = Path(__file__).with_name("README.rst")
METRICS = "Sentences", "Words", "UPOS", "UFeats", "Lemmas", "LAS"
NAMES = {code: name.title() for name, code in CODES.items()}
MOST_PEOPLE = 3


def scores(cards: dict[str, Card]) -> str:
    rows = [
        [
            f"``{code}``",
            NAMES[code],
            f"{card['words']:,}",
            f"{card['silver_words']:,}",
            card["scores"]["test"]["data"].removeprefix("UD_").partition(" ")[0].partition("-")[2],
            *(f"{card['scores']['test'][metric]:.1f}" for metric in METRICS),
        ]
        for code, card in cards.items()
    ]
    return _table(["Model", "Language", "Gold words", "Silver words", "Test set", *METRICS], rows)


def licences(cards: dict[str, Card]) -> str:
    rows = [
        [
            f"``{code}``",
            "; ".join(entry["name"].removeprefix("UD_") for entry in card["data"]),
            "; ".join(entry["name"].partition(",")[0] for entry in card["lemma_lists"]),
            card["licence"].replace(" and ", "; "),
        ]
        for code, card in cards.items()
    ]
    return _table(["Model", "Treebanks", "Lemma lists", "Licences"], rows)


def treebanks(cards: dict[str, Card]) -> str:
    entries = (entry for card in (*cards.values(), read_card("teacher")) for entry in card["data"])
    rows = {(e["treebank"], _people(e["contributors"]), e["licence"]) for e in entries}
    return _table(["Treebank", "Annotated by", "Licence"], sorted(rows))


def lemma_lists(cards: dict[str, Card]) -> str:
    entries = (entry for card in cards.values() for entry in card["lemma_lists"])
    rows = {(e["name"], e["contributors"], e["copyright"], e["licence"]) for e in entries}
    return _table(["Lemma list", "Made by", "Copyright", "Licence"], sorted(rows))


def page() -> str:
    """Each table stands after a comment with the name of its function."""
    cards, text = {code: read_card(code) for code in bundled_languages()}, PAGE.read_text("utf-8")
    for make in scores, licences, treebanks, lemma_lists:
        mark = f".. table {make.__name__}\n\n"
        old = re.search(rf"{re.escape(mark)}(.+\n)+(\n( .+\n)+)?", text)
        assert old, mark
        text = text.replace(old[0], mark + make(cards))
    return text


def _people(contributors: str) -> str:
    names = [" ".join(reversed(name.strip().split(", "))) for name in contributors.split(";")]
    return ", ".join(names[:MOST_PEOPLE]) + " and others" * (len(names) > MOST_PEOPLE)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"   {' | '.join(row)}\n" for row in (header, *rows))
    return ".. csv-table::\n   :delim: |\n   :header-rows: 1\n\n" + "".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
