"""Figures in aligned columns."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

from udlite.drawing.tree import cells


def tabulate(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> list[str]:
    """Lines with the first column flush left. A float is a ratio, shown as a percentage."""
    lines = [list(header), *([_show(value) for value in row] for row in rows)]
    first, *widths = (max(map(cells, column)) for column in zip_longest(*lines, fillvalue=""))
    return [
        "  ".join([name + " " * (first - cells(name)), *map(str.rjust, rest, widths)]).rstrip()
        for name, *rest in lines
    ]


def _show(value: Any) -> str:
    if isinstance(value, float):
        return f"{100 * value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
