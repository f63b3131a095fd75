"""How often each combination of values is matched, and how strongly two of them go together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from udlite.formats.rows import Columns
from udlite.kernels.arrays import Array, Ints
from udlite.search.query import META, Field
from udlite.text.hashing import distinct, hash_strings
from udlite.text.strings import Strings, concatenate, paste

NUMBERS = {"count": int, "logDice": float}
SMALLEST_MERGE = 1 << 16  # rows


class Tally(NamedTuple):
    """Distinct rows of values, as they first came."""

    values: list[Strings]  # a column for each field
    counts: Ints

    @staticmethod
    def of(values: Sequence[Strings], counts: Ints | None = None) -> "Tally":
        numbers, firsts = distinct(hash_strings(*values))
        sums = np.bincount(numbers, counts).astype(np.int64)
        # A copy, since the columns hold on to all the text that they were read from.
        return Tally([paste(column.take(firsts)) for column in values], sums)


def add_up(tallies: Iterable[Tally], n_fields: int) -> Tally:
    """They are merged whenever they have doubled, so memory follows the distinct rows."""
    parts, size = [Tally([Strings.of([])] * n_fields, np.zeros(0, np.int64))], 0
    for tally in tallies:
        parts.append(tally)
        size += len(tally.counts)
        if size > max(len(parts[0].counts), SMALLEST_MERGE):
            parts, size = [_merge(parts)], 0
    return _merge(parts)


def _merge(parts: Sequence[Tally]) -> Tally:
    columns = zip(*(part.values for part in parts), strict=True)
    return Tally.of([*map(concatenate, columns)], np.concatenate([part.counts for part in parts]))


def ranked(tally: Tally, fields: Sequence[Field]) -> Columns:
    """The commonest first."""
    order = np.argsort(-tally.counts, kind="stable")
    columns = dict(zip(map(str, fields), tally.values, strict=True))
    columns["count"] = Strings.numbers(tally.counts)
    pair = [at for at, field in enumerate(fields) if field.node != META or len(fields) == 2]
    if len(pair) == 2:
        hundredths = np.rint(100 * _log_dice(tally, pair)).astype(np.int64)
        scores, numbers = np.unique(hundredths, return_inverse=True)
        columns["logDice"] = Strings.of(f"{n / 100:.2f}" for n in scores.tolist()).take(numbers)
    return {name: column.take(order) for name, column in columns.items()}


def _log_dice(tally: Tally, pair: Sequence[int]) -> Array:
    """Rychlý (2008): 14 + log2(2 f(x, y) / (f(x) + f(y))), within each group of other fields."""

    def total_over(left_out: int) -> Array:
        kept = (column for at, column in enumerate(tally.values) if at != left_out)
        numbers, _ = distinct(hash_strings(*kept))
        return np.bincount(numbers, tally.counts)[numbers]

    return 14 + np.log2(2 * tally.counts / (total_over(pair[0]) + total_over(pair[1])))
