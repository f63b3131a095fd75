from typing import NamedTuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from udlite.kernels.ranking import RANKED, offer
from udlite.kernels.workspace import USUAL_BYTES, copied, empty, entry, zeros


class Pair(NamedTuple):
    grid: np.ndarray
    count: int


@entry
def numbered(work, spare, count):
    empty(work, spare, np.uint8)
    grid = zeros(work, (count, 2), np.int64)
    for row in range(count):
        grid[row, 0] += row
    return copied(Pair(grid, count))


def test_results_outlive_the_call_and_zeros_are_cleared():
    first, second = numbered(0, 3), numbered(0, 2)
    assert first.grid.tolist() == [[0, 0], [1, 0], [2, 0]] and first.count == 3
    assert second.grid.tolist() == [[0, 0], [1, 0]] and numbered(0, 0).grid.shape == (0, 2)


def test_the_workspace_grows():
    assert numbered(3 * USUAL_BYTES, 2).grid.tolist() == [[0, 0], [1, 0]]


@given(st.lists(st.integers(-3, 3), max_size=12), st.integers(1, 5))
def test_offer_keeps_the_best_in_stable_order(scores, room):
    best, count = np.zeros(room, RANKED), 0
    for item, score in enumerate(scores):
        count = offer(best, count, item, float(score))
    assert (
        best["item"][:count].tolist() == sorted(range(len(scores)), key=lambda n: -scores[n])[:room]
    )
