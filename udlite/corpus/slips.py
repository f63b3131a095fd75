"""Find likely slips in a treebank: cells that surprise a model which has not seen them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

import udlite
from udlite.corpus.odds import Opinion, odds_of_error
from udlite.document.table import Table, join_tables
from udlite.document.trees import are_trees
from udlite.errors import InputError
from udlite.grammar.given import given_arcs
from udlite.kernels.arrays import bounds_of, owners
from udlite.parser.confidence import ARC_SCORE, RELATION_LEAD
from udlite.parser.network import PREDICTORS
from udlite.pipeline.options import Options
from udlite.pipeline.stages import Pipeline
from udlite.tagger.given import predict_given
from udlite.text.hashing import hash_strings
from udlite.text.spelling import spell
from udlite.text.strings import Strings

FOLDS, BLOCK = 4, 5  # runs of so many sentences are held out together
LEAST_ODDS = -3.0
NUMBER_COLUMNS = {"line": int, "id": int, "score": float}


class Slip(NamedTuple):
    odds: float  # the logarithm of the odds of an error
    word: int  # its row in the table
    column: str
    value: str
    suggestion: str


def find_slips(table: Table, report: Callable[[float], None] = lambda done: None) -> list[Slip]:
    """The likeliest error first."""
    if table.n_sentences < FOLDS:
        raise InputError(f"cross-validation needs at least {FOLDS} sentences")
    fold_of = np.arange(table.n_sentences) // min(BLOCK, table.n_sentences // FOLDS) % FOLDS
    opinions = []
    for fold in range(FOLDS):
        rest, own = (table.select(rows.nonzero()[0]) for rows in (fold_of != fold, fold_of == fold))
        nlp = udlite.train(
            rest,
            parts=("tagger", "parser"),
            parser_epochs=12,
            progress=lambda _, done, fold=fold: report((fold + done) / FOLDS),  # type: ignore[misc]
        )
        opinions.append(_opinion(nlp, own))
    order = fold_of.argsort(kind="stable")
    words = table.words_of(order).argsort()
    tables, head_leads, relation_leads = zip(*opinions, strict=True)
    opinion = Opinion(
        join_tables(tables).select(order.argsort()),
        *(np.concatenate(leads)[words] for leads in (head_leads, relation_leads)),
    )
    return sorted(_slips(table, opinion), reverse=True)


def describe_slips(slips: list[Slip], tables: dict[str, Table]) -> dict[str, Strings]:
    """Columns for a person to work through. The slips are of these files' tables, joined."""
    table, words = join_tables([*tables.values()]), np.array([s.word for s in slips], np.int64)
    assert table.line_numbers is not None
    files = bounds_of(np.array([own.n_words for own in tables.values()]))
    sentences = udlite.Document.from_table(table.select(owners(table.bounds)[words])).sentences
    return {
        "file": Strings.of(tables).take(owners(files)[words]),
        "line": Strings.numbers(table.line_numbers[words]),
        "id": Strings.numbers(table.ids()[words]),
        "form": table.form.take(words),
        "column": Strings.of(slip.column for slip in slips),
        "value": Strings.of(slip.value for slip in slips),
        "suggestion": Strings.of(slip.suggestion for slip in slips),
        "score": Strings.of(f"{expit(slip.odds):.2f}" for slip in slips),
        "sentence": Strings.of(sentence.text for sentence in sentences),
    }


def _opinion(nlp: Pipeline, table: Table) -> Opinion:
    (kinship, _, tagger, parser, _), blank = nlp.model, Strings.repeat("_", table.n_words)
    spelling, result, leads = spell(table.form, kinship), table, np.zeros((2, table.n_words))
    if tagger:
        bare = table._replace(lemma=blank, xpos=blank, deprel=blank)
        result = result._replace(
            upos=tagger.predict(spelling, table.bounds).upos,
            feats=predict_given(tagger, bare._replace(feats=blank), spelling).feats,
            lemma=predict_given(tagger, bare, spelling, has_feats=True).lemma,
        )
    if parser:
        is_tree = are_trees(table).repeat(table.lengths)
        heads = np.where(is_tree, table.head, -1)
        is_sound = is_tree & ((table.head == 0) == (np.array(table.deprel.tolist()) == "root"))
        tree = table._replace(head=heads, deprel=blank)
        labelled = tree._replace(
            deprel=table.deprel.replace(~is_sound, blank.take((~is_sound).nonzero()[0]))
        )
        free, relabelled, given = (
            parser.predict(
                table,
                spelling,
                Options.beam,
                given_arcs(t, parser.grammar.relations, ""),
                PREDICTORS,
            )
            for t in (tree._replace(head=np.full_like(heads, -1)), tree, labelled)
        )
        result = result._replace(
            head=free.heads, deprel=parser.relations.take(relabelled.relations)
        )
        best_arcs = free.predictors[:, ARC_SCORE].clip(max=0)
        leads[0] = (best_arcs - given.predictors[:, ARC_SCORE]) * is_tree
        leads[1] = -given.predictors[:, RELATION_LEAD] * is_sound
    return Opinion(result, *leads)


def _slips(table: Table, opinion: Opinion) -> Iterator[Slip]:
    for name, odds in odds_of_error(table, opinion).items():
        given, predicted = (
            Strings.numbers(t.head) if name == "head" else getattr(t, name)
            for t in (table, opinion.table)
        )
        is_set = table.head >= 0 if name == "head" else ~given.is_blank() | (name == "feats")
        is_slip = is_set & (hash_strings(given) != hash_strings(predicted)) & (odds > LEAST_ODDS)
        for word in is_slip.nonzero()[0].tolist():
            yield Slip(
                float(odds[word]), word, name.upper(), given.item(word), predicted.item(word)
            )
