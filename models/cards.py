"""Credit every source of a bundled model on its card."""

import csv
import tomllib
from pathlib import Path
from typing import Any

from models.recipes import Language

CREDITS = tomllib.loads(Path(__file__).with_name("credits.toml").read_text("utf-8"))
Card = dict[str, Any]


def credited(data: list[Card]) -> list[Card]:
    """The entries of a card's treebanks, with their notices."""
    entries = []
    for entry in data:
        name = entry["treebank"]
        note = {"note": CREDITS["notes"][name]} if name in CREDITS["notes"] else {}
        entries.append(_with_copyright(entry | CREDITS["treebanks"].get(name, {}) | note))
    return entries


def lemma_lists(language: Language) -> list[Card]:
    names = [*language.recipe.get("lemmas", []), language.recipe.get("segmenter")]
    return [_with_copyright(CREDITS["lists"][name]) for name in names if name in CREDITS["lists"]]


def raw_texts(language: Language) -> list[Card]:
    with open(language.root / "text" / "sources.tsv", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["code"] == language.code]
    entries = (
        {
            "name": row["file"].partition(".")[0],
            "contributors": row["credit"],
            "licence": _plain(row["licence"]),
        }
        for row in rows
    )
    return [e if e["licence"] in ("CC0", "public domain") else _with_copyright(e) for e in entries]


def licence_of(entries: list[Card]) -> str:
    """All the licences, each once."""
    names = (name for entry in entries for name in entry["licence"].split(" and "))
    return " and ".join(dict.fromkeys(names))


def _with_copyright(entry: Card) -> Card:
    """A source with no notice of its own belongs to those who made it."""
    return {**entry, "copyright": entry.get("copyright", "© the contributors")}


def _plain(licence: str) -> str:
    if "parliamentary" in licence:
        return "none stated: an official record"
    return "public domain" if "public domain" in licence else licence.partition(" (")[0]
