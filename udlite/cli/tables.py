"""Figures in aligned columns."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any


def tabulate(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> list[str]:
    """Lines with the first column flush left. A float is a ratio, shown as a percentage."""
    cells = [list(header), *([_show(value) for value in row] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip_longest(*cells, fillvalue=""))
    return [
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in cells
    ]


def _show(value: Any) -> str:
    if isinstance(value, float):
        return f"{100 * value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
