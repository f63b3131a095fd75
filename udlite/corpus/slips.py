"""Find likely slips in a treebank: cells that surprise a model which has not seen them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

import udlite
from udlite.document.table import Table, join_tables
from udlite.document.trees import are_trees
from udlite.errors import InputError
from udlite.grammar.given import given_arcs
from udlite.kernels.arrays import Array, Ints, bounds_of, owners
from udlite.parser.confidence import ARC_SCORE, RELATION_LEAD
from udlite.pipeline.options import Options
from udlite.pipeline.stages import Pipeline
from udlite.tagger.counting import Entries, Inventory
from udlite.tagger.given import predict_given
from udlite.text.hashing import distinct, hash_strings, mix_arrays
from udlite.text.spelling import CASING, LOWER, NO_KINSHIP, SUFFIX, spell
from udlite.text.strings import Strings

FOLDS, BLOCK = 4, 5  # runs of so many sentences are held out together
UNSEEN = 0.02  # the chance of a value that stands alone, before any context
LEAST_ODDS = -4.0
# A constant, and a weight for each of `_clues`: logistic regressions on errors that were planted.
# A value that stands alone has its weight by choice, so that typing errors come early.
WEIGHTS = {
    "upos": (-5.4, 0.35, 0.71, 0.83),
    "feats": (-7.8, 0.37, -0.27, 2.35, 3.0),
    "lemma": (-4.1, 0.23, -0.38, -2.86, 1.0, -0.27),
    "deprel": (-6.3, 0.35, 0.41),
    "head": (-8.0, 0.95, 0.35),
}


class Slip(NamedTuple):
    odds: float  # the logarithm of the odds of an error
    word: int  # its row in the table
    column: str
    value: str
    suggestion: str


class _Opinion(NamedTuple):
    """What a model makes of each cell, given the word's other cells."""

    table: Table
    head_lead: Array  # how far its head leads the given one
    relation_lead: Array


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
    opinion = _Opinion(
        join_tables(tables).select(order.argsort()),
        *(np.concatenate(leads)[words] for leads in (head_leads, relation_leads)),
    )
    return sorted(_slips(table, opinion), reverse=True)


def _opinion(nlp: Pipeline, table: Table) -> _Opinion:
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
                table, spelling, Options.beam, given_arcs(t, parser.grammar.relations, ""), True
            )
            for t in (tree._replace(head=np.full_like(heads, -1)), tree, labelled)
        )
        result = result._replace(
            head=free.heads, deprel=parser.relations.take(relabelled.relations)
        )
        leads[0] = (free.clues[:, ARC_SCORE].clip(max=0) - given.clues[:, ARC_SCORE]) * is_tree
        leads[1] = -given.clues[:, RELATION_LEAD] * is_sound
    return _Opinion(result, *leads)


def _slips(table: Table, opinion: _Opinion) -> Iterator[Slip]:
    for name, clues in _clues(table, opinion).items():
        given, predicted = (
            Strings.numbers(t.head) if name == "head" else getattr(t, name)
            for t in (table, opinion.table)
        )
        odds = WEIGHTS[name][0] + np.array(WEIGHTS[name][1:]) @ np.array(clues)
        is_set = table.head >= 0 if name == "head" else ~given.is_blank() | (name == "feats")
        is_slip = is_set & (hash_strings(given) != hash_strings(predicted)) & (odds > LEAST_ODDS)
        for word in is_slip.nonzero()[0].tolist():
            yield Slip(float(odds[word]), word, name.upper(), given.item(word), predicted.item(word))


def _clues(table: Table, opinion: _Opinion) -> dict[str, list[Array]]:
    """For each column, what speaks for an error in each cell."""
    inventory = Inventory()
    entries, others = (
        Entries(table._replace(lemma=t.lemma), inventory, NO_KINSHIP) for t in (table, opinion.table)
    )
    keys, edits = entries.keys[entries.of_word], [e.edit[e.of_word] for e in (entries, others)]
    uposes, feats, lemmas = (
        [hash_strings(getattr(t, name)) for t in (table, opinion.table)]
        for name in ("upos", "feats", "lemma")
    )
    upos, relation, form = uposes[0], hash_strings(table.deprel), keys[:, LOWER]
    endings = [np.where(keys[:, n], keys[:, n], form) for n in (SUFFIX, SUFFIX + 1, SUFFIX + 3)]
    cased = [*(mix_arrays(keys[:, CASING], ending) for ending in endings), form]
    tagged = [upos, *(mix_arrays(upos, key) for key in (*endings, form))]
    inflected = [*tagged[:-1], mix_arrays(tagged[-2], feats[0]), tagged[-1]]
    side, head_upos = (
        mix_arrays(upos, np.sign(table.head - table.ids())),
        np.append(upos, 0)[table.parents()],
    )
    return {
        "upos": [_misfit(upos, contexts) for contexts in (cased, [relation], [feats[0]])],
        "feats": [
            _misfit(feats[0], tagged[1:], upos),
            _surprise(feats[0], tagged, feats[1]),
            _differences(table.feats, opinion.table.feats),
            _has_lone_value(table, upos),
        ],
        "lemma": [
            _misfit(edits[0], inflected),
            _surprise(edits[0], inflected, edits[1]),
            *(np.log1p(_others(lemmas[0], asked)) for asked in lemmas),
            hash_strings(table.form) == lemmas[0],
        ],
        "deprel": [opinion.relation_lead, _misfit(relation, [side, mix_arrays(side, head_upos)])],
        "head": [opinion.head_lead, _misfit(head_upos, [mix_arrays(side, relation)])],
    }


def _others(keys: Ints, asked: Ints) -> Ints:
    """For each word, how many other words have the key that is asked about."""
    numbers = distinct(np.append(keys, asked)).numbers
    own, wanted = numbers[: len(keys)], numbers[len(keys) :]
    return np.bincount(own, minlength=len(numbers))[wanted] - (own == wanted)


def _surprise(values: Ints, contexts: Sequence[Ints], asked: Ints) -> Array:
    """-log of the chance of an asked value, by all the other words (Witten and Bell, 1991).

    The contexts run from the most general to the most specific.
    """
    chance = (_others(values, asked) + UNSEEN) / len(values)
    for context in contexts:
        pairs, groups = mix_arrays(context, values), distinct(np.ascontiguousarray(context)).numbers
        alike = _others(pairs, pairs)
        n_kinds = np.maximum(np.bincount(groups, 1 / (alike + 1))[groups] - (alike == 0), 1)
        count = _others(pairs, mix_arrays(context, asked))
        chance = (count + n_kinds * chance) / (_others(context, context) + n_kinds)
    return -np.log(chance)


def _misfit(values: Ints, contexts: Sequence[Ints], *general: Ints) -> Array:
    """How much more a value surprises in its contexts than in general. Being rare is no error."""
    return _surprise(values, [*general, *contexts], values) - _surprise(values, general, values)


def _differences(feats: Strings, others: Strings) -> Array:
    pairs = zip(feats.tolist(), others.tolist(), strict=True)
    return np.log1p([len({*a.split("|")} ^ {*b.split("|")}) for a, b in pairs])


def _has_lone_value(table: Table, upos: Ints) -> Array:
    """Whether a word has a feature value that no other word of its UPOS has."""
    cells = [cell.split("|") for cell in table.feats.tolist()]
    bounds = bounds_of(np.array(list(map(len, cells))))
    values = hash_strings(Strings.of(value for cell in cells for value in cell))
    pairs = mix_arrays(upos[owners(bounds)], values)
    return np.minimum.reduceat(_others(pairs, pairs), bounds[:-1]) == 0
