"""What ties text to the marked-up file that it was taken from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from udlite.document.metadata import write_comments
from udlite.kernels.arrays import Array, Ints

# What markup may say about a sentence. Each becomes a comment.
NOTES = PAGE, SPEAKER, START_TIME, END_TIME = "page", "speaker", "start_time", "end_time"
Notes = dict[str, str | None]


class Markup(NamedTuple):
    """A row for each character of the text."""

    starts: Ints  # code points in the file; they never fall
    ends: Ints
    notes: Array  # of Notes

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
        return list(map(_comments, opening, closing))


def _comments(first: Notes, last: Notes) -> str:
    setting = _setting(first.get(PAGE), first.get(SPEAKER))
    if START_TIME not in first:
        return setting
    return f"# {START_TIME} = {first[START_TIME]}\n# {END_TIME} = {last[END_TIME]}\n{setting}"


@lru_cache(64)
def _setting(page: str | None, speaker: str | None) -> str:
    return write_comments({PAGE: page, SPEAKER: speaker})


def join_markup(parts: Sequence[Markup]) -> Markup:
    return Markup(*map(np.concatenate, zip(*parts, strict=True)))
