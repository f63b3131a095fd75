"""A model's scores on a treebank: from raw text, from gold tokens and from gold tags."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from udlite.document.spacing import spacing
from udlite.document.table import NO_HEAD, Table
from udlite.document.views import Document
from udlite.evaluation.metrics import METRICS_OF_STAGE, Annotation, Score, as_table, evaluate
from udlite.pipeline.options import STAGES
from udlite.text.strings import Strings, paste

if TYPE_CHECKING:
    from udlite.pipeline.stages import Pipeline

STARTS = ("raw_text", "gold_tokens", "gold_tags")  # the input of each of STAGES

_OPENS_PARAGRAPH = re.compile(r"^# *new(par|doc)\b", re.MULTILINE)
_GAPS = Strings.of(["", " ", "\n\n"])


def evaluate_model(
    nlp: "Pipeline", gold: Annotation, **options: Any
) -> dict[str, dict[str, Score]]:
    """Scores under `raw_text`, `gold_tokens` and `gold_tags`, for the stages that the model has.

    `options`, such as `beam`, go to the parser.
    """
    table = as_table(gold)
    results = {}
    for start, metrics, system in predictions(nlp, table, **options):
        scores = evaluate(table, system)
        results[start] = {name: scores[name] for name in metrics}
    return results


def predictions(
    nlp: "Pipeline", gold: Table, **options: Any
) -> Iterator[tuple[str, list[str], Table]]:
    """For each start that the model can take: the metrics that apply, and the model's output."""
    for first, start in enumerate(STARTS):
        stages = []
        for stage in STAGES[first:]:
            if stage not in nlp.stages:
                break
            stages.append(stage)
        if stages:
            chosen = dict(options) if stages[-1] == "parse" else {}
            if start != "raw_text":
                chosen.pop("joint", None)  # the sentences are given
            system = getattr(nlp, stages[-1])(_given(gold, start), **chosen)
            yield start, [name for s in stages for name in METRICS_OF_STAGE[s]], system.table


def raw_text(table: Table) -> str:
    """A treebank's text as UD's converter gives it, with a blank line between paragraphs.

    Any other gap is one space, so that no line break gives a sentence end away.
    """
    tokens = table.tokens()
    miscs = tokens.misc.tolist()
    is_spaced = {misc: bool(spacing(misc)[2]) for misc in set(miscs)}
    gaps = np.fromiter(map(is_spaced.__getitem__, miscs), np.int64, len(miscs))
    opens = np.array(["NewPar=Yes" in misc for misc in miscs] + [True])
    marked = [bool(_OPENS_PARAGRAPH.search(comments)) for comments in table.comments.tolist()]
    opens[tokens.bounds.searchsorted(table.bounds[:-1][np.array(marked, np.bool_)])] = True
    gaps[opens[1:]] = 2
    return paste(tokens.form, _GAPS.take(gaps)).data.tobytes().decode()


def without_trees(table: Table) -> Table:
    blank = Strings.repeat("_", table.n_words)
    head = np.full(table.n_words, NO_HEAD)
    return table._replace(head=head, deprel=blank, deps=blank, confidence=None)


def without_annotation(table: Table) -> Table:
    blank = Strings.repeat("_", table.n_words)
    return without_trees(table)._replace(lemma=blank, upos=blank, xpos=blank, feats=blank)


def _given(gold: Table, start: str) -> str | Document:
    if start == "raw_text":
        return raw_text(gold)
    strip = without_annotation if start == "gold_tokens" else without_trees
    return Document.from_table(strip(gold))
