"""Find a query's matches among a table's columns, by backtracking."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from udlite.errors import LimitError
from udlite.kernels.arrays import Bools, Ints
from udlite.kernels.jit import helper, kernel
from udlite.limits import MAX_MATCHES, MAX_SEARCH_STEPS
from udlite.search.fields import Fields
from udlite.search.plan import (
    ANCESTOR,
    BEFORE,
    CHILDREN,
    EQUAL,
    FILTERED,
    HEAD,
    ITSELF,
    JUST_BEFORE,
    NEXT,
    OTHER_WORD,
    PARENT,
    PREVIOUS,
    Steps,
    make_plan,
)
from udlite.search.query import Query

NOBODY = -1
DONE, NO_ROOM, TOO_LONG = range(3)


class Words(NamedTuple):
    """What the kernel knows of a table. Words are its rows."""

    bounds: Ints
    parent: Ints
    first_child: Ints
    next_sibling: Ints
    passes: Bools  # (filters, words)
    keys: Ints  # (compared fields, words): equal for equal values, and 0 for none


class Matcher:
    """A query that is ready for the sentences of one table."""

    def __init__(self, query: Query, fields: Fields) -> None:
        self._plan, self._table = plan, table = make_plan(query), fields.table
        passes = np.ones((len(plan.filters), table.n_words), np.bool_)
        for row, filters in zip(passes, plan.filters, strict=True):
            for filter in filters:
                row &= fields.passing(filter)
        keys = np.empty((len(plan.compared), table.n_words), np.int64)
        for at, field in enumerate(plan.compared):
            keys[at] = fields.keys(field)
        parent, first_child, next_sibling = np.full((3, table.n_words), NOBODY)
        self._words = Words(table.bounds, parent, first_child, next_sibling, passes, keys)
        _link_families(table.head, self._words)

    def matches(self, sentences: range | None = None) -> Iterator[Ints]:
        """Arrays of (matches, nodes) word rows, in the order of the text, with whole sentences."""
        plan, bounds = self._plan, self._table.bounds
        first, stop = (
            (0, len(bounds) - 1) if sentences is None else (sentences.start, sentences.stop)
        )
        room = min(int(bounds[stop] - bounds[first]), MAX_MATCHES)
        bound = np.empty(len(plan.steps.walk), np.int64)
        while first < stop:
            found = np.empty((room, len(plan.order)), np.int64)
            outcome, first, count = _search(
                plan.steps, self._words, first, stop, MAX_SEARCH_STEPS, bound, found
            )
            if count:
                found = found[:count, plan.order]
                yield found[np.lexsort(found.T[::-1])] if len(plan.order) > 1 else found
            if outcome == TOO_LONG:
                raise self._refusal(first, f"takes more than {MAX_SEARCH_STEPS:,} steps")
            if outcome == NO_ROOM and not count:
                if room == MAX_MATCHES:
                    raise self._refusal(first, f"has more than {MAX_MATCHES:,} matches")
                room = min(8 * room, MAX_MATCHES)

    def _refusal(self, sentence: int, what: str) -> LimitError:
        start, stop = self._table.bounds[sentence : sentence + 2]
        opening = " ".join(self._table.form.take(np.arange(start, stop)[:6]).tolist())[:60]
        return LimitError(
            f"the pattern {what} in the sentence of {stop - start:,} words that starts "
            f"{opening!r}; tie its nodes together with -> or <, or give them conditions"
        )


@kernel
def _link_families(head: Ints, words: Words) -> None:
    for sentence in range(len(words.bounds) - 1):
        start = words.bounds[sentence]
        for word in range(words.bounds[sentence + 1] - 1, start - 1, -1):
            if head[word] > 0:
                parent = words.parent[word] = start + head[word] - 1
                words.next_sibling[word] = words.first_child[parent]
                words.first_child[parent] = word


@kernel
def _search(
    steps: Steps, words: Words, first: int, stop: int, allowance: int, bound: Ints, found: Ints
) -> tuple[int, int, int]:
    """Returns why it stopped, at which sentence, and how many matches lie before that one."""
    count, n_nodes = 0, steps.block_bounds[1]
    for sentence in range(first, stop):
        start, end = words.bounds[sentence], words.bounds[sentence + 1]
        earlier, step, effort = count, 0, 0
        bound[0] = NOBODY
        while step >= 0:
            word = bound[step] = _next_candidate(steps, words, bound, step, start, end)
            block, is_bound = steps.block[step], word != NOBODY
            if is_bound:
                fits, cost = _check(steps, words, bound, step, end - start)
                effort += cost
                if effort > allowance:
                    return TOO_LONG, sentence, earlier
                if not fits:
                    continue
            after_block = steps.block_bounds[block + 1]
            if is_bound and step + 1 < after_block:
                step += 1
                bound[step] = NOBODY
            elif not is_bound and (block == 0 or step > steps.block_bounds[block]):
                step -= 1
            elif is_bound != steps.is_wanted[block]:  # the block is settled, against this match
                step = n_nodes - 1
            elif after_block < len(bound):
                step = after_block
                bound[step] = NOBODY
            elif count == len(found):
                return NO_ROOM, sentence, earlier
            else:
                for node in range(n_nodes):
                    found[count, node] = bound[node]
                count, step = count + 1, n_nodes - 1
    return DONE, stop, count


@helper
def _next_candidate(
    steps: Steps, words: Words, bound: Ints, step: int, start: int, end: int
) -> int:
    last, anchor, walk = bound[step], bound[steps.anchor[step]], steps.walk[step]
    if walk == CHILDREN:
        return words.first_child[anchor] if last == NOBODY else words.next_sibling[last]
    if walk == PARENT:
        return words.parent[anchor] if last == NOBODY else NOBODY
    if walk == ITSELF or walk == NEXT or walk == PREVIOUS:
        only = anchor + (walk == NEXT) - (walk == PREVIOUS)
        start, end = max(start, only), min(end, only + 1)
    word = max(start, last + 1)
    return word if word < end else NOBODY


@helper
def _check(steps: Steps, words: Words, bound: Ints, step: int, length: int) -> tuple[bool, int]:
    """Whether the step's word passes its checks, and the effort that this took."""
    effort = 1
    for at in range(steps.check_bounds[step], steps.check_bounds[step + 1]):
        check = steps.checks[at]
        kind, first, second = check.kind, bound[check.first], bound[check.second]
        effort += 1
        if kind == FILTERED:
            holds = words.passes[check.first_row, first]
        elif kind == OTHER_WORD:
            holds = first != second
        elif kind == HEAD:
            holds = words.parent[second] == first
        elif kind == JUST_BEFORE:
            holds = first + 1 == second
        elif kind == BEFORE:
            holds = first < second
        elif kind == ANCESTOR:
            above, height = words.parent[second], 1
            while above != NOBODY and above != first and height < length:  # there may be a cycle
                above, height = words.parent[above], height + 1
            holds, effort = above == first, effort + height
        else:
            one, other = words.keys[check.first_row, first], words.keys[check.second_row, second]
            holds = one != 0 and other != 0 and (one == other) == (kind == EQUAL)
        if not holds:
            return False, effort
    return True, effort
