"""Tokenize passages of raw text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.document.batch import Passage
from udlite.document.spacing import with_attribute
from udlite.document.table import Table
from udlite.kernels.arrays import Ints
from udlite.text.strings import Strings, paste
from udlite.text.unicode import compose, original_offsets
from udlite.tokenizer.assemble import INSIDE, SENTENCE, TOKEN, Segments, segment, to_table
from udlite.tokenizer.model import Labels, Tokenizer
from udlite.tokenizer.pieces import END, GAP, START, UNFINISHED, Pieces, cut_pieces

_DOTTED = re.compile(rb"(?<![\w\x80-\xff])[\w\x80-\xff]++(?:\.[\w\x80-\xff]++){0,8}\.")


class Labelled(NamedTuple):
    passages: Sequence[Passage]
    texts: list[str]  # in NFC
    pieces: Pieces
    labels: Labels


class Tokenized(NamedTuple):
    """Passage i gave sentences cuts[i]:cuts[i + 1], whose only comment so far is `# text`."""

    table: Table
    opens: Ints  # per sentence
    cuts: list[int]


def label_passages(
    tokenizer: Tokenizer, passages: Sequence[Passage], abbreviations: frozenset[str] = frozenset()
) -> Labelled:
    """The passages agree on `lines`."""
    texts, lines = [compose(passage.text) for passage in passages], passages[0].lines
    pieces = cut_pieces(texts, tokenizer.cuts, lines)
    labels = tokenizer.label(pieces, lines)
    if abbreviations:
        _keep_whole(pieces, labels, abbreviations)
    return Labelled(passages, texts, pieces, labels)


def tokenize(tokenizer: Tokenizer, labelled: Labelled, ranges: bool = False) -> Tokenized:
    passages, labels = labelled.passages, labelled.labels.labels
    segments = segment(labelled.pieces, labels)
    split = (labels[segments.pieces] > SENTENCE).nonzero()[0]
    cuts, opens = segments.cuts.tolist(), (segments.breaks > 1).astype(np.int64)
    unspaced = []
    for passage, first, stop in zip(passages, cuts, cuts[1:], strict=False):
        if first < stop:
            after_blank_line = passage.lines and segments.breaks[first] > 0
            opens[first] = max(passage.opens, after_blank_line)
            if passage.closes and passage.id is not None:
                unspaced.append(segments.bounds[stop] - 1)
    if unspaced:
        segments = _allow_next_document(segments, np.array(unspaced))
    if ranges:
        offsets = _locate(labelled, segments.offsets.copy(), segments.bounds[cuts])
        values = paste(Strings.numbers(offsets[:, 0]), ":", Strings.numbers(offsets[:, 1]))
        segments = segments._replace(misc=with_attribute(segments.misc, "TokenRange", values))
    table = to_table(segments, split, tokenizer.splitter)
    assert table.offsets is not None
    _locate(labelled, table.offsets, table.bounds[cuts])
    return Tokenized(table, opens, cuts)


def _locate(labelled: Labelled, offsets: Ints, bounds: Ints) -> Ints:
    """Move offsets, in place, from each passage's NFC text to the caller's own document."""
    for n, (passage, text) in enumerate(zip(labelled.passages, labelled.texts, strict=True)):
        if passage.offset or text != passage.text:
            own = offsets[bounds[n] : bounds[n + 1]]
            if text != passage.text:
                own[:] = original_offsets(own, text, passage.text)
            own += passage.offset
    return offsets


def _allow_next_document(segments: Segments, lasts: Ints) -> Segments:
    """CoNLL-U forbids SpaceAfter=No before `# newdoc`; an empty SpacesAfter says the same."""
    cells = segments.misc.take(lasts).lines().replace("SpaceAfter=No", "SpacesAfter=")
    return segments._replace(misc=segments.misc.replace(lasts, Strings.from_lines(cells)))


def _keep_whole(pieces: Pieces, labels: Labels, abbreviations: frozenset[str]) -> None:
    """Make each listed abbreviation one token, which ends no sentence before a small letter."""
    data, rows = pieces.data.tobytes(), pieces.rows
    starts, ends = rows[:, START].copy(), rows[:, END].copy()
    for passage in range(len(pieces.limits) - 1):
        for match in _DOTTED.finditer(data, *pieces.limits[passage : passage + 2]):
            word = match[0].decode()
            if word not in abbreviations and word.lower() not in abbreviations:
                continue
            first, last = starts.searchsorted(match.start()), ends.searchsorted(match.end())
            if first > last or starts[first] != match.start() or ends[last] != match.end():
                continue
            labels.labels[first:last], labels.odds[first:last] = INSIDE, -np.inf
            if rows[last, GAP] < UNFINISHED:
                following = data[starts[last + 1] : ends[last + 1]].decode()
                goes_on = labels.odds[last] <= 0 or not following[0].isupper()
                labels.labels[last] = TOKEN if goes_on else SENTENCE
                labels.odds[last] = -np.inf if goes_on else np.inf
