"""What ties text to the marked-up file that it was taken from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udlite.kernels.arrays import Ints, bounds_of

# What markup may say about a sentence. Each becomes a comment.
NOTES = PAGE, SPEAKER, START_TIME, END_TIME = "page", "speaker", "start_time", "end_time"


class Cues(NamedTuple):
    """Those of a whole file of subtitles."""

    starts: Ints  # code points in the file
    start_times: list[str]
    end_times: list[str]

    def comments(self, firsts: Ints, lasts: Ints) -> list[str]:
        opening, closing = (self.starts.searchsorted(at, "right") - 1 for at in (firsts, lasts))
        return [
            f"# {START_TIME} = {self.start_times[first]}\n# {END_TIME} = {self.end_times[last]}\n"
            for first, last in zip(opening.tolist(), closing.tolist(), strict=True)
        ]


class Markup(NamedTuple):
    starts: Ints  # for each character of the text, a code point in the file; they never fall
    ends: Ints
    note_starts: Ints  # the characters from which each of `notes` holds; the first is 0
    notes: list[str]  # as comments
    cues: Cues | None = None

    def between(self, start: int, stop: int) -> "Markup":
        first, last = self.note_starts.searchsorted((start, stop), "right")
        note_starts = np.maximum(self.note_starts[first - 1 : last] - start, 0)
        starts, ends = self.starts[start:stop], self.ends[start:stop]
        return Markup(starts, ends, note_starts, self.notes[first - 1 : last], self.cues)

    def locate(self, offsets: Ints) -> Ints:
        """Move spans from the text to the file."""
        starts = self.starts.take(offsets[:, 0], mode="clip")
        ends = self.ends.take(offsets[:, 1] - 1, mode="clip")
        return np.column_stack((starts, np.maximum(starts, ends)))

    def comments(self, firsts: Ints, lasts: Ints) -> list[str]:
        """For the sentences whose first and last words start at these places in the file."""
        numbers = self.note_starts.searchsorted(self.starts.searchsorted(firsts), "right") - 1
        notes = [self.notes[number] for number in numbers.tolist()]
        if self.cues is None:
            return notes
        return list(map(str.__add__, self.cues.comments(firsts, lasts), notes))


def join_markup(parts: Sequence[Markup]) -> Markup:
    shifts = bounds_of(np.array([len(part.starts) for part in parts]))
    return Markup(
        np.concatenate([part.starts for part in parts]),
        np.concatenate([part.ends for part in parts]),
        np.concatenate([part.note_starts + shifts[at] for at, part in enumerate(parts)]),
        [note for part in parts for note in part.notes],
        parts[0].cues,
    )
