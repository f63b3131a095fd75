"""A model's card: what it was made from, and how well it does."""

from pathlib import Path
from typing import Any

from udlite import __version__
from udlite.document.table import Table
from udlite.evaluation.models import evaluate_model
from udlite.pipeline.stages import Pipeline
from udlite.training.treebanks import Treebank


def new_card(treebanks: list[Treebank], base: Pipeline | None, parts: list[str]) -> dict[str, Any]:
    """The data of `base` keeps its credit."""
    data = [
        {"name": name, "sentences": table.n_sentences, "words": table.n_words, **credit}
        for name, table, _, credit in treebanks
    ]
    data += [entry for entry in (base.card.get("data", []) if base else []) if entry not in data]
    return {
        "name": Path(treebanks[0].name).stem,
        "language": treebanks[0].credit.get("language"),
        "licence": " and ".join(dict.fromkeys(entry.get("licence", "unknown") for entry in data)),
        "words": sum(treebank.table.n_words for treebank in treebanks),
        "data": data,
        "trained": parts,
        "udlite": __version__,
    }


def credit_teachers(card: dict[str, Any], teachers: list[dict[str, Any]]) -> None:
    """Say on a card what labelled its silver data. Each teacher's data keeps its credit."""
    card["silver"] = "model-labelled"
    card["teachers"] = [
        {
            "name": own.get("name"),
            "licence": own.get("licence"),
            "data": [d["name"] for d in own.get("data", [])],
        }
        for own in teachers
    ]


def summary(nlp: Pipeline, gold: Table) -> dict[str, Any]:
    """F1 in percent, from the earliest input that the model can take."""
    start, scores = next(iter(evaluate_model(nlp, gold).items()))
    percentages = {name: round(100 * score.f1, 2) for name, score in scores.items()}
    return {"from": start.replace("_", " "), **percentages}
