"""Choose the relations of a tree's words so that they obey a grammar."""

from typing import NamedTuple

import numpy as np

from udlite.grammar.rules import (
    CLAUSAL_CHILDREN,
    FIXED,
    N_SLOTS,
    NO_SLOT,
    NOMINAL_KINDS,
    NOMINAL_TAGS,
)
from udlite.kernels.arrays import Array, Floats, record
from udlite.kernels.jit import helper, kernel
from udlite.kernels.vectors import LANES, first_equal, largest, load, maximum

NODE = record(
    children="i8",  # bits for the kinds of their relations
    holders=("i4", N_SLOTS),  # the child in each slot, or -1
    parent="i4",  # its place among the sentence's nodes, or -1
    relation="i4",
    upos="i1",
    is_given="?",  # its relation
)
NO_CLASH, N_CAUSES, MOST_PASSES = -1, 3, 8


class _Choice(NamedTuple):
    rules: Array
    scores: Floats
    nodes: Array


@kernel
def choose_relations(rules: Array, scores: Floats, nodes: Array) -> None:
    """Fill in the relations of one sentence's nodes, apart from the given ones.

    Each takes its best. Where two clash, the one that loses less by it takes its best that suits.
    `scores` has a row for each node, and is padded with low values to a multiple of LANES.
    """
    choice, root = _Choice(rules, scores, nodes), len(rules) - 1
    for word in range(len(nodes)):
        node = nodes[word]
        if node.parent < 0:
            node.relation, node.is_given = root, True
        elif not node.is_given:
            node.relation = min(_best_column(scores, word), root - 1)
    for _ in range(MOST_PASSES):  # a clash may have no way out until one further up is mended
        for word in range(len(nodes)):
            nodes[word].children = 0
            for slot in range(N_SLOTS):
                nodes[word].holders[slot] = -1
        for word in range(len(nodes)):
            if nodes[word].parent >= 0:
                nodes[nodes[word].parent].children |= 1 << rules[nodes[word].relation].kind
        is_clean = True
        for word in range(len(nodes)):
            if nodes[word].parent >= 0:
                is_clean &= _mend(choice, word)
        if is_clean:
            break


@helper
def _mend(choice: _Choice, word: int) -> bool:
    """End the word's clashes, as far as is possible. Returns whether it had none."""
    node, is_clean = choice.nodes[word], True
    for _ in range(N_CAUSES):
        other = _clash(choice, word, node.relation, True)
        if other == NO_CLASH:
            break
        mover, relation, least, is_clean = word, -1, np.inf, False
        for side in range(1 + (other != word)):
            alternative, loss = _next_best(choice, other if side else word, other != word)
            if loss < least:
                mover, relation, least = other if side else word, alternative, loss
        if relation < 0:
            break
        _settle(choice, mover, relation)
    _settle(choice, word, node.relation)
    return is_clean


@helper
def _best_column(scores: Floats, row: int) -> int:
    top = load(scores, row, 0)
    for column in range(LANES, scores.shape[1], LANES):
        top = maximum(top, load(scores, row, column))
    best, found = largest(top), 0
    for column in range(scores.shape[1] - LANES, -1, -LANES):
        lane = first_equal(load(scores, row, column), best)
        found = column + lane if lane < LANES else found
    return found


@helper
def _clash(choice: _Choice, word: int, relation: int, heeds_others: bool) -> int:
    """The word that keeps this one from having the relation: itself, its head or a sibling."""
    rules, _, nodes = choice
    node, rule = nodes[word], rules[relation]
    parent = nodes[node.parent]
    above = rules[parent.relation]
    if rule.barred_tags >> node.upos & 1 and not node.children >> FIXED & 1:
        return word
    if rule.is_rightward and node.parent > word:
        return word
    is_nominal = NOMINAL_TAGS >> parent.upos & NOMINAL_KINDS >> above.kind & 1
    if rule.shuns_nominals and is_nominal and not parent.children & CLAUSAL_CHILDREN:
        return word
    if heeds_others and above.barred_children >> rule.kind & 1:
        return node.parent
    holder = parent.holders[rule.slot]
    return holder if heeds_others and rule.slot != NO_SLOT and holder != word else NO_CLASH


@kernel
def _next_best(choice: _Choice, word: int, heeds_others: bool) -> tuple[int, float]:
    """The best other relation that clashes with nothing, and what it loses; infinite if none."""
    rules, scores, nodes = choice
    node, best, top = nodes[word], -1, -np.inf
    for relation in range(0 if node.is_given else len(rules) - 1):
        rule = rules[relation]
        is_other = (
            relation != node.relation and not NO_SLOT != rule.slot == rules[node.relation].slot
        )
        is_open = is_other and not (heeds_others and rule.barred_children & node.children)
        is_better = is_open and scores[word, relation] > top
        if is_better and _clash(choice, word, relation, heeds_others) == NO_CLASH:
            best, top = relation, scores[word, relation]
    return best, np.inf if best < 0 else scores[word, node.relation] - top


@helper
def _settle(choice: _Choice, word: int, relation: int) -> None:
    rules, _, nodes = choice
    node, parent = nodes[word], nodes[nodes[word].parent]
    if parent.holders[rules[node.relation].slot] == word:
        parent.holders[rules[node.relation].slot] = -1
    node.relation = relation
    parent.holders[rules[relation].slot] = word
    parent.children |= 1 << rules[relation].kind
