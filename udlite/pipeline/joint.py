"""Joint segmentation and parsing: where the tokenizer doubts a sentence end, the parser votes."""

from collections.abc import Callable

import numpy as np

from udlite.document.table import Table
from udlite.kernels.arrays import Floats, bounds_of, ranges
from udlite.tokenizer.assemble import SENTENCE, SPLIT, TOKEN, segment, to_table
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.passages import Labelled

DOUBT = 3.0  # log-odds; surer decisions stand
PARSER_WEIGHT = 0.5  # of its log-probability against the tokenizer's log-odds
MOST_PARTS = 3  # a sentence passes over fewer doubtful places than this, or as the tokenizer said


def resegment(tokenizer: Tokenizer, labelled: Labelled, score: Callable[[Table], Floats]) -> None:
    """Change the labels in place. `score` gives the log-probability of each sentence's tree."""
    labels, odds = labelled.labels
    doubtful = np.abs(odds) < DOUBT
    if not doubtful.any():
        return
    is_split = labels > SENTENCE
    labels[doubtful] = SENTENCE + SPLIT * is_split[doubtful]
    segments = segment(labelled.pieces, labels)
    parts = to_table(segments, is_split[segments.pieces].nonzero()[0], tokenizer.splitter)
    lasts = segments.pieces[segments.bounds[1:] - 1]  # the piece that ends each part
    is_open, part_odds = doubtful[lasts].tolist(), odds[lasts].tolist()

    spans = []  # possible sentences, as first and last part, in order of the last
    for last in range(len(lasts)):
        first, is_proposed = last, True
        if is_open[last] or (last and is_open[last - 1]):
            spans.append((last, last))
        while first and is_open[first - 1] and (is_proposed or last - first < MOST_PARTS):
            is_proposed &= part_odds[first - 1] <= 0
            first -= 1
            starts_there = not (first and is_open[first - 1] and part_odds[first - 1] <= 0)
            if last - first < MOST_PARTS or (is_proposed and starts_there):
                spans.append((first, last))
    starts, stops = parts.bounds[(np.array(spans) + np.array([0, 1])).T]
    words = parts.form.take(ranges(starts, stops - starts))
    scores = score(Table.of_forms(words, bounds_of(stops - starts))).tolist()

    best: dict[int, tuple[float, int]] = {}  # by last part: the best total, and its first part
    for (first, last), tree in zip(spans, scores, strict=True):
        before = best[first - 1][0] + part_odds[first - 1] if first and is_open[first - 1] else 0.0
        best[last] = max(best.get(last, (-np.inf, 0)), (before + PARSER_WEIGHT * tree, first))
    last = len(lasts) - 1
    while last >= 0:
        first = best[last][1] if last in best else last
        labels[lasts[first:last]] += TOKEN - SENTENCE
        last = first - 1
