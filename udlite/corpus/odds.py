"""What speaks for an error in each cell of a treebank."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Array, Ints, bounds_of, owners
from udlite.tagger.counting import Entries, Inventory
from udlite.text.hashing import distinct, hash_strings, mix_arrays
from udlite.text.spelling import CASING, LOWER, NO_KINSHIP, SUFFIX
from udlite.text.strings import Strings

UNSEEN = 0.02  # the count of a value that stands alone
# A constant, and each predictor's weight: logistic regressions on errors that were planted.
# A value that stands alone has its weight by choice, so that typing errors come early.
WEIGHTS = {
    "upos": (-5.4, 0.35, 0.71, 0.83),
    "feats": (-7.8, 0.37, -0.27, 2.35, 3.0),
    "lemma": (-4.1, 0.23, -0.38, -2.86, 1.0, -0.27),
    "deprel": (-6.3, 0.35, 0.41),
    "head": (-8.0, 0.95, 0.35),
}


class Opinion(NamedTuple):
    """What a model makes of each cell, given the word's other cells."""

    table: Table
    head_lead: Array  # how far its head leads the given one
    relation_lead: Array


def odds_of_error(table: Table, opinion: Opinion) -> dict[str, Array]:
    """Each column's, as logarithms."""
    return {
        name: WEIGHTS[name][0] + np.array(WEIGHTS[name][1:]) @ np.array(predictors)
        for name, predictors in _predictors(table, opinion).items()
    }


def _predictors(table: Table, opinion: Opinion) -> dict[str, list[Array]]:
    inventory = Inventory()
    entries, others = (
        Entries(table._replace(lemma=t.lemma), inventory, NO_KINSHIP)
        for t in (table, opinion.table)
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
