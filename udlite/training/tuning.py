"""Random search over settings, and cross-validation."""

import logging
import statistics
from typing import Any, NamedTuple

import numpy as np

from udlite.errors import UsageError
from udlite.evaluation.metrics import Score
from udlite.evaluation.models import evaluate_model
from udlite.pipeline.stages import Pipeline
from udlite.training.run import train
from udlite.training.settings import Settings
from udlite.training.treebanks import Data, open_treebank

SEARCHED = (
    *("tokenizer_rate", "tokenizer_dropout", "tokenizer_rarity", "tagger_margin", "tagger_dropout"),
    *("parser_rate", "parser_decay", "parser_dropout", "parser_tag_dropout", "parser_rarity"),
)
logger = logging.getLogger("udlite")


class Spread(NamedTuple):
    pooled: float  # F1 over all folds' words
    mean: float  # of the folds' F1
    deviation: float


def search(*treebanks: Data, trials: int, **options: Any) -> Pipeline:
    """The best on dev of the defaults and random variations. Given settings stay fixed."""
    if trials < 1:
        raise UsageError(f"a search needs at least one trial, not {trials}")
    if options.get("dev") is None and not open_treebank(treebanks[0]).dev:
        raise UsageError("a search needs dev data to compare its trials on; give --dev FILE")
    rng = np.random.default_rng(abs(options.get("seed", 1)))
    best: tuple[float, Pipeline] | None = None
    for trial in range(trials):
        factors = 2 ** rng.uniform(-1, 1, len(SEARCHED))
        drawn: dict[str, Any] = {
            name: float(f"{getattr(Settings, name) * factor:.2g}")
            for name, factor in zip(SEARCHED, factors, strict=True)
            if trial and name not in options
        }
        nlp = train(*treebanks, **drawn, **_as_step(options, trial, trials))
        scores = nlp.card["scores"]["dev"]
        metrics = next(m for m in (["LAS"], ["AllTags"], ["Words", "Sentences"]) if m[0] in scores)
        score = statistics.mean(scores[metric] for metric in metrics)
        shown = " ".join(f"{name}={value}" for name, value in drawn.items()) or "the defaults"
        logger.info("trial %d: %s %.2f with %s", trial + 1, "+".join(metrics), score, shown)
        if best is None or score > best[0]:
            best = score, nlp
    assert best
    return best[1]


def cross_validate(*treebanks: Data, folds: int, **options: Any) -> dict[str, Spread]:
    """Score each consecutive part of the first treebank by a model trained on all the rest."""
    table = open_treebank(treebanks[0]).table
    if not 2 <= folds <= table.n_sentences:
        raise UsageError(f"the number of folds is from 2 to {table.n_sentences:,}, not {folds}")
    fold_of = np.arange(table.n_sentences) * folds // table.n_sentences
    results = []
    for fold in range(folds):
        rest, held_out = (table.select(m.nonzero()[0]) for m in (fold_of != fold, fold_of == fold))
        nlp = train(rest, *treebanks[1:], **_as_step(options | {"dev": None}, fold, folds))
        results.append(next(iter(evaluate_model(nlp, held_out).values())))
    spreads = {}
    for metric in results[0]:
        if all(metric in result for result in results):
            scores = [result[metric] for result in results]
            counts = np.sum([(s.correct, s.gold, s.system) for s in scores], 0).tolist()
            f1 = [score.f1 for score in scores]
            spreads[metric] = Spread(Score(*counts).f1, statistics.mean(f1), statistics.stdev(f1))
    return spreads


def _as_step(options: dict[str, Any], step: int, steps: int) -> dict[str, Any]:
    """The options, with one training's progress shown as part of the whole."""
    if not (report := options.get("progress")):
        return options
    return options | {"progress": lambda part, done: report(part, (step + done) / steps)}
