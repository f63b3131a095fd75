"""Noun phrases, found by Universal Dependencies' relations alone, so in any language.

A phrase is a noun with the modifiers that stand next to it: "the old town hall", "un chat noir".
Adpositions, clauses, appositions and further conjuncts stay outside, so no two phrases overlap.
"""

import numpy as np

from udlite.kernels.arrays import Bools, Ints
from udlite.text.hashing import distinct, hash_strings
from udlite.text.strings import Strings

NOUNS = ("NOUN", "PROPN", "PRON")
MODIFIERS = "det amod nummod compound flat fixed clf goeswith nmod:poss nmod:desc".split()
# Before a noun, these end its phrase even if a modifier stands further left.
BARRIERS = "case cop aux nsubj csubj expl mark".split()
HYPHENS = ("-", "\u2010", "\u2011")


class _Column:
    def __init__(self, column: Strings) -> None:
        self._numbers, firsts = distinct(hash_strings(column))
        self._values = column.take(firsts).tolist()

    def among(self, *names: str) -> Bools:
        """A name covers its subtypes, as `det` does `det:predet`."""
        found = [value in names or value.partition(":")[0] in names for value in self._values]
        return np.array(found, np.bool_)[self._numbers]


def noun_phrases(parents: Ints, form: Strings, upos: Strings, deprel: Strings) -> Ints:
    """(phrases, 3): the first row, the row after the last, and the noun. A root's parent is -1."""
    rows = np.arange(len(parents))
    parents = np.where(parents < 0, rows, parents)
    is_noun, relations = _Column(upos).among(*NOUNS), _Column(deprel)
    joins = _joins_on_left(parents, is_noun, relations)
    joins |= _joins_on_right(parents, is_noun, relations, _Column(form).among(*HYPHENS))

    # Words that something else parts from their noun may make a phrase of their own.
    runs = (np.diff(_highest(parents, joins), prepend=-1) != 0).cumsum()
    tops = _highest(parents, joins & (runs == runs[parents]))
    starts = np.diff(tops, prepend=-1).nonzero()[0]
    stops, nouns = np.append(starts, len(rows))[1:], tops[starts]
    return np.column_stack((starts, stops, nouns))[
        is_noun[nouns] & (starts <= nouns) & (nouns < stops)
    ]


def _joins_on_left(parents: Ints, is_noun: Bools, relations: _Column) -> Bools:
    """All from a noun's first modifier on, with whatever depends on it."""
    rows = np.arange(len(parents))
    precedes = (rows < parents) & is_noun[parents]
    barrier, first = np.full(len(rows), -1), rows.copy()
    barriers = (precedes & relations.among(*BARRIERS)).nonzero()[0]
    np.maximum.at(barrier, parents[barriers], barriers)
    modifiers = (precedes & relations.among(*MODIFIERS) & (rows > barrier[parents])).nonzero()[0]
    np.minimum.at(first, parents[modifiers], modifiers)
    is_inside = precedes & (rows >= first[parents])
    return is_inside[_highest(parents, ~is_inside)]


def _joins_on_right(parents: Ints, is_noun: Bools, relations: _Column, is_hyphen: Bools) -> Bools:
    """Modifiers after a noun, without their complements: "un homme très fier", not "de toi"."""
    has_case = np.zeros(len(parents), np.bool_)
    has_case[parents[relations.among("case")]] = True
    is_modifier = relations.among(*MODIFIERS) & ~has_case
    follows = is_modifier & is_noun[parents] & (np.arange(len(parents)) > parents)
    is_adjective = follows & relations.among("amod")
    is_conjunct = is_adjective[parents] & relations.among("conj")
    is_detail = (follows | is_conjunct)[parents] & (is_modifier | relations.among("advmod", "cc"))
    joins = follows | is_conjunct | is_detail
    joins[1:-1] |= is_hyphen[1:-1] & joins[2:]
    return joins


def _highest(parents: Ints, climbs: Bools) -> Ints:
    """Where each word gets by going to the parent for as long as `climbs` allows."""
    reached = np.where(climbs, parents, np.arange(len(parents)))
    for _ in range(len(parents).bit_length()):  # twice as high each time, even in a cycle
        reached, before = reached[reached], reached
        if (reached == before).all():
            break
    return reached
