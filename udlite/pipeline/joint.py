"""Joint segmentation and parsing: where the tokenizer doubts a sentence end, the parser votes."""

from collections.abc import Callable, Iterator

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Floats, bounds_of, ranges
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.passages import Labelled
from udlite.tokenizer.rules import SENTENCE, TOKEN
from udlite.tokenizer.segments import segment
from udlite.tokenizer.words import to_table

DOUBT = 3.0  # log-odds; surer decisions stand
PARSER_WEIGHT = 0.5  # of its log-probability against the tokenizer's log-odds
MOST_PARTS = 3  # a sentence passes over fewer doubtful places than this, or as the tokenizer said


def resegment(tokenizer: Tokenizer, labelled: Labelled, score: Callable[[Table], Floats]) -> None:
    """Change the labels in place. `score` gives the log-probability of each sentence's tree."""
    ends, odds = labelled.labels["ends"], labelled.labels["odds"]
    doubtful = np.abs(odds) < DOUBT
    if not doubtful.any():
        return
    ends[doubtful] = SENTENCE
    segments = segment(labelled.pieces, labelled.labels)
    parts = to_table(segments, labelled.labels, tokenizer.splitter)
    lasts = segments.pieces[segments.bounds[1:] - 1]  # the piece that ends each part
    is_open, part_odds = doubtful[lasts].tolist(), odds[lasts].tolist()

    spans = list(_possible_sentences(is_open, part_odds))
    first_parts, last_parts = np.array(spans).T
    starts, stops = parts.bounds[first_parts], parts.bounds[last_parts + 1]
    words = parts.form.take(ranges(starts, stops - starts))
    scores = score(Table.of_forms(words, bounds_of(stops - starts))).tolist()

    best: dict[int, tuple[float, int]] = {}  # by last part: the best total, and its first part
    for (first, last), tree in zip(spans, scores, strict=True):
        before = best[first - 1][0] + part_odds[first - 1] if first and is_open[first - 1] else 0.0
        total = before + PARSER_WEIGHT * tree
        if last not in best or (total, first) > best[last]:
            best[last] = total, first
    last = len(lasts) - 1
    while last >= 0:
        first = best[last][1] if last in best else last
        ends[lasts[first:last]] = TOKEN
        last = first - 1


def _possible_sentences(is_open: list[bool], odds: list[float]) -> Iterator[tuple[int, int]]:
    """Runs of parts, as the first and the last, in order of the last.

    `is_open` tells which parts end in doubt. The tokenizer's own sentence is always among them.
    """
    joins_next = [is_doubted and own <= 0 for is_doubted, own in zip(is_open, odds, strict=True)]
    own_first = 0  # where the tokenizer's own sentence begins
    for last in range(len(is_open)):
        follows_doubt = last > 0 and is_open[last - 1]
        own_first = own_first if follows_doubt and joins_next[last - 1] else last
        if is_open[last] or follows_doubt:
            yield last, last
        first = last
        while first > 0 and is_open[first - 1] and last - first + 1 < MOST_PARTS:
            first -= 1
            yield first, last
        if own_first < first:
            yield own_first, last
