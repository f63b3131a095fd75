"""A table from keys to values and their counts."""

from typing import Annotated, NamedTuple

import numpy as np

from udlite.errors import require
from udlite.kernels.arrays import Array, Ints, owners, ranges, record, records, require_within
from udlite.kernels.jit import helper
from udlite.text.hashing import ABSENT, NO_KEYS, ROW_MASK, Index, find

ENTRY = record(value="i4", count="i4", remaining="i4")  # `remaining` of its key's, with itself


class Counts(NamedTuple):
    """A key's entries lie together, the most frequent first."""

    firsts: Index
    entries: Annotated[Array, ENTRY]

    @staticmethod
    def of(keys: Ints, values: Array, counts: Array | int = 1, most: int = 1 << 30) -> "Counts":
        keys, values, counts = (a.ravel() for a in np.broadcast_arrays(keys, values, counts))
        keys = keys & ~ROW_MASK
        order = np.lexsort((values, keys))
        order = order[keys[order] != ABSENT]
        keys, values = keys[order], values[order]
        firsts = _changes(keys, values)
        keys, values = keys[firsts], values[firsts]
        counts = np.add.reduceat(counts[order], firsts) if len(order) else firsts
        order = np.lexsort((-counts, keys))
        bounds = np.append(_changes(keys), len(keys))
        rank = np.arange(len(keys)) - bounds[owners(bounds)]
        remaining = np.diff(bounds).clip(max=most)[owners(bounds)] - rank
        kept = remaining > 0
        entries = records(ENTRY, value=values[order], count=counts[order], remaining=remaining)
        return Counts(Index.of(keys[bounds[:-1]], (rank[kept] == 0).nonzero()[0]), entries[kept])

    def items(self) -> tuple[Ints, Ints, Ints]:
        """Each entry's key, value and count."""
        keys, firsts = self.firsts.items()
        lengths = self.entries["remaining"][firsts]
        entries = self.entries[ranges(firsts, lengths)]
        return keys.repeat(lengths), entries["value"].astype(int), entries["count"].astype(int)

    def plus(self, other: "Counts") -> "Counts":
        if not len(self.entries):
            return other
        keys, values, counts = map(np.append, self.items(), other.items())
        return Counts.of(keys, values, counts)

    def check(self, n_values: int) -> None:
        require_runs(self.firsts, self.entries)
        require_within(self.entries, value=n_values)
        require((self.entries["count"] > 0).all())


NO_COUNTS = Counts(NO_KEYS, np.zeros(0, ENTRY))


def require_runs(firsts: Index, rows: Array) -> None:
    firsts.check(len(rows))
    remaining = rows["remaining"]
    require(((remaining > 0) & (np.arange(len(rows)) + remaining <= len(rows))).all())


def _changes(*columns: Array) -> Ints:
    """Where a new run of equal rows starts."""
    new = np.ones(len(columns[0]), np.bool_)
    new[1:] = np.any([column[1:] != column[:-1] for column in columns], 0)
    return new.nonzero()[0]


@helper
def entries_of(counts: Counts, key: int) -> range:
    first = find(counts.firsts, key)
    return range(first, first + (counts.entries[first].remaining if first >= 0 else 0))
