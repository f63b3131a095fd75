"""`--accuracy`: udlite's own scores, in the lines that scripts written for UDPipe look for."""

from collections.abc import Iterator, Mapping

import numpy as np

from udlite.document.batch import Passage
from udlite.document.table import Table, join_tables
from udlite.evaluation.alignment import Layout
from udlite.evaluation.metrics import Score, evaluate
from udlite.evaluation.models import raw_text, without_annotation, without_trees
from udlite.formats.outline import has_space_after, plain_sentences
from udlite.pipeline.stages import Pipeline
from udlite.udpipe.request import Request

_TAGGING = {
    "upostag": "UPOS",
    "xpostag": "XPOS",
    "feats": "UFeats",
    "alltags": "AllTags",
    "lemmas": "Lemmas",
}
_PARSING = {"UAS": "UAS", "LAS": "LAS"}


def report(request: Request, gold: Table, nlp: Pipeline, jobs: int) -> Iterator[str]:
    """The lines for the stages that the request turns on."""

    def run(item: Passage | Table) -> Table:
        return join_tables([batch.table for batch in nlp.stream([item], request.options, jobs)])

    def lines(scores: Mapping[str, Score], source: str, note: str) -> Iterator[str]:
        yield _line(f"Tagging from {source}{note}", scores, _TAGGING)
        if parses:
            yield _line(f"Parsing from {source} with computed tags{note}", scores, _PARSING)

    parses = request.options.stage == "parse"
    if request.input == "tokenizer":
        if "presegmented" in request.input_options:
            system = run(Passage(plain_sentences(gold).lines(), lines=True))
        else:
            system = run(Passage(raw_text(gold)))
        scores = evaluate(gold, system)
        n_joins = np.count_nonzero(~has_space_after(gold.tokens()))
        yield f"Number of SpaceAfter=No features in gold data: {n_joins}\n"
        yield from _tokenizer_lines(scores, _multiword_score(gold, system))
        if request.tags:
            yield from lines(scores, "plain text", " (CoNLL17 F1 score) - gold forms")
    if request.tags:
        scores = evaluate(gold, run(without_annotation(gold)))
        yield from lines(scores, "gold tokenization", " - forms")
    if parses:
        scores = evaluate(gold, run(without_trees(gold)))
        yield _line("Parsing from gold tokenization with gold tags - forms", scores, _PARSING)


def _line(title: str, scores: Mapping[str, Score], metrics: Mapping[str, str]) -> str:
    figures = "".join(f", {label}: {scores[name].f1:.2%}" for label, name in metrics.items())
    return f"{title}: {scores['Words'].gold}{figures}\n"


def _tokenizer_lines(scores: Mapping[str, Score], multiword: Score) -> Iterator[str]:
    units = {"tokens": scores["Tokens"], "multiword tokens": multiword}
    for unit, score in (
        units | {"words": scores["Words"], "sentences": scores["Sentences"]}
    ).items():
        if score.gold or score.system:
            yield (
                f"Tokenizer {unit} - system: {score.system}, gold: {score.gold}, precision: "
                f"{score.precision:.2%}, recall: {score.recall:.2%}, f1: {score.f1:.2%}\n"
            )


def _multiword_score(gold: Table, system: Table) -> Score:
    def multiword_tokens(table: Table) -> set[tuple[object, ...]]:
        layout, forms = Layout.of(table), table.form.tolist()
        ends, words = layout.token_ends, layout.token_words
        return {
            (ends[token], ends[token + 1], *forms[words[token] : words[token + 1]])
            for token in (np.diff(words) > 1).nonzero()[0]
        }

    expected, found = multiword_tokens(gold), multiword_tokens(system)
    return Score(len(expected & found), len(expected), len(found))
