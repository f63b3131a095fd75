"""Where words and arcs go in a picture, in pixels from the left and levels from the bottom."""

from bisect import bisect
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

LONGEST_ARC = 500  # words; bounding it keeps the work and the picture's height in proportion
WORD_GAP = 18
PORT_GAP = 7  # between the arcs that meet at one word
LABEL_MARGIN = 7


class Arc(NamedTuple):
    """An arrow down to a word at x = `end`. With no head to draw it from, `start` equals `end`."""

    start: float
    end: float
    level: int
    label: float  # the middle of its label


class Layout(NamedTuple):
    centres: list[float]
    arcs: dict[int, Arc]  # by dependent
    width: float

    def mirrored(self) -> "Layout":
        width = self.width
        arcs = {
            word: Arc(width - arc.start, width - arc.end, arc.level, width - arc.label)
            for word, arc in self.arcs.items()
        }
        return Layout([width - centre for centre in self.centres], arcs, width)


def is_linked(word: int, head: int) -> bool:
    """Whether an arc joins two positions. A root's head is -1."""
    return head >= 0 and 0 < abs(head - word) <= LONGEST_ARC


def lay_out(widths: Sequence[float], heads: dict[int, int], labels: dict[int, float]) -> Layout:
    """Spread words of these widths until each arc has room for a label of its width."""
    links = {word: head for word, head in heads.items() if is_linked(word, head)}
    # At each word, the far end of each arc that meets it, and that arc's dependent.
    meetings: list[list[tuple[int, int]]] = [[] for _ in widths]
    for word in heads:
        meetings[word].append((links.get(word, word), word))
        if word in links:
            meetings[links[word]].append((word, word))

    ports: dict[tuple[int, int], float] = {}  # the x of an arc at a word
    centres: list[float] = []
    edge = 0.0
    for word, met in enumerate(meetings):
        # Short arcs take the outer ports, so that nested arcs never cross.
        met.sort(key=lambda end: ((end[0] > word) - (end[0] < word), -end[0]))
        shifts = [(place - (len(met) - 1) / 2) * PORT_GAP for place in range(len(met))]
        width = max(widths[word], len(met) * PORT_GAP, 0 if word in links else labels.get(word, 0))
        centre = edge + (WORD_GAP + width) / 2
        for (far, arc), shift in zip(met, shifts, strict=True):
            if far < word:
                centre = max(centre, ports[far, arc] + labels[arc] + 2 * LABEL_MARGIN - shift)
        ports.update({(word, arc): centre + s for (_, arc), s in zip(met, shifts, strict=True)})
        centres.append(centre)
        edge = centre + (WORD_GAP + width) / 2

    levels = _levels(links, len(widths))
    top = max(levels.values(), default=0) + 1
    legs = sorted((x, levels.get(arc, top)) for (_, arc), x in ports.items())
    arcs = {}
    for word in heads:
        start, end = ports[links.get(word, word), word], ports[word, word]
        level = levels.get(word, top)
        left, right = sorted((start, end))
        passed = legs[bisect(legs, (left, top)) : bisect(legs, (right, 0))]
        posts = [left, *(x for x, height in passed if height > level), right]
        arcs[word] = Arc(start, end, level, _place_label(posts, labels[word]))
    return Layout(centres, arcs, edge)


def _place_label(posts: list[float], width: float) -> float:
    """The spot nearest an arc's middle that no leg of a taller arc runs through, if any."""
    middle, half = (posts[0] + posts[-1]) / 2, width / 2 + 2
    gaps = (gap for gap in pairwise(posts) if gap[1] - gap[0] >= 2 * half)
    spots = (min(max(middle, left + half), right - half) for left, right in gaps)
    return min(spots, key=lambda x: abs(x - middle), default=middle)


def _levels(links: dict[int, int], n_words: int) -> dict[int, int]:
    """Give each arc, shortest first, the lowest level that is free along its whole length."""
    taken = [1] * n_words  # a bit per level, for the gap after each word
    levels = {}
    for word in sorted(links, key=lambda word: abs(links[word] - word)):
        left, right = sorted((word, links[word]))
        used = reduce(or_, taken[left:right])
        free = ~used & (used + 1)
        taken[left:right] = [bits | free for bits in taken[left:right]]
        levels[word] = free.bit_length() - 1
    return levels
