"""The heads and relations that a person has already decided."""

from collections.abc import Sequence

import numpy as np

from udlite.document.table import NO_HEAD, Table
from udlite.document.trees import per_sentence, refuse_words, require_forest
from udlite.grammar.rules import kind_of
from udlite.kernels.arrays import Array, Ints, owners, record, records

ANY_HEAD, ANY_BUT_ROOT = NO_HEAD, NO_HEAD - 1
# The children are the outermost given ones, or 0. The relation is -1 if none is given.
GIVEN = record(head="i4", first_child="i4", last_child="i4", relation="i4")
NOTHING_GIVEN = np.zeros(0, GIVEN)


def given_arcs(table: Table, relations: Sequence[str], name: str) -> Array:
    """A GIVEN for each word. Cells that allow no tree are an error that tells their place."""
    names, numbers = np.unique(table.deprel.tolist(), return_inverse=True)
    is_root, is_blank = (names == "root")[numbers], (names == "_")[numbers]
    refuse_words(table, is_root & (table.head > 0), name, "DEPREL is root, but HEAD is not 0")
    heads = np.where(is_root, 0, table.head)
    require_forest(table._replace(head=heads), name)
    sentence = owners(table.bounds)
    has_root = (per_sentence(table, heads == 0) > 0)[sentence]
    heads[(heads == ANY_HEAD) & (has_root | ~is_blank)] = ANY_BUT_ROOT
    is_rootless = per_sentence(table, (heads == 0) | (heads == ANY_HEAD)) == 0
    refuse_words(table, is_rootless[sentence], name, "the given cells leave no word to be the root")

    ids, parents = table.ids(), table.parents()
    first, last = np.zeros((2, table.n_words + 1), np.int64)  # -1 goes to the spare last place
    first[parents[::-1]], last[parents] = ids[::-1], ids
    closest = np.array([_closest(name, relations) for name in names.tolist()], np.int64)[numbers]
    return records(
        GIVEN, head=heads, first_child=first[:-1], last_child=last[:-1], relation=closest
    )


def _closest(name: str, relations: Sequence[str]) -> int:
    """A relation that the model lacks counts as one of its kind."""
    if name in relations:
        return relations.index(name)
    kind = kind_of(name)
    return next((n for n, other in enumerate(relations) if kind_of(other) == kind > 0), -1)


def complete_tree(given: Ints, proposed: Ints) -> list[int]:
    """A tree with all the given heads of one sentence, and as many proposed ones as fit.

    Each subtree of given arcs goes under the nearest proposed ancestor that makes no cycle.
    """
    heads, wishes = [0, *given.tolist()], [0, *proposed.tolist()]
    tops = [head if head > 0 else word for word, head in enumerate(heads)]

    def top_of(word: int) -> int:
        while tops[word] != word:
            tops[word] = tops[tops[word]]
            word = tops[word]
        return word

    # Words that may be the root, the likeliest first.
    eligible = [word for word in range(1, len(heads)) if heads[word] in (0, ANY_HEAD)]
    old_top = top_of(wishes.index(0, 1))
    root = min(eligible, key=lambda word: (heads[word] != 0, word != old_top))
    heads[root] = 0
    for word in range(1, len(heads)):
        if heads[word] < 0:
            head = wishes[word]
            while head and top_of(head) == word:
                head = wishes[head]
            heads[word] = tops[word] = head or root
    return heads[1:]
