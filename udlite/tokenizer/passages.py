"""Tokenize passages of raw text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.document.batch import Passage
from udlite.document.spacing import with_attribute
from udlite.document.table import Table
from udlite.errors import LimitError
from udlite.kernels.arrays import Array, Ints
from udlite.limits import MAX_TOKEN_CHARACTERS
from udlite.text.strings import Strings, paste
from udlite.text.unicode import compose, original_offsets
from udlite.tokenizer.model import Tokenizer
from udlite.tokenizer.pieces import Pieces, cut_pieces
from udlite.tokenizer.segments import Segments, segment
from udlite.tokenizer.words import to_table


class Labelled(NamedTuple):
    passages: Sequence[Passage]
    texts: list[str]  # in NFC
    pieces: Pieces
    labels: Array


class Tokenized(NamedTuple):
    """Passage i gave sentences cuts[i]:cuts[i + 1], whose only comment so far is `# text`."""

    table: Table
    opens: list[int]  # per sentence
    cuts: list[int]


def label_passages(tokenizer: Tokenizer, passages: Sequence[Passage]) -> Labelled:
    """The passages agree on `lines`."""
    texts, lines = [compose(passage.text) for passage in passages], passages[0].lines
    pieces = cut_pieces(texts, tokenizer.cuts, lines)
    return Labelled(passages, texts, pieces, tokenizer.label(pieces, lines))


def tokenize(tokenizer: Tokenizer, labelled: Labelled, ranges: bool = False) -> Tokenized:
    passages, segments = labelled.passages, segment(labelled.pieces, labelled.labels)
    cuts, breaks = segments.cuts.tolist(), segments.breaks.tolist()
    opens = [int(count > 1) for count in breaks]
    unspaced = []
    for passage, first, stop in zip(passages, cuts, cuts[1:], strict=False):
        if first < stop:
            after_blank_line = passage.lines and breaks[first] > 0
            opens[first] = max(passage.opens, after_blank_line)
            if passage.closes and passage.id is not None:
                unspaced.append(segments.bounds[stop] - 1)
            if len(passage.text) > MAX_TOKEN_CHARACTERS:
                own = segments.offsets[segments.bounds[first] : segments.bounds[stop]]
                if np.diff(own).max() > MAX_TOKEN_CHARACTERS:
                    raise too_long(passage, "token")
    if unspaced:
        segments = _allow_next_document(segments, np.array(unspaced))
    if ranges:
        offsets = _locate(labelled, segments.offsets.copy(), segments.bounds, cuts)
        values = paste(Strings.numbers(offsets[:, 0]), ":", Strings.numbers(offsets[:, 1]))
        segments = segments._replace(misc=with_attribute(segments.misc, "TokenRange", values))
    table = to_table(segments, labelled.labels, tokenizer.splitter)
    assert table.offsets is not None
    _locate(labelled, table.offsets, table.bounds, cuts)
    return Tokenized(table, opens, cuts)


def too_long(passage: Passage, what: str) -> LimitError:
    return LimitError(
        f"{passage.id or 'the text'}: a {what} after character {passage.offset:,} "
        f"is longer than {MAX_TOKEN_CHARACTERS:,} characters"
    )


def _locate(labelled: Labelled, offsets: Ints, bounds: Ints, cuts: list[int]) -> Ints:
    """Move offsets, in place, from each passage's NFC text to the caller's own document or file."""
    for n, (passage, text) in enumerate(zip(labelled.passages, labelled.texts, strict=True)):
        if passage.offset or passage.markup or text != passage.text:
            own = offsets[bounds[cuts[n]] : bounds[cuts[n + 1]]]
            own[:] = original_offsets(own, text, passage.text)
            own[:] = passage.markup.locate(own) if passage.markup else own + passage.offset
    return offsets


def _allow_next_document(segments: Segments, lasts: Ints) -> Segments:
    """CoNLL-U forbids SpaceAfter=No before `# newdoc`; an empty SpacesAfter says the same."""
    cells = segments.misc.take(lasts).lines().replace("SpaceAfter=No", "SpacesAfter=")
    return segments._replace(misc=segments.misc.replace(lasts, Strings.from_lines(cells)))
