"""What ties text to the marked-up file that it was taken from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.document.metadata import write_comments
from udlite.kernels.arrays import Array, Ints

# What markup may say about a sentence. Each becomes a comment.
NOTES = PAGE, SPEAKER, START_TIME, END_TIME = "page", "speaker", "start_time", "end_time"


class Markup(NamedTuple):
    """A row for each character of the text."""

    starts: Ints  # code points in the file; they never fall
    ends: Ints
    notes: Array  # of dictionaries, by the names in NOTES

    def between(self, start: int, stop: int) -> "Markup":
        return Markup(*(column[start:stop] for column in self))

    def locate(self, offsets: Ints) -> Ints:
        """Move spans from the text to the file."""
        starts = self.starts.take(offsets[:, 0], mode="clip")
        ends = self.ends.take(offsets[:, 1] - 1, mode="clip")
        return np.column_stack((starts, np.maximum(starts, ends)))

    def comments(self, firsts: Ints, lasts: Ints) -> list[str]:
        """For the sentences whose first and last words start at these places in the file."""
        opening, closing = (self.notes[self.starts.searchsorted(at)] for at in (firsts, lasts))
        return [
            write_comments(first | {END_TIME: last.get(END_TIME)}) if first else ""
            for first, last in zip(opening, closing, strict=True)
        ]


def join_markup(parts: Sequence[Markup]) -> Markup:
    return Markup(*map(np.concatenate, zip(*parts, strict=True)))
