"""Sentences to learn from, with the labels that may be right for each piece."""

from typing import NamedTuple

import numpy as np

from udlite.document.spacing import spacing
from udlite.document.table import Table
from udlite.grammar.upos import UNKNOWN, upos_codes
from udlite.kernels.arrays import Bools
from udlite.kernels.workspace import Workspace, copied, entry
from udlite.text.strings import Strings, paste
from udlite.text.unicode import Unicode
from udlite.tokenizer.pieces import Pieces
from udlite.tokenizer.rules import (
    ENDS_TOKEN,
    GOES_ON,
    SENTENCE,
    SPLIT,
    TOKEN,
    Conventions,
    Reading,
    read,
)

NO_TAG = UNKNOWN


class Sample(NamedTuple):
    """The three are equally long. A piece takes its labels and its UPOS from its last byte."""

    text: bytes
    labels: bytes  # bits
    tags: bytes

    def __add__(self, other: "Sample") -> "Sample":  # type: ignore[override]
        return Sample(self.text + other.text, self.labels + other.labels, self.tags + other.tags)

    def part(self, start: int | None, end: int | None) -> "Sample":
        return Sample(self.text[start:end], self.labels[start:end], self.tags[start:end])

    def ending_in(self, labels: int) -> "Sample":
        return self._replace(labels=self.labels[:-1] + bytes([labels]))

    @staticmethod
    def of(text: str, inner: int = GOES_ON | ENDS_TOKEN, last: int = ENDS_TOKEN) -> "Sample":
        size = len(data := text.encode())
        return Sample(
            data, bytes([inner] * (size - 1) + [last] * bool(size)), bytes([NO_TAG] * size)
        )


def gold_samples(table: Table) -> tuple[list[Sample], Bools]:
    """Also returns which sentences have a space after them."""
    tokens = table.tokens()
    lasts = tokens.bounds.searchsorted(table.bounds[1:]) - 1
    miscs = tokens.misc.tolist()
    has_gap = {misc: spacing(misc)[2] != "" for misc in set(miscs)}
    is_spaced = np.array([has_gap[misc] for misc in miscs], np.bool_)
    text = paste(tokens.form, Strings.of(["", " "]).take(is_spaced.astype(np.int64)))
    ends, own = text.spans[:, 1] - is_spaced, TOKEN + SPLIT * (np.diff(tokens.bounds) > 1)
    own[lasts] += SENTENCE - TOKEN
    labels = np.full(len(text.data), GOES_ON, np.uint8)
    labels[ends - 1] = 1 << own
    tags = upos_codes(table.upos, Strings.repeat("_", table.n_words))[tokens.bounds[:-1]]
    whole = Sample(
        text.data.tobytes(), labels.tobytes(), tags.astype(np.uint8).repeat(text.lengths).tobytes()
    )
    starts = np.append(0, text.spans[lasts[:-1], 1])
    return list(map(whole.part, starts.tolist(), ends[lasts].tolist())), is_spaced[lasts]


@entry
def read_pieces(
    work: Workspace, pieces: Pieces, conventions: Conventions, unicode: Unicode
) -> Reading:
    return copied(read(work, pieces, conventions, unicode))
