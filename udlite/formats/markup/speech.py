"""Who says what in subtitles.

`pieces` are the texts that a reader sees, in order. Each cue opens with one of the `timings`, and
runs to the next. Text is taken out by turning it into spaces, so that the rest keeps its place.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from udlite.document.metadata import one_line

Voices = dict[int, str | None]  # by the piece from which each holds

SAMPLE = 100  # cues, which show the habits of a file
_LABEL = re.compile(r"\n([^\W\d][^:\n]{0,60}+):[ \xa0]")


def drop_repeats(pieces: list[str], timings: list[int]) -> None:
    """In rolling captions, as YouTube makes them, a cue first shows the line before it again."""
    sample = list(islice(_repeats(pieces, timings), SAMPLE))
    n_repeats = sum(size > 0 for size, _ in sample)
    if 2 * n_repeats <= len(sample) or not any(size and goes_on for size, goes_on in sample):
        return
    for at, (size, _) in zip(timings, list(_repeats(pieces, timings)), strict=True):
        while size > 0:
            at += 1
            pieces[at], size = _blanked(pieces[at], size), size - len(pieces[at])


def _repeats(pieces: list[str], timings: list[int]) -> Iterator[tuple[int, bool]]:
    """For each cue, how many characters repeat the last line, and whether more lines follow."""
    last: list[str] = []  # its words
    for timing, stop in pairwise([*timings, len(pieces)]):
        cue = "".join(pieces[timing + 1 : stop])
        lines = [line.strip() for line in cue.splitlines() if line.strip()]
        is_repeat = lines and lines[0].split() == last
        yield cue.index(lines[0]) + len(lines[0]) if is_repeat else 0, len(lines) > 1
        last = lines[-1].split() if lines else last


def take_labels(pieces: list[str], timings: list[int]) -> Voices:
    """If nearly every cue opens with a name and a colon, as Zoom's do, those are the speakers."""
    sample = [_LABEL.match(pieces[timing + 1]) for timing in timings[:SAMPLE]]
    names = [one_line(label[1]) for label in sample if label]
    if len(names) < 0.8 * len(sample) or len(set(names)) == len(names):
        return {}
    voices: Voices = {}
    for timing in timings:
        if label := _LABEL.match(pieces[timing + 1]):
            pieces[timing + 1] = _blanked(label.string, label.end())
            voices[timing] = one_line(label[1])
    return voices


def speakers(pieces: list[str], timings: list[int], voices: Voices) -> Voices:
    """The pieces in which another voice starts to speak. A cue starts with none."""
    if not voices or not timings:
        return {}
    voices = dict.fromkeys(timings) | voices
    changes: Voices = {}
    voice = speaker = None
    for at in range(timings[0], len(pieces)):
        voice = voices.get(at, voice)
        if voice != speaker and pieces[at].strip():
            changes[at] = speaker = voice
    return changes


def _blanked(piece: str, size: int) -> str:
    return piece[size:].rjust(len(piece))
