"""The best few of many."""

from udlite.kernels.arrays import Array, record
from udlite.kernels.jit import helper

RANKED = record(item="i4", score="f4")


@helper
def offer(best: Array, count: int, item: int, score: float) -> int:
    """Insert among the first `count` of `best`, after its equals. Returns the new count."""
    place, room = count, len(best)
    while place > 0 and best[place - 1].score < score:
        if place < room:
            best[place].item, best[place].score = best[place - 1].item, best[place - 1].score
        place -= 1
    if place < room:
        best[place].item, best[place].score = item, score
    return count + (count < room)
